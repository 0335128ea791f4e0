"""Strongly connected components of a system's graph.

`logic.graphs.components` takes some 300 bytes a node. This keeps all in arrays, and takes 24.
"""

from array import array
from collections.abc import Iterator, Sequence

from invcheck.search.systems.graph import Graph

_UNSEEN, _PLACED = -1, 2**31 - 1


def components_in(
    graph: Graph, wanted: Sequence[int], barred: Sequence[bool] = ()
) -> Iterator[array[int]]:
    """Among these expanded states, and without the moves that are `barred`.

    Each component comes after those that it leads to.
    """
    starts, targets, labels = graph.starts, graph.targets, graph.labels
    depth = array("i", [_PLACED]) * len(graph.states)
    for state in wanted:
        depth[state] = _UNSEEN
    next_edge = starts[:]
    stack, path, roots = array("i"), array("i"), array("i")
    for first in wanted:
        if depth[first] == _UNSEEN:
            path.append(first)
        while path:
            state = path[-1]
            if depth[state] == _UNSEEN:
                depth[state] = len(stack)
                roots.append(len(stack))
                stack.append(state)
            for edge in range(next_edge[state], starts[state + 1]):
                reached = _PLACED if barred and barred[labels[edge]] else depth[targets[edge]]
                if reached == _UNSEEN:
                    next_edge[state] = edge + 1
                    path.append(targets[edge])
                    break
                while roots[-1] > reached:
                    roots.pop()
            else:
                if roots[-1] == depth[path.pop()]:
                    component = stack[roots[-1] :]
                    del stack[roots.pop() :]
                    for member in component:
                        depth[member] = _PLACED
                    yield component
