"""Every rule on a whole model. Each machine, scenario and system is a task of its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from invcheck.checks.machines import MachineFindings, check_machine
from invcheck.checks.scenarios import ScenarioFindings, check_scenario
from invcheck.model.document import Model
from invcheck.model.findings import Finding, Verdict
from invcheck.model.machine import Machine
from invcheck.model.results import Options, Results
from invcheck.model.scenario import Scenario
from invcheck.model.system import System
from logic.limits import MOST_DEPTH, make_room
from logic.solver import Solver
lazy from invcheck.checks.systems import check_system


class Task(NamedTuple):
    """All that one check needs, so that it can be sent to another process."""

    subject: Machine | Scenario | System
    machines: Mapping[str, Machine]
    options: Options

    def run(self) -> Any:
        subject, solver = self.subject, Solver(self.options.effort)
        make_room(MOST_DEPTH)
        if isinstance(subject, Machine):
            return check_machine(subject, solver)
        if isinstance(subject, Scenario):
            return check_scenario(subject, self.machines, solver, self.options)
        return check_system(subject, self.machines, solver)


Runner = Callable[[Sequence[Task]], Iterable[Any]]
"""Runs tasks, and gives their results in the same order."""


def check_model(model: Model, options: Options, run: Runner) -> Results:
    tasks = [Task(machine, {}, options) for machine in model.machines.values()]
    for scenario in (each for each in model.scenarios.values() if not each.referenced):
        used = {
            line.machine: model.machines[line.machine]
            for line in scenario.lifelines
            if line.machine
        }
        tasks.append(Task(scenario, used, options))
    tasks += [Task(system, model.machines, options) for system in model.systems.values()]
    outcomes = list(run(tasks))
    of_machines: dict[str, MachineFindings] = dict(zip(model.machines, outcomes, strict=False))
    of_scenarios = [each for each in outcomes if isinstance(each, ScenarioFindings)]
    findings = _of_machines(list(of_machines.values()))
    verdicts: list[Verdict] = []
    for outcome in outcomes[len(of_machines) :]:
        reported = {(found.rule, found.span) for found in findings} if outcome.faults else ()
        findings += [found for found in outcome.faults if (found.rule, found.span) not in reported]
        findings += outcome.findings
        verdicts += outcome.verdicts
    for outcome in of_scenarios:
        for machine, stall in outcome.stalls:
            known = (*of_machines[machine].findings, *outcome.faults)
            findings += [] if any(found.severity == "error" for found in known) else [stall]
    distinct: dict[object, Finding] = {}
    for found in (*model.findings, *findings):
        distinct.setdefault((found.rule, found.span, found.message), found)
    return Results(
        model,
        tuple(sorted(distinct.values(), key=lambda found: found.span[:3])),
        tuple(sorted(verdicts, key=lambda verdict: verdict.span[:3])),
        tuple(band for outcome in of_scenarios for band in outcome.bands),
        tuple(outcome.exercised for outcome in of_scenarios),
    )


def _of_machines(outcomes: list[MachineFindings]) -> list[Finding]:
    """What is found in a submachine is found again wherever it is used. Keep the first."""
    alive = set().union(*(outcome.alive for outcome in outcomes))
    findings: list[Finding] = []
    earlier: set[object] = set()
    for outcome in outcomes:
        own = [
            *outcome.findings,
            *(found for state, found in outcome.unreachable if state not in alive),
        ]
        findings += [found for found in own if (found.rule, found.span) not in earlier]
        earlier.update((found.rule, found.span) for found in own)
    return findings
