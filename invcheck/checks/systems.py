"""The rules for a system: `deadlock`, `queue-overflow`, `lost-message`, and its invariants."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from invcheck.checks.faults import fault_message
from invcheck.checks.phrases import listed, quoted, undecided
from invcheck.model.document import Model
from invcheck.model.exploration import Exploration
from invcheck.model.findings import Finding, Verdict, finding
from invcheck.model.machine import Machine
from invcheck.model.results import Results
from invcheck.model.source import Formula
from invcheck.model.system import System
from invcheck.search.reach import scaled
from invcheck.search.systems.bounds import never_overflows
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.invariants import first_breach
from invcheck.search.systems.properties import Properties
from invcheck.search.systems.stepping import Incident, Stepping
from invcheck.search.systems.stories import run_to
from invcheck.search.systems.stuck import first_deadlock
from invcheck.semantics.notes import state_names
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver

MOST_STATES = 2_000_000
_FEW_STATES = 1_500


class SystemFindings(NamedTuple):
    """`faults` may repeat a machine's own."""

    findings: list[Finding]
    faults: list[Finding]
    verdicts: list[Verdict]


def check_system(system: System, machines: Mapping[str, Machine], solver: Solver) -> SystemFindings:
    """A small system is searched in full, as that gives the shortest runs and needs no solver."""
    wiring, most = Wiring(system, machines), scaled(MOST_STATES, solver)
    graph = Graph(Stepping(wiring, solver, reducing=False))
    graph.search(min(_FEW_STATES, most))
    if not (graph.finished or graph.cut or wiring.dynamic):
        reduced = searched(wiring, solver, most, reducing=True)
        overflows = any(incident.kind == "overflow" for incident in reduced.incidents)
        if not reduced.finished or (not overflows and never_overflows(reduced, solver)):
            return SystemRules(reduced, solver).all()
    graph.search(most)
    return SystemRules(graph, solver).all()


def searched(wiring: Wiring, solver: Solver, most: int, *, reducing: bool) -> Graph:
    graph = Graph(Stepping(wiring, solver, reducing=reducing))
    graph.search(most)
    return graph


def explore_system(
    system: System,
    model: Model,
    solver: Solver,
    most: int,
    progress: Callable[[int, int], None] | None,
) -> Exploration:
    graph = Graph(Stepping(Wiring(system, model.machines), solver, reducing=False))
    graph.search(most, progress)
    rules, properties = SystemRules(graph, solver), Properties(graph)
    found = rules.all()
    only = model._replace(scenarios={}, systems={system.name: system})
    results = Results(only, (*found.faults, *found.findings), tuple(found.verdicts))
    sizes = len(graph.states), len(graph.targets), system.queue
    return Exploration(
        system.name,
        *sizes,
        rules.gap,
        tuple(properties.objects()),
        properties.reversible(),
        results,
    )


class SystemRules:
    """`gap` says why the search proves nothing, if it does not."""

    def __init__(self, graph: Graph, solver: Solver):
        self.graph = graph
        self.solver = solver
        self.seats = graph.stepping.wiring.seats
        self.system = system = graph.stepping.wiring.system
        self.blurred = any(own.locals.blurred for own in graph.stepping.stations)
        crowded = [
            i.name
            for i in graph.incidents
            if i.kind == "full" and i.name not in dict(system.instances)
        ]
        self.gap = graph.cut
        if crowded:
            self.gap = f"`new` would make more of {crowded[0]} than `instances` allows by default"
        elif not graph.finished and not graph.cut:
            self.gap = f"{len(graph.states) - len(graph.steppers):,} more were waiting at the limit"

    def all(self) -> SystemFindings:
        name, span = self.system.name, self.system.span
        findings, faults = list(self._of_system()), list(self._faults())
        if self.blurred:
            findings, faults = [self._doubted(found) for found in findings], []
        if self.gap or self.blurred:
            question = f"{name} is free of deadlock, overflow and lost messages"
            findings.append(undecided(span, question, self._extent()))
        verdicts = []
        for invariant in self.system.invariants:
            verdict, found = self._judged(invariant)
            verdicts.append(verdict)
            findings += found
        own = [[found._replace(scenario=name) for found in some] for some in (findings, faults)]
        return SystemFindings(own[0], own[1], verdicts)

    def _extent(self) -> str:
        reason = self.gap or "a message carries an unbounded value, which was left open"
        return f"{len(self.graph.steppers):,} states were searched; {reason}"

    def _doubted(self, found: Finding) -> Finding:
        return undecided(found.span, found.message, self._extent())._replace(trace=found.trace)

    def _of_system(self) -> Iterator[Finding]:
        graph, span = self.graph, self.system.span
        if graph.states and (deadlock := first_deadlock(graph)):
            names = listed((self.seats[seat].name for seat in deadlock.seats), "and")
            details = tuple(self._waiting(seat, deadlock.state) for seat in deadlock.seats[:8])
            message = f"in {self.system.name}, {names} can get stuck for ever"
            yield finding(
                "deadlock", span, message, details=details, trace=run_to(graph, deadlock.state)
            )
        firsts: dict[object, Incident] = {}
        for incident in graph.incidents:
            firsts.setdefault(
                (incident.kind, self.seats[incident.seat].machine.name, incident.name), incident
            )
        for incident in (each for each in firsts.values() if each.kind in ("lost", "overflow")):
            trace = run_to(graph, graph.incidents[incident], incident)
            who = self.seats[incident.seat].name
            if incident.kind == "overflow":
                message = (
                    f"`{incident.name}` can find the queue of {who} full, at {self.system.queue}"
                )
                advice = "have the sender wait for an answer, or raise `queue`"
                yield finding("queue-overflow", span, message, trace=trace, help=advice)
            else:
                yield finding("lost-message", span, self._loss(incident), trace=trace)

    def _loss(self, incident: Incident) -> str:
        who, move = self.seats[incident.seat].name, incident.move
        if move is None:
            return f"`{incident.name}` can be on its way to {who} when that is deleted"
        if move.kind != "lost":
            return f"{who} can send `{incident.name}` to an object that is not there"
        return f"{who} can drop `{incident.name}` while it is {listed(move.story.before or ['ended'], 'and')}"

    def _waiting(self, seat: int, state: int) -> tuple[str, str]:
        own = self.graph.stepping.stations[seat].locals
        config = own.config(self.graph.stations(state)[seat].state)
        if config is None:
            return self.seats[seat].name, "cannot start"
        events = own.stepper.expected(config)
        where = f"is {listed(state_names(own.stepper, config), 'and')}"
        return self.seats[
            seat
        ].name, f"{where}, and waits for {quoted(events)}" if events else where

    def _faults(self) -> Iterator[Finding]:
        seen = set()
        for incident, state in self.graph.incidents.items():
            if incident.kind == "fault" and incident.move and incident.move.fault:
                fault, values = incident.move.fault
                if fault not in seen:
                    seen.add(fault)
                    message, trace = (
                        fault_message(fault.rule, fault.subject),
                        run_to(self.graph, state, incident),
                    )
                    yield finding(
                        fault.rule,
                        fault.span,
                        message,
                        counter_model=dict(values) or None,
                        trace=trace,
                    )

    def _judged(self, invariant: Formula) -> tuple[Verdict, list[Finding]]:
        verdict = Verdict(self.system.name, "", invariant.text, invariant.span, "unknown")
        breach = first_breach(self.graph, invariant.term, self.solver)
        if not breach and not self.gap:
            return verdict._replace(verdict="proved", by="run"), []
        if not breach or breach.values is None or self.blurred:
            return verdict, [undecided(invariant.span, f"`{invariant.text}` holds", self._extent())]
        rule = "division-by-zero" if breach.undefined else "state-invariant"
        message = (
            fault_message(rule, invariant.text)
            if breach.undefined
            else f"{self.system.name} can break `{invariant.text}`"
        )
        trace = run_to(self.graph, breach.state)
        found = finding(rule, invariant.span, message, counter_model=breach.values, trace=trace)
        return verdict._replace(verdict="violated"), [found]
