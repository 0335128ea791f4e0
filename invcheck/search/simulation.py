"""One run of one machine, event by event. Where several steps are possible, the first is taken."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from invcheck.model.machine import Machine
from invcheck.search.canonical import canonical
from invcheck.semantics.machine.moments import (
    OPEN,
    Fault,
    Moment,
    Occurrence,
    Outcome,
    Output,
    World,
)
from invcheck.semantics.machine.shortcuts import Shortcuts
from invcheck.semantics.machine.stepper import Stepper
from logic.fold import equal, substitute
from logic.solver import Solver
from logic.terms import Const, Term, variables_in

MOST_URGENT_STEPS = 20_000


class Stopped(Exception):
    """The run cannot go on. `fault` is the step's own, if it has one."""

    def __init__(self, reason: str, fault: Fault | None = None):
        super().__init__(reason)
        self.fault = fault


class Result(NamedTuple):
    """The machine at rest after one input. `chose` says that it could have gone another way."""

    kind: str
    moment: Moment
    outputs: tuple[Output, ...]
    chose: bool


class Simulation:
    """A value that nothing has fixed yet stays open, so that later guards can go either way."""

    def __init__(self, machine: Machine):
        self.stepper = Stepper(machine)
        self._shortcuts = Shortcuts(self.stepper)
        self._solver = Solver()
        self._facts: tuple[Term, ...] = ()
        self._symbolic = False
        self.moment: Moment

    def start(self) -> Result:
        return self._run(self.stepper.start)

    def offer(self, event: Occurrence) -> Result:
        moment = self.moment
        outcome = None if self._symbolic else self._shortcuts.receive(moment, event)
        if outcome and not self.stepper.may_be_due(outcome.moment):
            self.moment = outcome.moment
            return Result(outcome.kind, outcome.moment, outcome.outputs, False)
        return self._run(lambda world: self.stepper.receive(moment, event, world))

    def take_optional(self, cause: str) -> Result:
        """Take an `after` or `when` step whose trigger begins with `cause`."""

        def matching(world: World) -> list[Outcome]:
            outcomes = self.stepper.optional(self.moment, world)
            chosen = [outcome for outcome in outcomes if outcome.cause.startswith(cause)]
            world.faults = [f for f in world.faults if f.outcome.cause.startswith(cause)]
            return chosen or ([] if world.faults else [Outcome("lost", self.moment)])

        return self._run(matching)

    def fix(self, variable: str, value: Const) -> Result:
        """Say what an open variable holds."""
        slot = self.stepper.layout.slot[variable]
        own = self.moment.values[slot]

        def fixed(world: World) -> list[Outcome]:
            values = (*self.moment.values[:slot], value, *self.moment.values[slot + 1 :])
            facts = () if own is OPEN else (equal(own, value),)
            if not world.possible(facts):
                raise Stopped(f"`{variable}` cannot be {value} here")
            return [Outcome("fired", self.moment._replace(values=values), facts)]

        return self._run(fixed)

    def _run(self, step: Callable[[World], list[Outcome]]) -> Result:
        outcomes = list(self._to_rest(step))
        outputs = tuple(output for outcome, _ in outcomes for output in outcome.outputs)
        return Result(
            outcomes[0][0].kind, self.moment, outputs, any(chose for _, chose in outcomes)
        )

    def _to_rest(self, step: Callable[[World], list[Outcome]]) -> Iterator[tuple[Outcome, bool]]:
        yield self._first(step)
        for _ in range(MOST_URGENT_STEPS):
            if not self.stepper.may_be_due(self.moment):
                return
            outcome, chose = self._first(lambda world: self.stepper.urgent(self.moment, world))
            yield outcome, chose
            if outcome.kind == "idle":
                return
        raise Stopped(f"the machine is not at rest after {MOST_URGENT_STEPS:,} steps of its own")

    def _first(self, step: Callable[[World], list[Outcome]]) -> tuple[Outcome, bool]:
        world = World(self._solver, self._facts)
        outcomes = sorted(step(world), key=lambda outcome: outcome.kind != "fired")
        if not outcomes or (world.faults and outcomes[0].kind != "fired"):
            fault = next(iter(world.faults), None)
            raise Stopped("no step is possible: an argument is outside its type", fault)
        outcome = outcomes[0]
        self.moment = outcome.moment
        if self._symbolic or world.symbols:
            outcome = self._pinned_down(outcome, world)
        return outcome, len({(each.moment, each.outputs) for each in outcomes}) > 1

    def _pinned_down(self, outcome: Outcome, world: World) -> Outcome:
        """What is sent needs values, so choose them."""
        facts = [*self._facts, *outcome.facts]
        sent = variables_in(*(arg for output in outcome.outputs for arg in output.args))
        model = (self._solver.model(facts, sent) if sent else None) or {}
        values = {var: Const(model[var], var.sort) for var in sent if var in model}
        facts += [equal(var, value) for var, value in values.items()]
        point = canonical(outcome.moment, facts, self.stepper.rewritten, world)[0]
        self.moment, self._facts = point
        self._symbolic = bool(point.facts) or any(value.variables for value in self.moment.values)
        outputs = (each.rewritten(lambda t, _: substitute(t, values)) for each in outcome.outputs)
        return outcome._replace(outputs=tuple(outputs))
