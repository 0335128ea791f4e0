"""Walks over directed graphs, none of which recurses."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence


def reachable[Node: Hashable](
    starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """The starts and all that follows from them, nearest first."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        for after in following(node):
            if after not in seen:
                seen.add(after)
                order.append(after)
    return order


def components[Node: Hashable](
    nodes: Iterable[Node], following: Callable[[Node], Iterable[Node]]
) -> Iterator[list[Node]]:
    """The strongly connected components, each after those that it leads to."""
    number: dict[Node, int] = {}
    placed: set[Node] = set()
    stack: list[Node] = []
    roots: list[int] = []
    path: list[tuple[int, Iterator[Node]]] = [(-1, iter(nodes))]
    while path:
        for node in path[-1][1]:
            if node not in number:
                number[node] = len(stack)
                roots.append(len(stack))
                path.append((len(stack), iter(following(node))))
                stack.append(node)
                break
            if node not in placed:
                while roots[-1] > number[node]:
                    roots.pop()
        else:
            at = path.pop()[0]
            if roots and roots[-1] == at:
                roots.pop()
                component = stack[at:]
                del stack[at:]
                placed.update(component)
                yield component


def cycles[Node: Hashable](following: Mapping[Node, Sequence[Node]]) -> Iterator[list[Node]]:
    """The components in which a path can go round."""
    for component in components(list(following), lambda node: following.get(node, ())):
        if len(component) > 1 or component[0] in following.get(component[0], ()):
            yield component


def groups[Node: Hashable](ties: Iterable[Iterable[Node]]) -> list[list[Node]]:
    """Join the ties that share a member. Members keep the order in which they first appear."""
    leader: dict[Node, Node] = {}

    def find(node: Node) -> Node:
        while (above := leader.setdefault(node, node)) != node:
            leader[node] = leader[above]
            node = leader[node]
        return node

    for tie in ties:
        roots = [find(member) for member in tie]
        for root in roots:
            leader[root] = roots[0]
    joined: dict[Node, list[Node]] = {}
    for node in list(leader):
        joined.setdefault(find(node), []).append(node)
    return list(joined.values())
