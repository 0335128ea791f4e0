"""Listing and counting a scenario's traces. Paths that give the same events are one trace."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce
from math import comb

from invcheck.model.log import Row
from invcheck.model.scenario import Scenario
from invcheck.model.source import Formula
from invcheck.semantics.traces.building import interaction
from invcheck.semantics.traces.data import NOTHING, Judge, Kept, Surroundings, Values
from invcheck.semantics.traces.leaves import EVERYTHING, Arrow, Check
from invcheck.semantics.traces.remainders import Remainder, TooMuch, chain, par
from invcheck.semantics.traces.steps import due, steps, without

DEFAULT_TURNS = 2
MOST_STATES = 1_000_000

_State = tuple[Remainder, Kept]
_States = frozenset[_State]


class Traces:
    """An event is the row that a log would have for it, on line 0, with `None` for an open value.

    `turns` bounds the loops that have no bound, and `whole` keeps each message in one event.
    Iterating and counting raise `TooMuch` once they have looked at `MOST_STATES` states.
    """

    def __init__(self, scenario: Scenario, *, turns: int = DEFAULT_TURNS, whole: bool = False):
        self.interaction = interaction(scenario, turns=turns)
        self.start: _States = frozenset([(self.interaction.start, NOTHING)])
        self._whole = whole
        self._judge = Judge(self.interaction, Surroundings())
        self._lifelines = list(self.interaction.lifelines.values()) or [self.interaction.everyone]
        self._visited = 0
        self._moves = lru_cache(maxsize=65_536)(self._moves_from)
        self._drawn_at: dict[tuple[str, str, str], int] = {}
        for at, arrow in enumerate(self.interaction.arrows):
            self._drawn_at.setdefault((arrow.sender, arrow.receiver, arrow.message.name), at)

    def __iter__(self) -> Iterator[tuple[Row, ...]]:
        """Depth first, receiving before sending, and else in the order drawn."""
        trace: list[Row] = []
        pending = [self._in_order(self.start)]
        if self.may_end(self.start):
            yield ()
        while pending:
            event, states = next(pending[-1], (None, self.start))
            del trace[len(pending) - 1 :]
            if event is None:
                pending.pop()
                continue
            trace.append(event)
            pending.append(self._in_order(states))
            if self.may_end(states):
                self._visited = 0
                yield tuple(trace)

    def count(self) -> int:
        """Parts that have nothing to do with each other are counted alone, and then shuffled."""
        self._visited = 0
        parts = map(self._by_length, _unrelated_parts(self.interaction.start))
        return sum(reduce(_shuffled, parts).values())

    def following(self, states: _States) -> dict[Row, _States]:
        self._visited += len(states)
        if self._visited > MOST_STATES:
            raise TooMuch(f"the traces go through more than {MOST_STATES:,} states")
        targets: dict[Row, list[_State]] = defaultdict(list)
        for state in states:
            for event, target in self._moves(state):
                targets[event].append(target)
        return {event: frozenset(reached) for event, reached in targets.items()}

    def _by_length(self, term: Remainder) -> Counter[int]:
        counts: Counter[int] = Counter()
        layer, length = {frozenset([(term, NOTHING)]): 1}, 0
        while layer:
            reached: dict[_States, int] = defaultdict(int)
            for states, prefixes in layer.items():
                if self.may_end(states):
                    counts[length] += prefixes
                for after in self.following(states).values():
                    reached[after] += prefixes
            layer, length = reached, length + 1
        return counts

    def _in_order(self, states: _States) -> Iterator[tuple[Row, _States]]:
        def place(move: tuple[Row, _States]) -> tuple[bool, int, str]:
            _, sender, receiver, name, half, args = move[0]
            return half != "receive", self._drawn_at[sender, receiver, name], repr(args)

        return iter(sorted(self.following(states).items(), key=place))

    def may_end(self, states: _States) -> bool:
        ways = ((way, kept) for rest, kept in states for way in without(rest, EVERYTHING))
        return any(self._passes(way.checks, dict(kept)) for way, kept in ways)

    def _moves_from(self, state: _State) -> list[tuple[Row, _State]]:
        term, kept = state
        moves = []
        for lifeline in self._lifelines:
            for arrow, half, checks, _, rest in steps(term, lifeline, self._whole):
                values = dict(kept)
                if isinstance(arrow, Arrow) and self._passes(checks, values):
                    args = () if half == "receive" else self._arguments(arrow, values)
                    event = Row(0, arrow.sender, arrow.receiver, arrow.message.name, half, args)
                    checks, rest = due(rest) if self.interaction.checks else ((), rest)
                    if args is not None and self._passes(checks, values):
                        moves.append((event, (rest, self._judge.kept(values, rest))))
        return moves

    def _arguments(self, arrow: Arrow, values: Values) -> tuple[object, ...] | None:
        """`None` if one of them divides by zero."""
        self._judge.arguments(arrow, None, values)
        try:
            return tuple(
                self._judge.value(arg.term, values) if isinstance(arg, Formula) else None
                for arg in arrow.message.args
            )
        except ZeroDivisionError:
            return None

    def _passes(self, checks: tuple[Check, ...], values: Values) -> bool:
        flaw = self._judge.checks(checks, values) if checks else None
        return not flaw or flaw.outcome == "unknown"


def _unrelated_parts(term: Remainder) -> list[Remainder]:
    """The term in parts that share no lifeline and no variable."""
    items = []
    rest = term
    while rest.kind == "seq":
        first, rest = rest.parts
        items.append(first)
    items = list(term.parts) if term.kind == "par" else [*items, rest]
    groups: list[tuple[int, list[int]]] = []
    for at, item in enumerate(items):
        related = sorted((g for g in groups if g[0] & item.waits), key=lambda g: -len(g[1]))
        groups = [group for group in groups if not group[0] & item.waits]
        marks, members = related[0] if related else (0, [])
        for other_marks, others in related[1:]:
            marks |= other_marks
            members += others
        members.append(at)
        groups.append((marks | item.marks, members))
    parts = [[items[at] for at in sorted(members)] for _, members in groups]
    return [par(part, term.detail) if term.kind == "par" else chain(part) for part in parts]


def _shuffled(first: Counter[int], second: Counter[int]) -> Counter[int]:
    """How many traces of each length come of interleaving two sets of traces."""
    counts: Counter[int] = Counter()
    for length, count in first.items():
        for other_length, other_count in second.items():
            total = length + other_length
            counts[total] += count * other_count * comb(total, length)
    return counts
