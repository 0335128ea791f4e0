"""Applying one phase to one run."""

from collections.abc import Iterable

from invcheck.model.source import Formula
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Fault,
    FaultRule,
    Moment,
    Outcome,
    World,
)
from invcheck.semantics.machine.stepper import conformed
from invcheck.semantics.notes import Note
from invcheck.semantics.scenario.acting import act
from invcheck.semantics.scenario.phases import (
    Act,
    Advance,
    Arrive,
    Assume,
    Bind,
    Keep,
    Load,
    Phase,
    Say,
    Show,
)
from invcheck.semantics.scenario.runs import Cast, Run, replaced
from logic.definedness import defined
from logic.fold import negate, within
from logic.terms import FALSE, TRUE, Term, variables_in


def advance(cast: Cast, phase: Phase, run: Run, world: World) -> Iterable[Advance]:
    match phase:
        case Act() | Arrive() | Show():
            return act(cast, phase, run, world)
        case Say(step):
            return [Advance(run, True, notes=(Note(step, run.carried),) if world.tracing else ())]
    reader = Reader(cast, run, world)
    return [Advance(reader.run, True, reader.facts)] if reader.apply(phase) else []


class Reader:
    """Reads the scenario's own formulas in one run, and gathers the facts that this assumes."""

    def __init__(self, cast: Cast, run: Run, world: World):
        self.cast = cast
        self.run = run
        self.world = world
        self.facts: tuple[Term, ...] = ()

    def apply(self, phase: Load | Bind | Assume | Keep) -> bool:
        match phase:
            case Assume(term, source):
                return self.is_defined(term, source) and self.assume(self.read(term))
            case Keep():
                return self._keep(phase)
            case Load(args):
                if not all(self.is_defined(arg.term, arg) for arg in args if arg):
                    return False
                carried = tuple(self.read(arg.term) if arg else OPEN for arg in args)
                self.run = self.run._replace(carried=carried)
                return True
            case Bind():
                return self._bind(phase)

    def read(self, term: Term) -> Term:
        self.run, value = self.cast.read(self.run, term, self.world)
        return value

    def assume(self, condition: Term) -> bool:
        if condition is TRUE or condition is FALSE:
            return condition is TRUE
        self.facts = (*self.facts, condition)
        return self.world.possible(self.facts)

    def is_defined(self, term: Term, source: Formula | None) -> bool:
        if source is None or (condition := defined(term)) is TRUE:
            return True
        return self._require(self.read(condition), "division-by-zero", source, source.text)

    def _require(self, condition: Term, rule: FaultRule, source: Formula, subject: str) -> bool:
        facts = (*self.facts, negate(condition))
        if condition is not TRUE and self.world.possible(facts):
            shown = tuple(
                (v.name, self.read(v)) for v in variables_in(source.term) if "@" not in v.name
            )
            outcome = Outcome("lost", Moment(Config(), ()), facts)
            self.world.faults.append(Fault(rule, source.span, subject, outcome, shown))
        return self.assume(condition)

    def _keep(self, phase: Keep) -> bool:
        var, term, source = phase
        if var.name not in self.cast.slot:
            return True
        if term is not None and not self.is_defined(term, source):
            return False
        value = OPEN if term is None else self.read(term)
        if source and value is not OPEN:
            inside = within(value, var.sort.low, var.sort.high)
            if not self._require(inside, "out-of-range", source, var.name):
                return False
        self._store(var.name, value)
        return True

    def _bind(self, phase: Bind) -> bool:
        for at, var in enumerate(phase.names):
            if var is not None and var.name in self.cast.slot:
                value, condition = conformed(self.run.carried[at], var.sort, self.world)
                if condition is FALSE:
                    self._store(var.name, OPEN)
                    continue
                if not self.assume(condition):
                    return False
                self.run = self.run._replace(carried=replaced(self.run.carried, at, value))
                self._store(var.name, value)
        return True

    def _store(self, name: str, value: Term) -> None:
        variables = replaced(self.run.variables, self.cast.slot[name], value)
        self.run = self.run._replace(variables=variables)
