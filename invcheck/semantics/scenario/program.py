"""The part of a scenario that concerns one group of lifelines, as a graph of nodes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from invcheck.model.machine import prose_flag
from invcheck.model.scenario import Divider, Fragment, Operand, Statement
from invcheck.model.source import Formula, Prose
from invcheck.semantics.scenario.ties import CHOICES, Ties
from logic.sorts import INT
from logic.terms import Var

Kind = Literal["do", "enter", "leave", "choose", "loop", "par", "neg", "end"]

FEW_TURNS = 4
_MOST_LISTED = 12


class Context(NamedTuple):
    """What the fragments around a statement say of it.

    `unshown` has each `ignore` and `consider`. `depth` counts the `par`s around it, of which the
    outer `lock` are held by a `critical`. `turn` is the node that begins the innermost loop, and
    `outermost` the first loop or `par` that may come back to it.
    """

    unshown: tuple[Node, ...] = ()
    forbidding: Node | None = None
    asserted: bool = False
    critical: bool = False
    depth: int = 0
    lock: int = 0
    turn: Node | None = None
    outermost: Node | None = None


class Node:
    """A place in the scenario. `order` rises down the page.

    A `do` has a statement; `enter` and `leave` are the edges of a fragment; `end` ends an operand
    of a `par`, a `neg`, or all. A `choose`, `loop` or `neg` goes to one of its `operands` or to
    `next`, and a `par` to all of them and then to `next`.
    """

    __slots__ = ("context", "counter", "kind", "next", "operands", "order", "statement")

    def __init__(self, kind: Kind, context: Context, statement: Statement | None = None):
        self.kind = kind
        self.context = context
        self.statement = statement
        self.next = self
        self.operands: list[Node] = []
        self.counter: Var | None = None
        self.order = 0

    @property
    def fragment(self) -> Fragment:
        assert isinstance(self.statement, Fragment)
        return self.statement


ProseKey = tuple[Node | None, Var]
"""A guard in words, within one turn of a loop or outside all loops."""


def bounds_of(loop: Fragment) -> tuple[int, int | None]:
    return loop.turns or (1 if isinstance(loop.operands[0].guard, Prose) else 0, None)


class Program:
    """With `marking`, the end of each fragment has a node at which zones can be read.

    Nodes are made from the bottom up, so that each one's successor exists already.
    """

    def __init__(self, ties: Ties, members: Collection[str], *, marking: bool = False):
        self.ties = ties
        self.members = frozenset(members)
        self.nodes: list[Node] = []
        self.counters: list[Var] = []
        self._marking = marking
        self._restarts = any(s.guessed and s.name in members for s in ties.scenario.lifelines)
        self.end = self._placed(Node("end", Context()))
        self.start = self._sequence(ties.scenario.body, Context(), self.end, self.end)
        self.nodes.reverse()
        mentions: dict[ProseKey, list[int]] = defaultdict(list)
        for order, node in enumerate(self.nodes):
            node.order = order
            for operand in node.fragment.operands if node.kind == "choose" else ():
                if isinstance(operand.guard, Prose):
                    mentions[node.context.turn, prose_flag(operand.guard)].append(order)
        self.last_mention = {key: at[-1] for key, at in mentions.items() if len(at) > 1}
        """The guards in words that are read more than once, and where they are read last."""

    def can_read(self, formula: Formula) -> bool:
        return self.members.issuperset(self.ties.read_by(formula))

    def _placed(self, node: Node, following: Node | None = None) -> Node:
        node.next = following or node
        self.nodes.append(node)
        return node

    def _concerns(self, statement: Statement) -> bool:
        if isinstance(statement, Divider):
            return self._restarts
        return not self.members.isdisjoint(self.ties.members(statement))

    def _sequence(
        self, body: Sequence[Statement], context: Context, after: Node, out: Node
    ) -> Node:
        """The statements, which lead to `after` unless a `break` leads to `out`."""
        following = after
        for statement in reversed(body):
            if isinstance(statement, Fragment) and statement.operator == "break":
                if following is not out or self._concerns(statement):
                    following = self._choice(statement, context, following, out)
            elif not self._concerns(statement):
                continue
            elif isinstance(statement, Fragment):
                following = self._fragment(statement, context, following)
            else:
                following = self._placed(Node("do", context, statement), following)
        return following

    def _operand(self, operand: Operand, context: Context, after: Node) -> Node:
        return self._sequence(operand.body, context, after, after)

    def _fragment(self, fragment: Fragment, context: Context, after: Node) -> Node:
        operator, first = fragment.operator, fragment.operands[0]
        if operator == "loop" or self._marking or operator in ("ignore", "consider"):
            after = self._placed(Node("leave", context, fragment), after)
        if operator in CHOICES:
            return self._choice(fragment, context, after, after)
        if operator == "loop":
            return self._loop(fragment, context, after)
        if operator == "par":
            for together in reversed(self.ties.side_by_side(fragment.operands)):
                after = self._par(fragment, together, context, after)
            return after
        if operator == "neg":
            node = Node("neg", context, fragment)
            inside = Context(context.unshown, forbidding=node, turn=context.turn)
            node.operands = [self._operand(first, inside, self._placed(Node("end", inside)))]
            return self._placed(node, after)
        if operator in ("ignore", "consider"):
            node = Node("enter", context, fragment)
            inside = context._replace(unshown=(*context.unshown, node))
            return self._placed(node, self._operand(first, inside, after))
        if operator == "critical":
            start = self._operand(first, context._replace(critical=True, lock=context.depth), after)
            if start is after or start.kind != "do":
                return self._placed(Node("enter", context, fragment), start)
            # The others may go on until its first statement has happened.
            start.context = start.context._replace(lock=context.lock)
            return start
        inside = context._replace(asserted=context.asserted or operator == "assert")
        for operand in reversed(fragment.operands):
            after = self._operand(operand, inside, after)
        return after

    def _choice(self, fragment: Fragment, context: Context, skipped: Node, taken: Node) -> Node:
        node = Node("choose", context, fragment)
        node.operands = [self._operand(each, context, taken) for each in fragment.operands[::-1]][
            ::-1
        ]
        return self._placed(node, skipped)

    def _loop(self, fragment: Fragment, context: Context, leave: Node) -> Node:
        head, enter = Node("loop", context, fragment), Node("enter", context, fragment)
        inside = context._replace(turn=head, outermost=context.outermost or head)
        head.operands = [self._sequence(fragment.operands[0].body, inside, head, leave)]
        least, most = bounds_of(fragment)
        if least or most is not None:
            # A proof does best to list a few counts, above all where counting stops at `least`.
            listed = least <= _MOST_LISTED if most is None else most <= FEW_TURNS
            sort = INT._replace(low=0, high=most or least) if listed else INT
            self.counters.append(Var(f"turn#{len(self.counters)}", sort))
            head.counter = enter.counter = leave.counter = self.counters[-1]
        return self._placed(enter, self._placed(head, leave))

    def _par(
        self, fragment: Fragment, operands: list[Operand], context: Context, after: Node
    ) -> Node:
        operands = [o for o in operands if not self.members.isdisjoint(self.ties.in_operand(o))]
        if len(operands) < 2:
            return self._operand(operands[0], context, after) if operands else after
        node = Node("par", context, fragment)
        inside = context._replace(depth=context.depth + 1, outermost=context.outermost or node)
        for operand in reversed(operands):
            end = self._placed(Node("end", inside))
            node.operands.insert(0, self._operand(operand, inside, end))
        return self._placed(node, after)
