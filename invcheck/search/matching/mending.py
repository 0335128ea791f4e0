"""Why a message was refused: the longest match, and what would let the machine take it."""

from collections.abc import Sequence
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.model.machine import Transition
from invcheck.search.frontier import Frontier
from invcheck.search.matching.edges import Line
from invcheck.search.matching.matcher import Matcher
from invcheck.search.matching.sets import Attempt
from invcheck.search.matching.walks import ARRIVED, Walks
from invcheck.search.replay import replayed
from invcheck.semantics.machine.moments import OPEN, Output, World
from invcheck.semantics.notes import state_names
from invcheck.semantics.scenario.acting import Actor
from invcheck.semantics.scenario.phases import Act, Arrive, Rules, Say, Show
from invcheck.semantics.scenario.stages import Stage
from invcheck.semantics.scenario.turns import Way
from logic.terms import Const

_BUDGET = 2_000
_MOST_DESCRIBED = 200
_MARK = Step("choice", text="mark")


class Situation(NamedTuple):
    """Where the lifeline's runs are, which other events they have transitions for, what they owe,
    and the transitions for the refused event that do not fire."""

    states: list[tuple[str, ...]]
    accepts: list[str]
    owes: list[str]
    fails: list[Transition]


def longest_match(matcher: Matcher, attempt: Attempt) -> tuple[Step, ...]:
    """A run along the path, up to the statement that fails."""
    ways = attempt.source.path()
    if attempt.way.own:
        ways.append(attempt.way._replace(stages=attempt.way.stages[:1]))
    return _run_along(matcher, ways, _BUDGET + 3 * matcher.closer.spent) or ()


def situation(matcher: Matcher, attempt: Attempt, who: int, event: str = "") -> Situation:
    cast, stepper = matcher.cast, matcher.cast.steppers[who]
    node = attempt.way.node
    rules = matcher.turns.stager.rules(who, node.context) if node else Rules()
    waited = attempt.blamed != (node and node.statement and node.statement.span)
    points = attempt.passage.stuck if waited else attempt.source.points
    found = Situation([], [], [], [])
    for run, facts in points[:_MOST_DESCRIBED]:
        if not (actor := Actor.of(cast, run, who, rules, World(matcher.solver, facts))):
            continue
        config = actor.part.moment.config
        found.states.append(state_names(stepper, config))
        if actor.is_busy():
            found.owes.extend(_described(output) for output, _ in actor.next_outputs() if output)
            continue
        unseen = (event, *stepper.machine.internal)
        found.accepts.extend(name for name in stepper.expected(config) if name not in unseen)
        sources = stepper.chart.sources(config.active)
        routes = (r for source in sources for r in stepper.routes.of(source).events.get(event, ()))
        found.fails.extend(stepper.chart.arrow(route.segments[0].arrows[0]) for route in routes)
    return Situation._make(list(dict.fromkeys(each)) for each in found)


def _described(output: Output) -> str:
    known = [arg if isinstance(arg, Const) and arg is not OPEN else None for arg in output.args]
    args = f"({', '.join(str(arg or '…') for arg in known)})" if any(known) else ""
    addressed = isinstance(output.target, Const) and output.target is not OPEN
    return f"`{output.name}{args}`" + (f" to {output.target}" if addressed else "")


def undrawn_triggers(matcher: Matcher, attempt: Attempt, who: int) -> list[str]:
    """Triggers that would let the message match, if they were drawn just before it."""
    machine = matcher.cast.machines[who]
    anything = Rules(frozenset(machine.outputs), frozenset(machine.triggers))
    lead_in = Way((Stage((Say(_MARK), Act("drift", who, anything), Say(_MARK))),), None)
    if any(isinstance(phase, Arrive) and phase.who == who for phase in _phases(attempt)):
        lead_in = Way((*lead_in.stages, Stage((Act("lapse", who, anything),))), None)
    trace = _run_along(matcher, [*attempt.source.path(), lead_in, _up_to_failure(attempt)])
    if not trace or trace.count(_MARK) != 2:
        return []
    first = trace.index(_MARK)
    steps = trace[first + 1 : trace.index(_MARK, first + 1)]
    names = [step.text for step in steps if step.text.partition("(")[0] in machine.triggers]
    return [name for name in names if name not in machine.internal]


def start_state(matcher: Matcher, attempt: Attempt, who: int) -> tuple[str, ...]:
    """States in which the machine could begin, for the path to match as far as this message."""
    if attempt.way.begins:
        return ()
    beginning, *path = attempt.source.path()
    settle = matcher.turns.stager.settling(who, matcher.program.end.context)
    elsewhere = Way((Stage((Act("roam", who),)), settle, Stage((Say(_MARK),))), None)
    trace = _run_along(matcher, [beginning, elsewhere, *path, _up_to_failure(attempt)])
    if not trace or _MARK not in trace:
        return ()
    name = matcher.cast.lifelines[who].name
    own = [
        step.after for step in trace[: trace.index(_MARK)] if step.lifeline == name and step.after
    ]
    return own[-1] if len(own) > 1 and own[-1] != own[0] else ()


def _phases(attempt: Attempt) -> list[object]:
    return [*stage.phases for stage in _up_to_failure(attempt).stages]


def _up_to_failure(attempt: Attempt) -> Way:
    assert attempt.failed is not None
    waits = isinstance(attempt.stage.phases[0], Arrive | Show)
    return attempt.way._replace(stages=attempt.way.stages[: attempt.failed + 1 + waits])


def _run_along(matcher: Matcher, ways: Sequence[Way], budget: int = 0) -> tuple[Step, ...] | None:
    walks = Walks(matcher.closer, Line(ways), matcher.sets.rough())
    frontier = Frontier(walks, matcher.solver)
    frontier.advance(budget or _BUDGET + 12 * len(ways), [ARRIVED])
    ends = frontier.hits.get(ARRIVED)
    witness = ends and replayed(walks, frontier.path_to(ends[0]), matcher.solver)
    return witness.trace if witness else None
