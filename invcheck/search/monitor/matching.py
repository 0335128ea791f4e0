"""All the ways in which the rows so far match the beginning of a scenario."""

from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from invcheck.model.log import Half, Row
from invcheck.search.monitor.hearing import Heard
from invcheck.search.monitor.moves import Moves, Take, is_finished, moves
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.data import NOTHING, Flaw, Judge, Kept, Values
from invcheck.semantics.traces.leaves import EVERYTHING, Arrow
from invcheck.semantics.traces.remainders import Remainder, TooMuch
from invcheck.semantics.traces.steps import Way, due, steps, without

MOST_MATCHES = 2_000
FREE_WORK = 1_000_000
WORK_A_ROW = 3
FEW_MATCHES = 64
"""How many are kept, and only two at one place, while the work is past what those two allow."""
MOST_PENDING = 4_000
"""How much larger than the scenario its remainder may get."""
SHOWN_ROWS = 6

_new = tuple.__new__
"""Makes a named tuple in a third of the time that its own constructor takes."""

Match = tuple[Remainder, int, Kept]
"""What remains of the scenario, the lifelines that have begun, and the values."""


class History(NamedTuple):
    """How a match came about: how many rows it took, and the last few with their arrows.

    `doubt` is the first thing in it that could not be judged. `ended` is the first row that was
    left out by taking a lifeline's part to be over, when it could have gone on.
    """

    length: int = 0
    last: tuple[tuple[Row, Arrow], ...] = ()
    doubt: Failure | None = None
    ended: Failure | None = None


class Failure(NamedTuple):
    """A `row` that nothing takes, a log that is `short`, or a check with a `flaw`.

    The flaw of a row, or of a short log, is why a row with the right name was not taken.
    `peers` are the other matches that were as long.
    """

    kind: Literal["row", "short", "flaw"]
    match: Match
    history: History
    row: Row | None = None
    flaw: Flaw | None = None
    peers: tuple[Match, ...] = ()


class Matcher:
    """Give each row to `before`, then to the machines, then call `after`, until it is `decided`.

    `thinned` says that matches were dropped to keep time and memory down, so that a failure to
    match may not be the log's fault.
    """

    def __init__(self, interaction: Interaction, judge: Judge, *, pins: bool):
        self.decided = False
        self.thinned = False
        self._interaction = interaction
        self._judge = judge
        self._moves = lru_cache(maxsize=8_192)(self._moves_within_limits)
        self._largest = 4 * interaction.start.size + MOST_PENDING
        self._work = 0
        self._failure: Failure | None = None
        self._near: Failure | None = None
        self._doubt: Failure | None = None
        self._crowd = 0
        self._matches: dict[Match, History] = {}
        self._taken: list[tuple[Take, Values | Kept, History]] = []
        kinds = {check.kind for check in interaction.checks}
        may_go_on = any(arrow.conditional for arrow in interaction.arrows)
        judged_later = "neg" in kinds or (may_go_on and bool(kinds & {"invariant", "given"}))
        self._first_is_final = not pins and not judged_later
        self._carry((interaction.start, 0, NOTHING), History(), due(interaction.start), None)
        self.decided |= not self._matches or any(map(self._is_final, self._matches.items()))

    def before(self, row: Row, heard: Heard) -> None:
        matches, self._matches = self._matches, {}
        self._work += len(matches) - WORK_A_ROW
        for match, history in matches.items():
            term, begun, kept = match
            takes, skips, instead = self._moves(term, begun, heard)
            went_on, refusal = False, None
            for take in takes:
                if take.plain:
                    self._taken.append((take, kept, history))
                    went_on |= not take.arrow.forbidden
                    continue
                values = dict(kept)
                flaw = self._judge.checks(take.before, values) if take.before else None
                if take.arrow.message.args and heard.half != "receive":
                    flaw = _worse(flaw, self._judge.arguments(take.arrow, row.args, values))
                if not flaw or flaw.outcome == "unknown":
                    so_far = _doubting(match, history, row, flaw) if flaw else history
                    self._taken.append((take, values, so_far))
                    went_on |= not take.arrow.forbidden
                elif flaw.outcome == "false" and flaw.kind in ("guard", "argument"):
                    refusal = flaw
                else:
                    self._broke(match, history, row, flaw, ahead=1)
            if went_on:
                skips = instead
            elif refusal or heard.watching:
                history = self._missed(Failure("row", match, history, row, refusal), heard)
            for skip in skips:
                if skip.rest is term and not skip.checks:
                    self._keep(match, history)
                else:
                    self._carry(match, history, skip, row)

    def after(self, row: Row) -> None:
        for take, values, (length, last, doubt, ended) in self._taken:
            arrow, _, checks, rest, begun, finished, _ = take
            flaw = None
            if isinstance(values, dict):
                flaw = self._judge.checks(checks, values) if checks else None
                values = self._judge.kept(values, rest)
            last = (*last[1 - SHOWN_ROWS :], (row, arrow))
            history = _new(History, (length + (not arrow.forbidden), last, doubt, ended))
            match = rest, begun, values
            if flaw:
                self._judged(match, history, row, flaw)
            else:
                self._keep(match, history)
                if finished and self._first_is_final and not doubt:
                    self.decided = True
        self._taken.clear()
        if self._failure or not self._matches:
            self.decided |= self._is_lost(row)
        count = len(self._matches)
        if count > self._crowd or (count > FEW_MATCHES and self._work > FREE_WORK):
            self._thin()

    def verdict(self) -> Failure | None:
        """Why the rows so far are no whole match, if they are none."""
        ends = self._ends()
        failure = self._failure
        if failure and _is_broken(failure):
            forbidden = failure.flaw and failure.flaw.kind == "neg"
            if forbidden or all(failure.history.length > end.length for end in ends):
                return failure
        if ends:
            return ends[0].doubt if all(end.doubt for end in ends) else self._doubt
        drawn = [item for item in self._matches.items() if not _is_forbidden(item[1])]
        match, history = max(drawn, key=lambda item: item[1].length, default=(None, History()))
        if not match or (failure and failure.history.length >= max(history.length, 1)):
            return failure
        near = self._near if self._near and self._near.history.length == history.length else None
        row, flaw = (near.row, near.flaw) if near else (None, None)
        peers = tuple(other for other, its in drawn if its.length == history.length)
        return Failure("short", match, history, row, flaw, peers)

    @property
    def took_a_row(self) -> bool:
        return any(history.length for history in self._matches.values())

    def expected(self, failure: Failure) -> list[tuple[Arrow, Half, Values]]:
        """What could have come next, in the order drawn, with the values known by then."""
        found = {}
        for term, _, kept in (failure.match, *failure.peers):
            for lifeline in self._interaction.lifelines.values():
                for arrow, half, checks, _, _ in steps(term, lifeline, False):
                    flaw = self._judge.checks(checks, values := dict(kept))
                    if isinstance(arrow, Arrow) and not (flaw and flaw.outcome != "unknown"):
                        found[arrow, half] = values
        places = {arrow: at for at, arrow in enumerate(self._interaction.arrows)}
        ordered = sorted(found, key=lambda event: places[event[0]])
        return [(arrow, half, found[arrow, half]) for arrow, half in ordered if not arrow.forbidden]

    def _moves_within_limits(self, term: Remainder, begun: int, heard: Heard) -> Moves:
        if term.size > self._largest:
            raise TooMuch("some lifelines are too far ahead of the others")
        found = moves(term, begun, heard)
        self._work += len(found.takes)
        return found

    def _ends(self) -> list[History]:
        ends = []
        for match, history in self._matches.items():
            for way in without(match[0], EVERYTHING):
                flaw = self._judge.checks(way.checks, dict(match[2]))
                if not flaw or flaw.outcome == "unknown":
                    ends.append(_doubting(match, history, None, flaw) if flaw else history)
                elif (flaw.kind, flaw.outcome) != ("guard", "false"):
                    self._broke(match, history, None, flaw)
        return ends

    def _is_final(self, item: tuple[Match, History]) -> bool:
        return self._first_is_final and not item[1].doubt and is_finished(item[0][0])

    def _is_lost(self, row: Row) -> bool:
        """No match is left, or the one that this row made the longest breaks a check."""
        failure = self._failure
        if not self._matches:
            return True
        if not failure or failure.row is not row or not _is_broken(failure):
            return False
        if any(history.length >= failure.history.length for history in self._matches.values()):
            return False
        self._matches.clear()
        return True

    def _keep(self, match: Match, history: History) -> None:
        other = self._matches.setdefault(match, history)
        if other is not history and (not history.doubt, history[0]) >= (not other.doubt, other[0]):
            self._matches[match] = history

    def _carry(self, match: Match, history: History, way: Way, row: Row | None) -> None:
        values = dict(match[2])
        flaw = self._judge.checks(way.checks, values)
        match = way.rest, match[1], self._judge.kept(values, way.rest)
        if flaw:
            self._judged(match, history, row, flaw)
        else:
            self._keep(match, history)

    def _judged(self, match: Match, history: History, row: Row | None, flaw: Flaw) -> None:
        if flaw.outcome == "unknown":
            self._keep(match, _doubting(match, history, row, flaw))
        else:
            self._broke(match, history, row, flaw)

    def _broke(
        self, match: Match, history: History, row: Row | None, flaw: Flaw, ahead: int = 0
    ) -> None:
        """`ahead` counts a row that would have been taken but for the flaw."""
        history = history._replace(length=history.length + ahead)
        if flaw.kind == "neg" and history.doubt:
            self._doubt = history.doubt
        elif flaw.kind == "neg":
            self._failure, self.decided = Failure("flaw", match, history, row, flaw), True
        else:
            self._record(Failure("flaw", match, history, row, flaw))

    def _missed(self, failure: Failure, heard: Heard) -> History:
        """Note that a match could not take a row, and return its history from here on."""
        (term, begun, _), history = failure.match, failure.history
        skips = self._moves(term, begun, heard).skips
        if not skips:
            ended = history.ended
            blamed = ended and self._moves(*ended.match[:2], heard).takes
            if not _is_forbidden(history):
                self._record(ended if ended and blamed else failure)
        elif failure.flaw and (not self._near or self._near.history.length < history.length):
            self._near = failure
        if skips and not history.ended and all(skip.rest is not term for skip in skips):
            return history._replace(ended=failure)
        return history

    def _record(self, failure: Failure) -> None:
        """Of the failures, keep the first that has the longest match."""
        known = self._failure
        if self.decided:
            return
        if not known or _rank(failure) > _rank(known):
            self._failure = failure
        elif known.row is failure.row and _rank(failure) == _rank(known):
            self._failure = known._replace(peers=(*known.peers[:FEW_MATCHES], failure.match))

    def _thin(self) -> None:
        """Keep the longest and newest matches."""
        busy = self._work > FREE_WORK
        most, at_one_place = (FEW_MATCHES, 2) if busy else (MOST_MATCHES, MOST_MATCHES // 2)
        seen: Counter[tuple[Remainder, int]] = Counter()
        kept = []
        for item in sorted(self._matches.items(), key=_age):
            seen[item[0][:2]] += 1
            if seen[item[0][:2]] <= at_one_place:
                kept.append(item)
        self.thinned |= len(self._matches) > min(most, len(kept))
        self._matches = dict(kept[:most])
        self._crowd = len(self._matches) * 5 // 4 + 2


def _doubting(match: Match, history: History, row: Row | None, flaw: Flaw) -> History:
    return history._replace(doubt=history.doubt or Failure("flaw", match, history, row, flaw))


def _worse(first: Flaw | None, second: Flaw | None) -> Flaw | None:
    """A row with the wrong arguments is not this message, whatever would be checked before it."""
    if not first or not second:
        return first or second
    return first if second.outcome == "unknown" else second


def _is_broken(failure: Failure) -> bool:
    """Whether a check fails. A guard that does not hold only closes a way."""
    flaw = failure.flaw if failure.kind == "flaw" else None
    return flaw is not None and (flaw.kind, flaw.outcome) != ("guard", "false")


def _rank(failure: Failure) -> tuple[int, bool, bool]:
    return failure.history.length, _is_broken(failure), failure.kind == "row"


def _age(item: tuple[Match, History]) -> tuple[int, int]:
    length, last, _, _ = item[1]
    return -length, -last[-1][0].line if last else 0


def _is_forbidden(history: History) -> bool:
    return bool(history.last) and history.last[-1][1].forbidden
