"""A scenario's machines, kept in step with messages as a log gives them."""

from collections.abc import Sequence

from invcheck.model.document import Model
from invcheck.model.scenario import Invariant, Message, Scenario, walk
from invcheck.model.source import AnyValue, Argument, Formula
from invcheck.search.matching.closure import Closer
from invcheck.search.space import Point
from invcheck.semantics.machine.moments import World
from invcheck.semantics.scenario.acting import Actor
from invcheck.semantics.scenario.program import Context, Program
from invcheck.semantics.scenario.runs import Cast
from invcheck.semantics.scenario.stages import Stage, Stager
from invcheck.semantics.scenario.ties import Ties
from logic.definedness import truly
from logic.fold import negate
from logic.solver import Solver
from logic.sorts import Value
from logic.terms import Const, Term

_MOST_RUNS = 2_000
_MOST_REMEMBERED = 50_000

Points = tuple[Point, ...]


class Follower:
    """`points` are the runs that match the log so far. If `unsure`, some may be missing."""

    def __init__(self, model: Model, scenario: Scenario):
        ties = Ties(scenario, model.machines)
        asked = [each.formula for each in walk(scenario.body) if isinstance(each, Invariant)]
        self.cast = Cast(Program(ties, [m for group in ties.groups() for m in group]), asked)
        self.unsure = False
        self._stager = Stager(self.cast, anywhere=False)
        self._closer = Closer(self.cast, Solver(), _MOST_RUNS)
        self._known: dict[object, tuple[Points, str | None]] = {}
        self.points, _ = self._through(self._stager.beginning(()), (Point(self.cast.blank()),))

    def message(
        self, sender: str, receiver: str, name: str, args: Sequence[Value | None]
    ) -> str | None:
        """Take one message. Returns the lifeline that refuses it, and then nothing has changed.

        An argument of `None` is any value.
        """
        key = self.points, sender, receiver, name, tuple(args)
        if key not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
                self._closer = Closer(self.cast, Solver(), _MOST_RUNS)
                for point in self.points:
                    self._closer.adopt(point)
            stages = self._stager.message(self._drawn(sender, receiver, name, args), Context(), ())
            self._known[key] = self._through(stages, self.points)
        points, refuser = self._known[key]
        self.points = self.points if refuser else points
        return refuser

    def expected(self, lifeline: str) -> list[str]:
        """What the lifeline must send next or, if nothing, the events that it has transitions for."""
        who, names = self.cast.index[lifeline], []
        for run, facts in self.points:
            world = World(self._closer.solver, facts)
            actor = Actor(self.cast, run, who, self._stager.rules(who, Context()), world)
            if actor.part and actor.is_busy():
                names += [output.name for output, _ in actor.next_outputs() if output]
            elif actor.part:
                names += actor.stepper.expected(actor.part.moment.config)
        return list(dict.fromkeys(names))

    def holds(self, formula: Term) -> bool | None:
        """True if the formula holds on every run, false if on none, and else `None`.

        Put in the values of the scenario's own variables first.
        """
        answers = set()
        for run, facts in self.points:
            world = World(self._closer.solver, facts)
            value = self.cast.read(run, truly(formula), world)[1]
            answers |= {
                truth for truth, t in ((True, value), (False, negate(value))) if world.possible([t])
            }
        return answers.pop() if len(answers) == 1 else None

    def _drawn(
        self, sender: str, receiver: str, name: str, args: Sequence[Value | None]
    ) -> Message:
        machines, span = self.cast.ties.machines, self.cast.scenario.span
        sent = name if sender in machines and name in machines[sender].outputs else ""
        taken = name if receiver in machines and name in machines[receiver].receivable else ""
        sorts = [p.sort for p in machines[receiver].parameters.get(name, ())] if taken else []

        def argument(at: int, value: Value | None) -> Argument:
            if value is None:
                return AnyValue()
            named = at < len(sorts) and value in sorts[at].members
            return Formula(Const(value, sorts[at]) if named else Const(value), str(value), span)

        given = tuple(argument(*each) for each in enumerate(args))
        return Message(
            sender, receiver, name, span, given, "reply", sent_as=sent, received_as=taken
        )

    def _through(self, stages: Sequence[Stage], points: Points) -> tuple[Points, str | None]:
        for stage in stages:
            passage = self._closer.through(stage.phases, points)
            self.unsure |= passage.partial
            if not (points := passage.points):
                return (), self.cast.lifelines[stage.who or 0].name
        return points, None
