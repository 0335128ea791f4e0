"""The rules for one machine, under any events with any arguments."""

from collections.abc import Iterator
from typing import NamedTuple

from invcheck.checks.faults import fault_finding
from invcheck.checks.guards import GuardRules
from invcheck.checks.phrases import softened, undecided
from invcheck.checks.risks import connected_vertices, has_vague_branch, may_spin, open_risks
from invcheck.model.findings import Finding, finding
from invcheck.model.machine import TOP, Machine
from invcheck.model.source import Span
from invcheck.search.machine_runs import Active, Broken, MachineRuns
from invcheck.search.reach import Reach
from invcheck.search.replay import replayed
from invcheck.semantics.machine.layout import needed_variables
from invcheck.semantics.machine.stepper import Stepper
from logic.solver import Solver
lazy from invcheck.search.endless import endless_cycles

StateKey = tuple[Span, str]
"""A state as written, which is the same in every machine that it is copied into."""


class MachineFindings(NamedTuple):
    """A state of a submachine is unreachable only if no machine has it among its `alive`."""

    findings: list[Finding]
    unreachable: list[tuple[StateKey, Finding]]
    alive: set[StateKey]


def check_machine(machine: Machine, solver: Solver) -> MachineFindings:
    rules = GuardRules(machine, solver)
    findings = list(rules.findings())
    risks = list(open_risks(rules))
    connected = connected_vertices(rules) - rules.empty
    wanted = [Active(state.id) for state in machine.states if state.id in connected]
    stepper = Stepper(machine, kept=needed_variables(machine), shows=lambda _: False)
    spinning = bool(risks) and may_spin(rules)
    reach = Reach(
        MachineRuns(stepper),
        solver,
        None if risks else wanted,
        pressing=lambda goal: isinstance(goal, Broken),
        allowance=12 * len(machine.transitions),
        linking=spinning,
    )
    if risks:
        findings += _faults(rules, reach, risks)
    if spinning:
        findings += _endless(machine, reach)
    dead = {
        s.id
        for s in machine.states
        if s.id not in connected or reach.reached(Active(s.id)) is False
    }
    if reach.frontier.finished and not any(map(reach.reached, wanted)):
        dead = set()  # The start is at fault, and that is reported.
    unreachable = [
        (
            (s.span, s.name),
            finding("unreachable-state", s.span, f"{machine.name} can never be in {s.name}"),
        )
        for s in machine.states
        if s.id in dead and s.parent not in dead and s.id not in rules.empty
    ]
    alive = {(state.span, state.name) for state in machine.states if state.id not in dead}
    return MachineFindings(findings, unreachable, alive)


def _faults(rules: GuardRules, reach: Reach, risks: list[tuple[str, Span]]) -> Iterator[Finding]:
    machine = rules.machine
    vague = {
        v.span for v in machine.vertices if v.kind != "state" and has_vague_branch(rules, v.id)
    }
    into_empty = {t.span for t in machine.transitions if not rules.empty.isdisjoint(t.targets)}
    undeclared = {
        variable.name: variable.name for variable in machine.variables if not variable.declared
    }
    unsettled = reach.unsettled()
    for goal in (*reach.found(), *(unsettled or ())):
        if not isinstance(goal, Broken) or TOP in rules.empty:
            continue
        if goal.span in {"choice-gap": vague, "state-predicate": into_empty}.get(goal.rule, ()):
            continue
        yield softened(fault_finding(goal, reach.witness(goal), reach.extent), undeclared)
    if unsettled is None:
        for rule, span in dict(reversed(risks)).items():
            if rule != "endless-completion":
                yield undecided(span, f"{machine.name} is free of `{rule}`", reach.extent)


def _endless(machine: Machine, reach: Reach) -> Iterator[Finding]:
    for arrows, path in endless_cycles(reach):
        taken = [machine.transitions[at] for at in arrows]
        own = [t for t in taken if t.source == TOP or machine.vertex[t.source].kind == "state"]
        span = next((arrow.span for arrow in own), machine.span)
        witness = path and replayed(reach.space, path, reach.solver)
        if not witness:
            yield undecided(span, f"{machine.name} always comes to rest", reach.extent)
            continue
        yield finding(
            "endless-completion",
            span,
            f"{machine.name} can go round here for ever, and never take another event",
            trace=witness.trace,
            help="give one transition of the cycle a trigger, or a guard that comes to fail",
        )
