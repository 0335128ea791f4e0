"""A scenario's machines, kept in step with messages as a log gives them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from invcheck.model.actions import Call, Send, formulas_of
from invcheck.model.document import Model
from invcheck.model.scenario import Fragment, Given, Lifecycle, Message, Scenario, walk
from invcheck.model.source import AnyValue, Formula
from invcheck.search.matching.closure import Closer
from invcheck.search.space import Point
from invcheck.semantics.machine.moments import World
from invcheck.semantics.scenario.acting import Actor
from invcheck.semantics.scenario.phases import Act, Assume, Rules
from invcheck.semantics.scenario.program import Context, Program
from invcheck.semantics.scenario.runs import Cast
from invcheck.semantics.scenario.stages import Stage, Stager
from invcheck.semantics.scenario.ties import Ties
from logic.definedness import truly
from logic.fold import negate
from logic.solver import Solver
from logic.sorts import BOOL, Value
from logic.terms import Const, Term, Var, variables_in

MOST_RUNS = 2_000
_MOST_REMEMBERED = 5_000

Points = tuple[Point, ...]


class Route(NamedTuple):
    """A message without its arguments. A `muted` end has no part in this half of it."""

    message: Message
    muted: tuple[str, ...] = ()


class _Runs:
    """The runs that match a log so far, and what has been worked out about them."""

    __slots__ = ("after", "points", "values")

    def __init__(self, points: Points):
        self.points = points
        self.after: dict[object, _Runs | str] = {}
        self.values: dict[Term, Value | None] = {}


class _LogStager(Stager):
    """A log has every trigger, whatever the scenario's modes say, and may have any output.

    It must have the outputs that the scenario must show.
    """

    def __init__(self, cast: Cast, drawn: Cast):
        super().__init__(cast, anywhere=False)
        self._of_logs = []
        for who, lifeline in enumerate(drawn.lifelines):
            machine, shows = drawn.machines[who], drawn.steppers[who].shows
            owed = {a.name for a in machine.actions if isinstance(a, Send | Call) and shows(a)}
            optional = {*machine.outputs} - (set() if drawn.mode(lifeline) == "free" else owed)
            self._of_logs.append(Rules(frozenset(optional), frozenset(lifeline.unseen)))
            cast.steppers[who].shows = lambda action: action is not None

    def rules(self, who: int, context: Context) -> Rules:
        return self._of_logs[who]


class Follower:
    """`asked` are the formulas whose values will be wanted. If `unsure`, runs may be missing."""

    def __init__(self, model: Model, scenario: Scenario, asked: Sequence[Formula]):
        # In `complete` mode a machine refuses what it does not know. That is left to the match.
        lifelines = tuple(line._replace(mode="visible") for line in scenario.lifelines)
        self.unsure = False
        asked = [*asked, *_read_by_outputs(model, scenario)]
        self._cast = _cast(model, scenario._replace(lifelines=lifelines), asked)
        self._stager = _LogStager(self._cast, _cast(model, scenario, ()))
        self._solver = Solver()
        self._remade = _created_in_loops(scenario)
        self._runs = _Runs((Point(self._cast.blank()),))
        self._forget()
        for stages in self._beginning():
            if not isinstance(runs := self._through(stages, self._runs), str):
                self._runs = runs

    def message(self, route: Route, key: object, args: tuple[Const | None, ...]) -> str | None:
        """Take a message, or name the lifeline that refuses it. `key` stands for the route."""
        after = self._runs.after.get((key, args))
        if after is None:
            self._remembered += 1
            if self._remembered > _MOST_REMEMBERED:
                self._forget()
            after = self._runs.after[key, args] = self._after(route, args)
        if isinstance(after, str):
            return after
        self._runs = after
        return None

    def end(self) -> str | None:
        """The lifeline that cannot take a message which it had put off, if there is one."""
        runs = self._through(self._stager.ending(()), self._runs)
        return runs if isinstance(runs, str) else None

    def expected(self, lifeline: str) -> list[str]:
        """What the lifeline must send next or, if nothing, what it has transitions for."""
        who, names = self._cast.index[lifeline], []
        for run, facts in self._runs.points:
            world = World(self._solver, facts)
            actor = Actor.of(self._cast, run, who, self._stager.rules(who, Context()), world)
            if actor and actor.is_busy():
                outputs = [output for output, _ in actor.next_outputs() if output]
                names += [f"send {output.name}{_known(output.args)}" for output in outputs]
            elif actor:
                names += [
                    f"get {name}" for name in actor.stepper.expected(actor.part.moment.config)
                ]
        return list(dict.fromkeys(names))

    def waiting(self, lifeline: str) -> list[str]:
        """The messages that crossed the lifeline's own, and that it has yet to take."""
        parts = (run.parts[self._cast.index[lifeline]] for run, _ in self._runs.points)
        return list(dict.fromkeys(w.event.name for part in parts if part for w in part.waiting))

    def value(self, term: Term) -> Value | None:
        """The value that a term over the machines has on every run, if there is one."""
        known = self._runs.values
        if term not in known:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            values = {*self._values(term, point) for point in self._runs.points}
            known[term] = values.pop() if len(values) == 1 and not self.unsure else None
        return known[term]

    def admits(self, given: Term) -> bool:
        """Whether it holds on some run, now or after silent steps."""
        if self.value(given) or self.unsure:
            return True
        drifts = [Act("drift", who, self._stager.rules(who, Context())) for who in self._everyone]
        return bool(self._closer.through((*drifts, Assume(given)), self._runs.points).points)

    @property
    def _everyone(self) -> range:
        return range(len(self._cast.lifelines))

    def _beginning(self) -> Iterator[list[Stage]]:
        """A log does not say when an object is made, so all are there from the start."""
        cast = self._cast
        for who in self._everyone:
            yield self._stager.starting(who, Context(), cast.lifelines[who].guessed)
        for node in cast.program.nodes:
            if isinstance(node.statement, Given) and node.statement in cast.scenario.body:
                stages = self._stager.statement(node, ())
                if any(isinstance(p, Act) and p.kind == "roam" for p in stages[0].phases):
                    yield stages

    def _after(self, route: Route, args: tuple[Const | None, ...]) -> _Runs | str:
        message, muted = route
        drawn = tuple(Formula(arg, "", message.span) if arg else AnyValue() for arg in args)
        stages = self._stager.message(message._replace(args=drawn), Context(), muted)
        after = self._through(stages, self._runs)
        if isinstance(after, str) and after in self._remade:
            anew = self._stager.starting(self._cast.index[after], Context(), False)
            return self._through([*anew, *stages], self._runs)
        return after

    def _through(self, stages: Sequence[Stage], runs: _Runs) -> _Runs | str:
        points = runs.points
        for stage in stages:
            passage = self._closer.through(stage.phases, points)
            self.unsure |= passage.partial or self._closer.unsure or len(points) > MOST_RUNS
            if not (points := passage.points[: MOST_RUNS + 1]):
                return self._cast.lifelines[stage.who or 0].name
        return self._known.setdefault(points, _Runs(points))

    def _values(self, term: Term, point: Point) -> Iterator[Value | None]:
        world = World(self._solver, point.facts)
        value = self._cast.read(point.state, truly(term) if term.sort == BOOL else term, world)[1]
        if isinstance(value, Const):
            yield value.value
        elif term.sort == BOOL:
            yield from (t for t in (True, False) if world.possible([value if t else negate(value)]))
        else:
            yield None

    def _forget(self) -> None:
        """Keep memory from growing with the log."""
        self._remembered = 0
        self._runs = _Runs(self._runs.points)
        self._known: dict[Points, _Runs] = {self._runs.points: self._runs}
        self._closer = Closer(self._cast, self._solver, MOST_RUNS)
        for point in self._runs.points:
            self._closer.adopt(point)


def _cast(model: Model, scenario: Scenario, asked: Sequence[Formula]) -> Cast:
    ties = Ties(scenario, model.machines)
    return Cast(Program(ties, [*group for group in ties.groups()]), asked)


def _read_by_outputs(model: Model, scenario: Scenario) -> Iterator[Formula]:
    """A log may give the arguments of any output, also of one that is drawn without them."""
    for line in scenario.lifelines:
        actions = model.machines[line.machine].actions if line.machine else ()
        formulas = (f for a in actions if isinstance(a, Send | Call) for f in formulas_of(a))
        for var in variables_in(*[formula.term for formula in formulas]):
            yield Formula(Var(f"{line.name}.{var.name}", var.sort), var.name, line.span)


def _created_in_loops(scenario: Scenario) -> set[str]:
    loops = [s for s in walk(scenario.body) if isinstance(s, Fragment) and s.operator == "loop"]
    return {s.lifeline for s in walk(loops) if isinstance(s, Lifecycle) and s.kind == "create"}


def _known(args: Sequence[Term]) -> str:
    shown = [
        str(arg) if isinstance(arg, Const) and arg.sort.kind != "named" else "..." for arg in args
    ]
    return f"({', '.join(shown)})" if shown else ""
