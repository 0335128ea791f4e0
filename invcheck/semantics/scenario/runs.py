"""One run of a group of lifelines, and the machines that play them."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from invcheck.model.actions import Call, Send, formulas_of
from invcheck.model.machine import Machine, state_flagged
from invcheck.model.names import loose
from invcheck.model.scenario import (
    Given,
    Invariant,
    Let,
    Lifecycle,
    Lifeline,
    Message,
    Mode,
    owner_of,
    walk,
)
from invcheck.model.source import AnyValue, Formula, Setting, Span
from invcheck.semantics.machine.layout import is_constrained, needed_variables
from invcheck.semantics.machine.moments import (
    OPEN,
    Moment,
    Occurrence,
    Output,
    Rewrite,
    StepMemory,
    World,
)
from invcheck.semantics.machine.stepper import Stepper
from invcheck.semantics.scenario.program import Program
from logic.definedness import defined
from logic.fold import substitute
from logic.terms import FALSE, TRUE, Const, Term, Var


class Waiting(NamedTuple):
    """A message that has arrived and is not yet taken."""

    span: Span
    sender: str
    event: Occurrence


class Part(NamedTuple):
    """One lifeline in a run.

    `owed` are the outputs that the scenario has yet to show, and `told` the lifelines that got one
    from the present step. The `stance` is `due` before an urgent step that will owe something,
    `seeking` after an optional step taken to match a message, `roaming` before a `given`, and
    `ahead` where `told` is still that of an earlier step, whose outputs may go unshown.
    """

    moment: Moment
    owed: tuple[Output, ...] = ()
    told: tuple[str, ...] = ()
    waiting: tuple[Waiting, ...] = ()
    stance: Literal["", "due", "seeking", "roaming", "ahead"] = ""


class Run(NamedTuple):
    """A lifeline that is not alive, or has refused, has no part. `carried` are the arguments of
    the message under way."""

    parts: tuple[Part | None, ...]
    variables: tuple[Term, ...] = ()
    carried: tuple[Term, ...] = ()

    def with_part(self, at: int, part: Part | None) -> Run:
        parts = (part,) if len(self.parts) == 1 else (*self.parts[:at], part, *self.parts[at + 1 :])
        return Run(parts, self.variables, self.carried)


class Cast:
    """The lifelines of a program, with the variables that its order and `asked` formulas need."""

    def __init__(
        self, program: Program, asked: Iterable[Formula] = (), *, everything: bool = False
    ):
        self.program = program
        self.ties = ties = program.ties
        self.scenario = scenario = ties.scenario
        self.lifelines = [s for s in scenario.lifelines if s.machine and s.name in program.members]
        self.index = {lifeline.name: at for at, lifeline in enumerate(self.lifelines)}
        self.machines = [ties.machines[lifeline.name] for lifeline in self.lifelines]
        self.statements = [node.statement for node in program.nodes if node.kind == "do"]
        self.memory: StepMemory = {}
        self.needed = self._needed(asked)
        own = [Var(name, sort) for name, sort in scenario.variables if name in self.needed[""]]
        self.variables = [*program.counters, *own]
        self.slot = {var.name: at for at, var in enumerate(self.variables)}
        self.steppers = [
            Stepper(
                machine,
                line.name,
                line.settings,
                kept=None if everything else self.needed[line.name],
                shows=_Owing(self, line, machine).shows,
            )
            for line, machine in zip(self.lifelines, self.machines, strict=True)
        ]

    @cached_property
    def has_wait(self) -> bool:
        return any(isinstance(s, Lifecycle) and s.kind == "wait" for s in walk(self.scenario.body))

    @cached_property
    def outputs_drawn(self) -> Counter[int]:
        sent = (each for each in self.statements if isinstance(each, Message) and each.sent_as)
        return Counter(self.index[each.sender] for each in sent if each.sender in self.index)

    def mode(self, lifeline: Lifeline) -> Mode:
        return lifeline.mode or self.scenario.mode

    def blank(self) -> Run:
        return Run((None,) * len(self.lifelines), (OPEN,) * len(self.variables))

    def addresses(self, target: str, lifeline: str) -> bool:
        """Whether a send's target means this lifeline, by its name or its machine's."""
        return loose(target) in self._addresses.get(lifeline, ())

    @cached_property
    def _addresses(self) -> dict[str, set[str]]:
        """A name that is a lifeline's own never means another by its machine."""
        lifelines = self.scenario.lifelines
        own = {line.name: {loose(line.name), loose(line.label)} for line in lifelines}
        taken = set().union(*own.values())
        return {s.name: own[s.name] | {loose(s.machine.split(" (")[0])} - taken for s in lifelines}

    def rewritten(self, run: Run, rewrite: Rewrite) -> Run:
        variables = tuple(
            [rewrite(t, v.sort) for t, v in zip(run.variables, self.variables, strict=True)]
        )
        parts = tuple(
            part
            and Part(
                part.moment.rewritten(rewrite, stepper.layout.sorts),
                tuple([output.rewritten(rewrite) for output in part.owed]),
                part.told,
                tuple([w._replace(event=w.event.rewritten(rewrite)) for w in part.waiting]),
                part.stance,
            )
            for part, stepper in zip(run.parts, self.steppers, strict=True)
        )
        return Run(parts, variables, tuple([rewrite(term, None) for term in run.carried]))

    def read(self, run: Run, term: Term, world: World) -> tuple[Run, Term]:
        """The term's value, and the run with symbols for the open values that were read."""
        values: dict[Var, Term] = {}
        for var in term.variables:
            run, values[var] = self._value(run, var, world)
        return run, substitute(term, values)

    def _value(self, run: Run, var: Var, world: World) -> tuple[Run, Term]:
        owner, name = owner_of(var.name, self.index)
        if not owner:
            slot = self.slot[name]
            value = world.fresh(var.sort) if run.variables[slot] is OPEN else run.variables[slot]
            return run._replace(variables=replaced(run.variables, slot, value)), value
        at = self.index[owner]
        part = run.parts[at]
        if (state := state_flagged(Var(name))) is not None:
            return run, TRUE if part and state in part.moment.config.active else FALSE
        if part is None:
            return run, world.fresh(var.sort)
        slot = self.steppers[at].layout.slot[name]
        value = part.moment.values[slot]
        if value is OPEN:
            value = world.fresh(var.sort)
            moment = part.moment._replace(values=replaced(part.moment.values, slot, value))
            run = run.with_part(at, part._replace(moment=moment))
        return run, value

    def _needed(self, asked: Iterable[Formula]) -> dict[str, frozenset[str]]:
        """For each lifeline, and under the empty name for the scenario, the variables to follow.

        Following more of them must never end a run, so all that can end one are always followed.
        """
        wanted: dict[str, set[str]] = {name: set() for name in ("", *self.index)}

        def need(formula: Formula) -> None:
            for var in formula.term.variables:
                owner, name = owner_of(var.name, self.index)
                wanted[owner].add(name)

        for line in self.lifelines:
            wanted[line.name].update(s.name for s in line.settings if self._may_fail(s, line))
        for formula in (*asked, *self._deciding()):
            need(formula)
        for let in reversed([s for s in self.statements if isinstance(s, Let) and s.value]):
            assert let.value
            if is_constrained(let.sort) or defined(let.value.term) is not TRUE:
                wanted[""].add(let.name)
            if let.name in wanted[""]:
                need(let.value)
        for message in (s for s in self.statements if isinstance(s, Message)):
            for end, name in self._outputs_compared(message):
                outputs = self.ties.outputs_named(end, name)
                read = (f.term for output in outputs for f in formulas_of(output))
                wanted[end].update(var.name for term in read for var in term.variables)
        machines = zip(self.index, self.machines, strict=True)
        needed = {name: needed_variables(machine, wanted[name]) for name, machine in machines}
        return {"": frozenset(wanted[""]), **needed}

    def _may_fail(self, setting: Setting, lifeline: Lifeline) -> bool:
        variables = self.ties.machines[lifeline.name].variables
        ranged = any(v.name == setting.name and is_constrained(v.sort) for v in variables)
        return ranged or setting.value.term.divides

    def _deciding(self) -> Iterable[Formula]:
        """The formulas that narrow the runs."""
        for node in self.program.nodes:
            statement = node.statement
            if node.kind in ("choose", "loop"):
                guards = (o.guard for o in node.fragment.operands if isinstance(o.guard, Formula))
                yield from filter(self.program.can_read, guards)
            elif isinstance(statement, Message) and self.uses_arguments(statement):
                yield from (arg for arg in statement.args if isinstance(arg, Formula))
            elif isinstance(statement, Given) or (
                isinstance(statement, Invariant) and node.context.forbidding
            ):
                yield statement.formula

    def uses_arguments(self, message: Message) -> bool:
        ends = ((message.sender, message.sent_as), (message.receiver, message.received_as))
        return bool(message.args) and any(name and end in self.index for end, name in ends)

    def _outputs_compared(self, message: Message) -> list[tuple[str, str]]:
        given = any(not isinstance(arg, AnyValue) or arg.name for arg in message.args)
        if not given and not self.ties.flows(message):
            return []
        ends = ((message.sender, message.sent_as), (message.receiver, message.received_as))
        return [(end, name) for end, name in ends if name and end in self.index]


class _Owing:
    """Which of a lifeline's outputs the scenario has to show, or in `free` mode may show."""

    def __init__(self, cast: Cast, lifeline: Lifeline, machine: Machine):
        self._cast = cast
        self._mode = cast.mode(lifeline)
        self._types = {variable.name: variable.sort.name for variable in machine.variables}
        self._settings = {name: value.term for name, value in lifeline.settings}
        self._answers: dict[tuple[str, str], bool] = {}
        self._shown: Collection[str] = {
            name
            for s in cast.statements
            if isinstance(s, Message)
            for name in (
                s.sent_as if s.sender == lifeline.name else "",
                s.received_as
                if s.receiver == lifeline.name and cast.ties.is_method_call(s)
                else "",
            )
        }

    def shows(self, action: Send | Call | None) -> bool:
        if action is None or action.name in self._shown:
            return action is not None
        if not isinstance(action, Send) or self._mode == "free":
            return False
        key = action.name, action.target
        if key not in self._answers:
            self._answers[key] = self._mode == "complete" or self._is_drawn(action.target)
        return self._answers[key]

    def _is_drawn(self, target: str) -> bool:
        if target in ("self", "sender"):
            return True
        if isinstance(setting := self._settings.get(target), Const):
            target = str(setting.value)
        else:
            target = self._types.get(target) or target
        lifelines = self._cast.scenario.lifelines
        return bool(target) and any(self._cast.addresses(target, s.name) for s in lifelines)


def replaced(terms: tuple[Term, ...], at: int, term: Term) -> tuple[Term, ...]:
    return (*terms[:at], term, *terms[at + 1 :])
