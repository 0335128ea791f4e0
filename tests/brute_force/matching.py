"""The graph of a scenario's paths. A point on a path has all the runs that match up to there."""

from typing import NamedTuple

from invcheck.model.machine import prose_flag
from invcheck.model.scenario import Fragment, Given, Invariant, Let, Lifecycle, Message
from invcheck.model.source import Else, Formula, Prose
from tests.brute_force import paths
from tests.brute_force.lifelines import Stuck
from tests.brute_force.paths import END, END_GLUE, Turn, Unhide, items
from tests.brute_force.runs import ABSENT, MUTED, Refusal
from tests.brute_force.values import TooLarge, closure

MOST_RUNS = 60_000


class Point(NamedTuple):
    """`prose` holds the guards in words that the path has settled: ((loop, text), truth)."""

    todo: tuple
    runs: frozenset
    prose: frozenset = frozenset()


class Move(NamedTuple):
    """One way on from a point. `onward` maps each run that goes this way to what it becomes.

    `facts` are pairs of a word and what it is about. The look-ahead of the lifelines in `stops`
    ends here. Of the runs in `fallen`, each does not match, and excuses the lifeline it maps to.
    """

    todo: tuple | None
    onward: dict
    prose: frozenset | None = None
    facts: tuple = ()
    stops: frozenset = frozenset()
    fallen: tuple = ()
    refused: bool = False
    can_wait: bool = False


class Way(NamedTuple):
    """One way through a fragment: into an operand, or past it."""

    operand: object
    runs: frozenset
    prose: frozenset


def unchanged(runs):
    return {run: {run} for run in runs}


def all_after(onward):
    return frozenset().union(*onward.values())


def chained(first, second):
    return {run: set().union(*[second[each] for each in after]) for run, after in first.items()}


class Matcher:
    def __init__(self, cast, most_runs=MOST_RUNS):
        self.cast = cast
        self.everyone = frozenset(cast.players)
        self.budget = most_runs

    def graph(self, start, leeway):
        """For each point that can be reached, its moves, each with the point that it leads to."""
        graph = {}

        def following(point):
            self.budget -= len(point.runs) + 20
            if self.budget < 0:
                raise TooLarge("too many runs")
            graph[point] = [(move, _target(point, move)) for move in self._moves(point, leeway)]
            return [
                after
                for move, after in graph[point]
                if after and not (leeway.in_neg and move.refused)
            ]

        closure([start] if start.runs else [], following)
        return graph

    def _moves(self, point, leeway):
        threads = [
            [_in_thread(move, item, placed) for move in self._moves_of(item, rest, point)]
            for item, rest, placed in paths.heads(point.todo)
        ]
        if not threads:
            return [self._finish(point.runs, leeway)]
        going = [any(not (m.refused or m.can_wait) for m in moves) for moves in threads]
        return [move for moves in threads for move in moves if not (move.can_wait and any(going))]

    def _moves_of(self, item, rest, point):
        runs = point.runs
        match item:
            case None:
                return [Move(rest, unchanged(runs))]
            case Turn():
                return self._turn(item, rest, point)
            case Unhide(inside, context):
                return [self._resting(rest, runs, inside, context.leeway)]
        statement, context = item
        match statement:
            case Message():
                return [self._message(statement, context, rest, runs)]
            case Invariant():
                return [Move(rest, unchanged(runs), facts=(("invariant", statement),))]
            case Let():
                return [Move(rest, self.cast.let(runs, statement))]
            case Given():
                return [self._given(statement, context, rest, runs)]
            case Lifecycle():
                return [self._lifecycle(statement, context, rest, runs)]
            case Fragment("neg"):
                return [self._neg(statement, context, rest, point)]
            case Fragment("ignore" | "consider"):
                return [self._hide(statement, context, rest, runs)]
        return self._branch(statement, context, rest, point)

    def _attempt(self, rest, runs, attempt, leeway):
        """The move that `attempt` gives for the runs, once those who refuse it are muted."""
        try:
            return attempt(runs)
        except Refusal as refusal:
            muted = self.cast.mute(runs, refusal.lifeline)
            move = self._attempt(rest, all_after(muted), attempt, leeway)
            facts = (("message-order", refusal.line), *move.facts)
            can_wait = refusal.sending or self.cast.owes_now(runs, refusal.lifeline, leeway)
            onward = chained(muted, move.onward)
            return Move(rest, onward, None, facts, self.everyone, (), True, can_wait)

    def _each(self, rest, runs, moves, leeway, line=0):
        """Move some lifelines, one after the other, each by a function on its state."""

        def attempt(runs):
            onward = unchanged(runs)
            for lifeline, move in moves.items():
                if self.cast.state(next(iter(runs)), lifeline) is not MUTED:
                    onward = chained(
                        onward, self.cast.each(all_after(onward), lifeline, move, line)
                    )
            return Move(rest, onward, fallen=tuple((r, "") for r in runs if not onward[r]))

        return self._attempt(rest, runs, attempt, leeway)

    def _live(self, runs):
        return [p for p in self.cast.players.values() if self.cast.is_live(runs, p.name)]

    def _finish(self, runs, leeway):
        moves = {p.name: lambda state, p=p: p.finish(state, leeway) for p in self._live(runs)}
        move = self._each(None, runs, moves, leeway)
        return move._replace(facts=(*move.facts, ("end", None)), stops=self.everyone)

    def _resting(self, rest, runs, before, leeway):
        moves = {
            p.name: lambda state, p=p: p.all_at_rest(p.skipping(state, before), leeway)
            for p in self._live(runs)
        }
        return self._each(rest, runs, moves, leeway)

    def _hide(self, fragment, context, rest, runs):
        names = set(fragment.names)
        if fragment.operator == "consider":
            machines = [player.machine for player in self.cast.players.values()]
            names = {name for m in machines for name in (*m.triggers, *m.outputs)} - names
        inside = context.leeway._replace(unshown=context.leeway.unshown | names)
        body = items(fragment.operands[0].body, context._replace(leeway=inside))
        return self._resting(
            (*body, END, Unhide(inside, context), *rest), runs, context.leeway, inside
        )

    def _message(self, message, context, rest, runs):
        cast, leeway = self.cast, context.leeway
        ends = (message.sender, message.sent_as), (message.receiver, message.received_as)
        if leeway.in_neg and not any(known and cast.is_live(runs, end) for end, known in ends):
            return Move(None, {}, refused=True)

        def attempt(runs):
            onward, lost = cast.message(runs, message, leeway)
            shower, stops = cast.shower(runs, message), set()
            fallen = [
                (run, "" if run in lost and shower == message.sender else shower)
                for run in runs
                if run in lost or not onward[run]
            ]
            if shower and cast.optionally_shown(runs, message, shower, leeway):
                stops.add(shower)
            if message.received_as and shower != message.receiver:
                stops.add(message.receiver)
            facts = [("message-order", message.span.line)] * bool(context.asserted and fallen)
            return Move(rest, onward, None, tuple(facts), frozenset(stops), tuple(fallen))

        move = self._attempt(rest, runs, attempt, leeway)
        own_line = ("message-order", message.span.line) in move.facts[:1]
        return move._replace(can_wait=move.can_wait and own_line)

    def _given(self, given, context, rest, runs):
        if not (
            self.cast.is_live(runs, given.lifeline) and self.cast.can_read(runs, given.formula)
        ):
            return Move(rest, unchanged(runs))
        onward = self.cast.given(runs, given, context.leeway)
        stops = frozenset({given.lifeline})
        if not any(onward.values()):
            facts = (("impossible-given", given.span.line),)
            return Move(rest, unchanged(runs), None, facts, stops, refused=context.leeway.in_neg)
        return Move(rest, onward, stops=stops, fallen=tuple((r, "") for r in runs if not onward[r]))

    def _lifecycle(self, statement, context, rest, runs):
        player, leeway = self.cast.players.get(statement.lifeline), context.leeway

        def moved(state):
            if statement.kind == "create":
                return player.start(leeway)
            if state is ABSENT:
                return [] if statement.kind == "wait" else [ABSENT]
            if statement.kind == "wait":
                return player.wait(state, leeway)
            return [s if isinstance(s, Stuck) else ABSENT for s in player.finish(state, leeway)]

        move = self._each(rest, runs, {statement.lifeline: moved}, leeway, statement.span.line)
        if statement.kind != "wait":
            return move
        if context.asserted and move.fallen:
            move = move._replace(facts=(("message-order", statement.span.line),))
        return move._replace(stops=move.stops | {statement.lifeline})

    def _neg(self, neg, context, rest, point):
        leeway = context.leeway._replace(timers=False, in_neg=True)
        body = items(neg.operands[0].body, context._replace(leeway=leeway, asserted=False))
        graph = self.graph(point._replace(todo=body), leeway)
        moves = (move for moves in graph.values() for move, _ in moves if not move.refused)
        matched = any(("end", None) in move.facts for move in moves)
        facts = (("forbidden-scenario", neg.span.line),) * matched
        return Move(rest, unchanged(point.runs), facts=facts)

    def _formula(self, operand, runs):
        """The operand's guard if it is a formula that can be read."""
        guard = operand.guard
        return guard if isinstance(guard, Formula) and self.cast.can_read(runs, guard) else None

    def _narrowed(self, way, operand, truth, loop):
        """The way, given that the operand's guard holds, or that it does not."""
        if way.runs and (formula := self._formula(operand, way.runs)):
            runs = frozenset(run for run in way.runs if self.cast.read(run, formula) == truth)
            return way._replace(runs=runs)
        if isinstance(operand.guard, Prose):
            words = loop and loop.span, prose_flag(operand.guard).name
            runs = frozenset() if (words, not truth) in way.prose else way.runs
            return way._replace(runs=runs, prose=way.prose | {(words, truth)})
        return way

    def _turn(self, turn, rest, point):
        loop, done, context = turn
        operand, (least, most) = loop.operands[0], paths.bounds(loop)
        prose = frozenset(pair for pair in point.prose if pair[0][0] != loop.span)
        again = out = point.runs
        facts = ()
        if done < least:
            out = ()
        elif done == most:
            again = ()
        elif formula := self._formula(operand, point.runs):
            again = {run for run in point.runs if self.cast.read(run, formula)}
            out, facts = point.runs - again, (("guard read", operand.span.line),)
        counted = done + 1 if most is not None else min(done + 1, least)
        body = (*items(operand.body, context._replace(loop=loop)), turn._replace(done=counted))
        moves = [
            Move((*body, *rest), unchanged(again), prose, (("entered", operand.span.line),)),
            Move(rest, unchanged(out), prose, facts),
        ]
        return [move for move in moves if move.onward]

    def _ways(self, fragment, context, point):
        operands, loop = fragment.operands, context.loop
        none = Way(None, point.runs, point.prose)
        for operand in operands:
            none = self._narrowed(none, operand, False, loop)
        ways = [
            none._replace(operand=operand)
            if isinstance(operand.guard, Else)
            else self._narrowed(Way(operand, point.runs, point.prose), operand, True, loop)
            for operand in operands
        ]
        if len(operands) == 1 or all(self._formula(each, point.runs) for each in operands):
            ways.append(none)
        return [way for way in ways if way.runs]

    def _own_choice(self, operand, runs):
        """The output with which the operand begins, if that makes it a machine's to choose."""
        first = operand.body[0] if operand.body else None
        is_output = isinstance(first, Message) and self.cast.shower(runs, first)
        return first if is_output and not self._formula(operand, runs) else None

    def _is_closed(self, way, fragment, leeway):
        """Whether the machine that chooses cannot go this way."""
        output = self._own_choice(way.operand or fragment.operands[0], way.runs)
        if not output or leeway.in_neg:
            return False
        if way.operand:
            return not self.cast.can_show(way.runs, output, leeway)
        return len(fragment.operands) == 1 and self.cast.all_owe(way.runs, output, leeway)

    def _branch(self, fragment, context, rest, point):
        ways = self._ways(fragment, context, point)
        closed = [way for way in ways if self._is_closed(way, fragment, context.leeway)]
        kept = [way for way in ways if way not in closed] or ways
        moves = []
        for way in kept:
            todo, facts = rest, ()
            if way.operand:
                body = items(way.operand.body, context)
                if self._own_choice(way.operand, way.runs):
                    body = (body[0], END_GLUE, *body[1:])
                todo = (
                    *body,
                    END,
                    *(paths.after_break(rest) if fragment.operator == "break" else rest),
                )
                facts = (("entered", way.operand.span.line),)
            can_wait = bool(way.operand) and way in closed
            moves.append(Move(todo, unchanged(way.runs), way.prose, facts, can_wait=can_wait))
        dropped = [way for way in closed if way.operand and way not in kept]
        facts = [
            ("guard read", o.span.line) for o in fragment.operands if self._formula(o, point.runs)
        ]
        choosers = {way: self.cast.shower(way.runs, way.operand.body[0]) for way in dropped}
        facts += [("dropped", (way.operand, chooser)) for way, chooser in choosers.items()]
        excuses = {run: chooser for way, chooser in choosers.items() for run in way.runs}
        nowhere = point.runs.difference(*[way.runs for way in kept])
        fallen = tuple((run, excuses.get(run, "")) for run in nowhere)
        can_wait = bool(moves) and all(move.can_wait for move in moves)
        return [*moves, Move(None, {}, facts=tuple(facts), fallen=fallen, can_wait=can_wait)]


def _in_thread(move, item, placed):
    todo = None if move.todo is None else paths.tidy(placed(move.todo))
    return move._replace(todo=todo, can_wait=move.can_wait and not item.context.critical)


def _target(point, move):
    if move.todo is None:
        return None
    return Point(
        move.todo, all_after(move.onward), point.prose if move.prose is None else move.prose
    )
