"""What may come next at a place in a scenario, whatever its runs are."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.model.machine import prose_flag
from invcheck.model.scenario import Divider, Fragment, Let, Message, Operand
from invcheck.model.source import Else, Formula, Prose, Span
from invcheck.semantics.scenario.phases import Act, Assume, Keep, Phase, Say
from invcheck.semantics.scenario.program import Node, ProseKey, bounds_of
from invcheck.semantics.scenario.stages import Stage, Stager
from logic.fold import fold, negate
from logic.terms import ONE, ZERO, App, Const


class Among(NamedTuple):
    """Inside a `par`: how far each operand has got."""

    node: Node
    operands: tuple[Position, ...]


type Position = Node | Among


class Spot(NamedTuple):
    """A position with what the path to it has settled. No position means before the start."""

    position: Position | None = None
    muted: frozenset[str] = frozenset()
    prose: frozenset[tuple[ProseKey, bool]] = frozenset()


class Way(NamedTuple):
    """One way on. `node` is the statement that it passes, if any; `target` is `None` at the end.

    `operand` is the place of the operand that it enters, which is `guarded` if it has a formula.
    An `own` way is a machine's to choose, and the way that `skips` its operand names it.
    """

    stages: tuple[Stage, ...]
    target: Spot | None
    node: Node | None = None
    operand: Span | None = None
    guarded: bool = False
    own: bool = False
    skips: bool = False
    begins: bool = False


Turn = list[Way]
"""The ways on for one operand of a `par`, or for the whole scenario outside one."""


def order_of(position: Position) -> int:
    return (position.node if isinstance(position, Among) else position).order


class Turns:
    def __init__(self, stager: Stager):
        self.stager = stager
        self.cast = stager.cast
        self.program = stager.cast.program

    def at(self, spot: Spot) -> list[Turn]:
        position = spot.position
        if position is None:
            start = self._spot(spot, _entered(self.program.start))
            return [[Way(tuple(self.stager.beginning(spot.muted)), start, begins=True)]]
        if isinstance(position, Node):
            if position.kind == "end":
                stages = [] if position.context.forbidding else self.stager.ending(spot.muted)
                return [[Way(tuple(stages), None, position)]]
            return [self._turn(position, spot, _entered)]
        return [self._turn(node, spot, move) for node, move in _threads(position)]

    def _spot(
        self, spot: Spot, position: Position, prose: dict[ProseKey, bool] | None = None
    ) -> Spot:
        if not spot.prose and not prose:
            return Spot(position, spot.muted)
        order, last = order_of(position), self.program.last_mention
        heads = _heads(position)
        known = (dict(spot.prose) | (prose or {})).items()
        live = (
            (key, value)
            for key, value in known
            if key in last and key[0] not in heads and self._is_live(key, order, position)
        )
        return Spot(position, spot.muted, frozenset(live))

    def _is_live(self, key: ProseKey, order: int, position: Position) -> bool:
        """Whether the words may be read again before the turn that they belong to is over."""
        turn = key[0]
        return order <= self.program.last_mention[key] and (
            turn is None or isinstance(position, Among) or turn.order < order
        )

    def _turn(self, node: Node, spot: Spot, move: Callable[[Node], Position]) -> Turn:
        def to(target: Node, prose: dict[ProseKey, bool] | None = None) -> Spot:
            return self._spot(spot, move(target), prose)

        if node.kind == "do":
            return [self._statement(node, spot, to(node.next))]
        if node.kind == "choose":
            return list(self._choices(node, spot, to))
        if node.kind == "loop":
            return list(self._loop(node, spot, to))
        if node.kind == "neg":
            body = node.operands[0]
            settled = [
                self.stager.settling(who, body.context) for who in self.stager.living(spot.muted)
            ]
            inside = Spot(_entered(body), spot.muted, spot.prose)
            return [Way((), to(node.next)), Way(tuple(settled), inside, node)]
        return [Way(tuple(self._edge(node, spot)), to(node.next), node)]

    def _statement(self, node: Node, spot: Spot, target: Spot) -> Way:
        statement = node.statement
        if isinstance(statement, Let) and spot.muted:
            tainted = statement.value and self.stager.reads_muted(statement.value, spot.muted)
            muted = target.muted - {f"${statement.name}"}
            target = target._replace(muted=muted | {f"${statement.name}"} if tainted else muted)
        if isinstance(statement, Divider):
            return Way(tuple(self._restart(node, spot)), target, node)
        return Way(tuple(self.stager.statement(node, spot.muted)), target, node)

    def _restart(self, node: Node, spot: Spot) -> Iterator[Stage]:
        """After a divider, a machine that is only guessed may be in another story."""
        for who in self.stager.living(spot.muted):
            if self.cast.lifelines[who].guessed:
                yield from self.stager.starting(who, node.context, anywhere=True)

    def _edge(self, node: Node, spot: Spot) -> Iterator[Stage]:
        if node.counter:
            yield Stage((Keep(node.counter, ZERO if node.kind == "enter" else None),))
        if node.fragment.operator in ("ignore", "consider"):
            inside = node.context._replace(unshown=(*node.context.unshown, node))
            for who in self.stager.living(spot.muted):
                if node.kind == "enter":
                    yield self.stager.settling(who, inside)
                elif self.stager.rules(who, inside) != self.stager.rules(who, node.context):
                    yield Stage((Act("lapse", who, self.stager.rules(who, inside)),))

    def _formula(self, operand: Operand, spot: Spot) -> Formula | None:
        """The operand's guard, if it is a formula that can be read."""
        guard = operand.guard
        if not isinstance(guard, Formula) or self.stager.reads_muted(guard, spot.muted):
            return None
        return guard if self.program.can_read(guard) else None

    def _choices(self, node: Node, spot: Spot, to: Callable[..., Spot]) -> Iterator[Way]:
        fragment = node.fragment
        operands = fragment.operands
        for operand, first in zip(operands, node.operands, strict=True):
            if isinstance(operand.guard, Else):
                chosen = self._choosing(
                    [o for o in operands if o is not operand], False, node, spot
                )
            else:
                chosen = self._choosing([operand], True, node, spot)
            if chosen is None:
                continue
            phases, prose = chosen
            stage = Stage((*phases, _said(fragment, operand)))
            guarded = self._formula(operand, spot) is not None
            if not guarded and self._is_own(operand, first, spot):
                way = self._statement(first, spot, to(first.next, prose))
                yield way._replace(stages=(stage, *way.stages), operand=operand.span, own=True)
            else:
                yield Way((stage,), to(first, prose), None, operand.span, guarded)
        if len(operands) == 1:
            skippable = not isinstance(operands[0].guard, Else)
        else:
            skippable = all(self._formula(operand, spot) for operand in operands)
        if skippable and (chosen := self._choosing(list(operands), False, node, spot)):
            stage = Stage((*chosen[0], _said(fragment, None)))
            yield Way((stage,), to(node.next, chosen[1]), skips=len(operands) == 1)

    def _is_own(self, operand: Operand, first: Node, spot: Spot) -> bool:
        message = self.cast.ties.chooser(operand)
        if message is None or first.statement is not message:
            return False
        assert isinstance(message, Message)
        chooser = message.sender if message.sent_as else message.receiver
        return chooser in self.cast.index and chooser not in spot.muted

    def _choosing(
        self, operands: list[Operand], truth: bool, node: Node, spot: Spot
    ) -> tuple[list[Phase], dict[ProseKey, bool]] | None:
        """What it takes for these guards to have this truth, unless the path says otherwise."""
        phases: list[Phase] = []
        prose = {}
        for operand in operands:
            if formula := self._formula(operand, spot):
                phases.append(Assume(formula.term if truth else negate(formula.term), formula))
            elif isinstance(operand.guard, Prose):
                key = node.context.turn, prose_flag(operand.guard)
                if (key, not truth) in spot.prose:
                    return None
                prose[key] = truth
        return phases, prose

    def _loop(self, node: Node, spot: Spot, to: Callable[..., Spot]) -> Iterator[Way]:
        fragment, turns = node.fragment, node.counter
        operand = fragment.operands[0]
        guard = self._formula(operand, spot)
        least, most = bounds_of(fragment)

        def count(op: str, bound: int | None) -> list[Phase]:
            return [Assume(App(op, (turns, Const(bound))))] if turns and bound is not None else []

        def turning(phases: list[Phase], counted: bool) -> Way:
            counting = [Keep(turns, fold("+", (turns, ONE)))] if turns and counted else []
            stage = Stage((*phases, *counting))
            stages = (stage,) if stage.phases else ()
            return Way(stages, to(node.operands[0]), None, operand.span, guard is not None)

        def leaving(phases: list[Phase]) -> Way:
            return Way((Stage((*phases, _said(fragment, None))),), to(node.next))

        if least:
            yield turning(count("<", least), True)
        if most is None or least < most:
            between = [*count(">=", least), *count("<", most)]
            yield turning(
                [*between, *([Assume(guard.term, guard)] if guard else [])], most is not None
            )
            yield leaving([*between, *([Assume(negate(guard.term), guard)] if guard else [])])
        if most is not None:
            yield leaving(count(">=", most))


def _said(fragment: Fragment, operand: Operand | None) -> Say:
    guard = (operand or fragment.operands[0]).guard
    words = f" [{guard.text}]" if isinstance(guard, Formula | Prose) else ""
    if operand is None:
        text = "loop ends" if fragment.operator == "loop" else f"not {fragment.operator}{words}"
    else:
        text = f"{fragment.operator if operand is fragment.operands[0] else 'else'}{words}"
    return Say(Step("choice", text=text, span=(operand or fragment).span))


def _entered(node: Node) -> Position:
    return _joined(node, tuple(map(_entered, node.operands))) if node.kind == "par" else node


def _joined(par: Node, operands: tuple[Position, ...]) -> Position:
    over = all(isinstance(each, Node) and each.kind == "end" for each in operands)
    return _entered(par.next) if over else Among(par, operands)


def _heads(position: Position) -> list[Node]:
    if isinstance(position, Node):
        return [position]
    return [*_heads(operand) for operand in position.operands]


def _threads(
    among: Among,
) -> Iterator[tuple[Node, Callable[[Node], Position]]]:
    """The nodes that may move, each with the position that follows if it moves to a given node."""
    depth = among.node.context.depth + 1
    operands = among.operands
    holding = [
        at for at, o in enumerate(operands) if any(n.context.lock >= depth for n in _heads(o))
    ]
    for at in holding or range(len(operands)):
        operand = operands[at]
        if isinstance(operand, Among):
            for node, move in _threads(operand):
                yield node, partial(_with_operand, among, at, move)
        elif operand.kind != "end":
            yield operand, partial(_with_operand, among, at, _entered)


def _with_operand(among: Among, at: int, move: Callable[[Node], Position], to: Node) -> Position:
    return _joined(among.node, (*among.operands[:at], move(to), *among.operands[at + 1 :]))
