"""A resolved scenario as a remainder."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from invcheck.model.limits import MOST_NESTING
from invcheck.model.names import loose
from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Let,
    Message,
    Operand,
    Ref,
    Scenario,
    Statement,
    owner_of,
    walk,
)
from invcheck.model.source import AnyValue, Else, Formula, Guard, InputError, Prose, Span
from invcheck.semantics.traces.leaves import Access, Arrow, Check, Noise, nth_bit
from invcheck.semantics.traces.remainders import (
    DONE,
    Remainder,
    alt,
    chain,
    critical,
    loop,
    make,
    par,
    seq,
    strict,
    union,
)
from logic.fold import all_of, negate
from logic.limits import make_room
from logic.sorts import BOOL, Sort
from logic.terms import Term, Var

MOST_BREAKS = 1_000
_CHOICES = ("alt", "opt", "loop")


class Interaction(NamedTuple):
    """`lifelines` and `variables` give each name its bit. `cut` lists the loops cut short."""

    scenario: Scenario
    start: Remainder
    lifelines: dict[str, int]
    variables: dict[str, tuple[int, Sort]]
    arrows: tuple[Arrow, ...]
    checks: tuple[Check, ...]
    cut: tuple[Span, ...]

    @property
    def everyone(self) -> int:
        """The bits of all lifelines, and that of the world around them."""
        return union(self.lifelines.values()) | nth_bit(0)


def interaction(scenario: Scenario, *, turns: int | None = None, log: bool = False) -> Interaction:
    """`turns` bounds the loops that have no bound.

    Against a `log`, `neg` and `ignore` count, and formulas read the lifelines' machines.
    """
    return _Builder(scenario, turns, log).built()


class _Place(NamedTuple):
    """Where a statement stands. `prose` names the words that this turn of a loop asks twice."""

    prose: dict[str, Var]
    conditional: bool = False
    forbidden: bool = False


class _Builder:
    def __init__(self, scenario: Scenario, turns: int | None, log: bool):
        self.scenario = scenario
        self.turns = turns
        self.log = log
        self.bits = 0
        self.lifelines = {line.name: self._bit() for line in scenario.lifelines if not line.gate}
        self.everyone = union(self.lifelines.values()) | nth_bit(0)
        self.variables = {name: (self._bit(), sort) for name, sort in scenario.variables}
        self.calls = {pair: self._bit() for pair in _answered_calls(scenario.body)}
        self.exposed = dict(self.lifelines)
        for (caller, _), bit in self.calls.items():
            self.exposed[caller] = self.exposed.get(caller, 0) | bit
        self.arrows: list[Arrow] = []
        self.checks: list[Check] = []
        self.cut: list[Span] = []

    def built(self) -> Interaction:
        scenario = self.scenario
        breaks = [each for each in walk(scenario.body) if _is_break(each)]
        if len(breaks) > MOST_BREAKS:
            message = f"traces are followed through at most {MOST_BREAKS:,} `break`s"
            raise InputError(breaks[MOST_BREAKS].span, message)
        make_room(4 * MOST_NESTING + len(breaks))
        start = self._body(scenario.body, _Place(self._repeated_prose(scenario.body)))
        arrows, checks, cut = tuple(self.arrows), tuple(self.checks), tuple(self.cut)
        return Interaction(scenario, start, self.lifelines, self.variables, arrows, checks, cut)

    def _bit(self) -> int:
        self.bits += 1
        return nth_bit(self.bits)

    def _body(self, body: Sequence[Statement], place: _Place) -> Remainder:
        stretches, exits = self._stretches(body, place)
        rest = chain(stretches[-1])
        for stretch, (taken, passed) in zip(stretches[-2::-1], exits[::-1], strict=True):
            rest = chain(stretch, alt((taken, strict(passed, rest))))
        return rest

    def _stretches(
        self, body: Sequence[Statement], place: _Place
    ) -> tuple[list[list[Remainder]], list[tuple[Remainder, Remainder]]]:
        """The statements between the `break`s, and each `break` as taken and as passed."""
        stretches: list[list[Remainder]] = [[]]
        exits = []
        for statement in body:
            if isinstance(statement, Fragment) and statement.operator == "break":
                place = place._replace(conditional=True)
                exits.append(self._either(statement.operands[0], place))
                stretches.append([])
            else:
                stretches[-1].append(self._statement(statement, place))
        return stretches, exits

    def _statement(self, statement: Statement, place: _Place) -> Remainder:
        match statement:
            case Message():
                message = make("message", (), self._arrow(statement, place))
                return alt((message, DONE)) if statement.implied and self.log else message
            case Invariant(_, formula, span) | Given(_, formula, span) if place.forbidden:
                return self._guard(formula.term, span)
            case Invariant(_, formula, span):
                return self._leaf(Check("invariant", span, self._reading(formula), formula))
            case Given(_, formula, span):
                return self._leaf(Check("given", span, self._reading(formula), formula))
            case Let():
                return self._let(statement)
            case Fragment():
                return self._fragment(statement, place)
            case Ref(name, span):
                hint = "name the file that holds it as well"
                raise InputError(
                    span, f"the scenario `{name}` that this refers to is missing", hint
                )
        return DONE

    def _arrow(self, message: Message, place: _Place) -> Arrow:
        sender, receiver = (end if end in self.lifelines else "" for end in message[:2])
        sending = self.lifelines.get(sender, 0) if sender or receiver else self.everyone
        reads = self._reading(*[arg for arg in message.args if isinstance(arg, Formula)]).reads
        named = [arg.name for arg in message.args if isinstance(arg, AnyValue) and arg.name]
        pair = {"call": message[:2], "reply": message[1::-1]}.get(message.kind)
        arrow = Arrow(
            message,
            sender,
            receiver,
            sending,
            self.lifelines.get(receiver, 0),
            data=Access(union(self.variables[name][0] for name in named), reads),
            call=self.calls.get(pair, 0),  # type: ignore[arg-type]
            exposed=(self.exposed.get(sender, sending), self.exposed.get(receiver, 0)),
            forbidden=place.forbidden,
            conditional=place.conditional,
        )
        self.arrows.append(arrow)
        return arrow

    def _reading(self, *formulas: Formula) -> Access:
        reads = 0
        for name in (var.name for formula in formulas for var in formula.term.variables):
            if name in self.variables:
                reads |= self.variables[name][0]
            elif self.log:
                reads |= self.lifelines.get(owner_of(name, self.lifelines)[0], 0)
        return Access(0, reads)

    def _leaf(self, check: Check) -> Remainder:
        self.checks.append(check)
        return make("check", (), check)

    def _let(self, let: Let) -> Remainder:
        reads = self._reading(let.value).reads if let.value else 0
        access = Access(self.variables[let.name][0], reads | (self.everyone if let.port else 0))
        return self._leaf(Check("let", let.span, access, let.value, let))

    def _fragment(self, fragment: Fragment, place: _Place) -> Remainder:
        operands = fragment.operands
        if not operands:
            return DONE
        if fragment.operator in _CHOICES:
            place = place._replace(conditional=True)
        match fragment.operator:
            case "alt" | "opt" if len(operands) == 1:
                return alt(self._either(operands[0], place))
            case "alt" | "opt":
                return self._alt(fragment, place)
            case "loop":
                return self._loop(fragment, place)
            case "neg":
                return self._neg(fragment, place) if self.log else DONE
        bodies = [self._body(operand.body, place) for operand in operands]
        match fragment.operator:
            case "par":
                return par(bodies, self._overlapping(operands))
            case "strict":
                return reduce(lambda rest, first: strict(first, rest), reversed(bodies))
            case "critical":
                return critical(chain(bodies), self._covered(fragment))
            case "ignore" | "consider" if self.log:
                names, kept = frozenset(map(loose, fragment.names)), fragment.operator == "consider"
                noises = (Noise(bit, names, kept) for bit in self.lifelines.values())
                return par((chain(bodies), *[make("noise", (), noise) for noise in noises]))
        return chain(bodies)

    def _either(self, operand: Operand, place: _Place) -> tuple[Remainder, Remainder]:
        """The operand behind its guard, and the check that the guard does not hold."""
        holds, fails = self._tests(operand.guard, place)
        return strict(holds, self._body(operand.body, place)), fails

    def _tests(self, guard: Guard, place: _Place) -> tuple[Remainder, Remainder]:
        if not guard or not (term := _condition(guard, place)):
            return DONE, DONE
        return self._guard(term, guard.span), self._guard(negate(term), guard.span)

    def _guard(self, term: Term, span: Span) -> Remainder:
        formula = Formula(term, str(term), span)
        return self._leaf(Check("guard", span, self._reading(formula), formula))

    def _alt(self, fragment: Fragment, place: _Place) -> Remainder:
        guards = [operand.guard for operand in fragment.operands]
        terms = [term for guard in guards if (term := _condition(guard, place))]
        none = self._guard(all_of(map(negate, terms)), fragment.span) if terms else DONE
        options = [
            strict(none, self._body(operand.body, place))
            if isinstance(operand.guard, Else)
            else self._either(operand, place)[0]
            for operand in fragment.operands
        ]
        skipped = all(isinstance(guard, Formula) for guard in guards)
        return alt((*options, none) if skipped else options)

    def _loop(self, fragment: Fragment, place: _Place) -> Remainder:
        body, _, guard = fragment.operands[0]
        least, most = fragment.turns or (int(isinstance(guard, Prose)), None)
        bound = most
        if most is None and self.turns is not None:
            bound = max(least, self.turns)
            self.cut.append(fragment.span)
        turn, broken = self._turn(body, fragment.span, place)
        if not isinstance(guard, Formula):
            return alt((loop(turn, least, bound), *_ending_in(broken, turn, bound)))
        holds, fails = self._tests(guard, place)
        further, more = strict(holds, turn), None if bound is None else bound - least
        # A loop that has turned as often as it may ends whatever its guard says.
        ends = [seq(loop(further, 0, more), fails)]
        ends += [loop(further, more, more)] if more is not None and most is not None else []
        ends += _ending_in(broken and strict(holds, broken), further, more)
        return alt((seq(loop(turn, least, least), alt(ends)), *_ending_in(broken, turn, least)))

    def _turn(
        self, body: Sequence[Statement], span: Span, place: _Place
    ) -> tuple[Remainder, Remainder | None]:
        """A turn that gets to its end, and one that takes a `break`."""
        prose = self._repeated_prose(body)
        stretches, exits = self._stretches(body, place._replace(prose=prose))
        stretches[0][:0] = [self._let(Let(var.name, BOOL, None, span)) for var in prose.values()]
        whole, broken = chain(stretches[-1]), None
        for stretch, (taken, passed) in zip(stretches[-2::-1], exits[::-1], strict=True):
            whole = chain(stretch, strict(passed, whole))
            broken = chain(stretch, alt((taken, strict(passed, broken))) if broken else taken)
        return whole, broken

    def _neg(self, fragment: Fragment, place: _Place) -> Remainder:
        body = self._body(fragment.operands[0].body, place._replace(forbidden=True))
        return alt((DONE, strict(body, self._leaf(Check("neg", fragment.span, Access())))))

    def _covered(self, fragment: Fragment) -> int:
        messages = [each for each in walk([fragment]) if isinstance(each, Message)]
        return union(self.lifelines.get(end, 0) for message in messages for end in message[:2])

    def _overlapping(self, operands: Iterable[Operand]) -> int:
        """The calls that do not block. A lifeline that calls in several operands has a thread in
        each, and no operand waits for a reply to a call that was made before the `par`."""
        made = [_answered_calls(operand.body) for operand in operands]
        threads = Counter(caller for pairs in made for caller in {pair[0] for pair in pairs})
        blocking = {pair for pairs in made for pair in pairs if threads[pair[0]] == 1}
        return union(bit for pair, bit in self.calls.items() if pair not in blocking)

    def _repeated_prose(self, body: Sequence[Statement]) -> dict[str, Var]:
        """A variable for each guard in words that is asked more than once."""
        asked = Counter(guard.text for guard in _prose_in(body))
        repeated = {t: Var(f"{t}#{self.bits}", BOOL) for t, times in asked.items() if times > 1}
        self.variables |= {var.name: (self._bit(), BOOL) for var in repeated.values()}
        return repeated


def _condition(guard: Guard, place: _Place) -> Term | None:
    if isinstance(guard, Prose):
        return place.prose.get(guard.text)
    return guard.term if isinstance(guard, Formula) else None


def _is_break(statement: Statement) -> bool:
    return isinstance(statement, Fragment) and statement.operator == "break"


def _ending_in(broken: Remainder | None, turn: Remainder, most: int | None) -> list[Remainder]:
    """At most `most` turns, of which the last takes a `break`."""
    return [seq(loop(turn, 0, most and most - 1), broken)] if broken and most != 0 else []


def _prose_in(body: Sequence[Statement]) -> Iterator[Prose]:
    """The guards in words, but for those of loops and inside loops."""
    for statement in body:
        if isinstance(statement, Fragment) and statement.operator != "loop":
            for operand in statement.operands:
                yield from [operand.guard] if isinstance(operand.guard, Prose) else []
                yield from _prose_in(operand.body)


def _answered_calls(body: Sequence[Statement]) -> list[tuple[str, str]]:
    """The callers and callees between which a call is drawn, and later a reply."""
    made: set[tuple[str, str]] = set()
    answered: dict[tuple[str, str], None] = {}
    for each in walk(body):
        match each:
            case Message(caller, callee, kind="call") if caller:
                made.add((caller, callee))
            case Message(callee, caller, kind="reply") if (caller, callee) in made:
                answered[caller, callee] = None
    return list(answered)
