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
from invcheck.model.source import Formula, Span
from invcheck.model.system import System
from invcheck.search.reach import scaled
from invcheck.search.systems.bounds import may_overflow
from invcheck.search.systems.foremost import searched_foremost
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.invariants import first_breach
from invcheck.search.systems.locals import STARTING
from invcheck.search.systems.properties import Properties
from invcheck.search.systems.stepping import Incident, Stepping
from invcheck.search.systems.stories import run_to
from invcheck.search.systems.stuck import first_deadlock
from invcheck.semantics.notes import state_names
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver

MOST_STATES = 2_000_000
_FEW_STATES = 1_500
_MOST_LISTED = 16


class SystemFindings(NamedTuple):
    """`faults` may repeat a machine's own."""

    findings: list[Finding]
    faults: list[Finding]
    verdicts: list[Verdict]


def check_system(system: System, machines: Mapping[str, Machine], solver: Solver) -> SystemFindings:
    """A small system is searched in full, as that gives the shortest runs and needs no solver."""
    wiring, most = Wiring(system, machines), scaled(MOST_STATES, solver)
    graph = searched(wiring, solver, most if wiring.dynamic else _FEW_STATES, reducing=False)
    if graph.finished or graph.cut or wiring.dynamic:
        return SystemRules(graph, solver).all()
    reduced = searched_foremost(graph, solver, most)
    reduced = reduced or searched(wiring, solver, most, reducing=True)
    if reduced.finished and (doubtful := may_overflow(reduced, solver)):
        graph = Graph(Stepping(wiring, solver, set(range(len(wiring.seats))) - set(doubtful)))
    elif not reduced.cut:  # Data that keeps growing may do so only past a hidden overflow.
        return SystemRules(reduced, solver).all()
    graph.search(most)
    if graph.finished or reduced.cut or graph.overflows:
        return SystemRules(graph, solver).all()
    return SystemRules(reduced, solver, "there were too many more to rule out an overflow").all()


def searched(wiring: Wiring, solver: Solver, most: int, *, reducing: bool) -> Graph:
    hasty = range(len(wiring.seats)) if reducing and not wiring.dynamic else ()
    graph = Graph(Stepping(wiring, solver, hasty))
    graph.search(most)
    return graph


def explore_system(
    system: System,
    model: Model,
    solver: Solver,
    most: int,
    progress: Callable[[int, int], None] | None,
) -> Exploration:
    graph = Graph(Stepping(Wiring(system, model.machines), solver))
    graph.search(most, progress)
    rules = SystemRules(graph, solver)
    properties = Properties(graph, whole=not (rules.gap or rules.blur))
    found = rules.all()
    only = model._replace(scenarios={}, systems={system.name: system})
    results = Results(only, (*found.faults, *found.findings), tuple(found.verdicts))
    sizes = len(graph.states), len(graph.targets), system.queue
    return Exploration(
        system.name,
        *sizes,
        rules.gap or rules.blur,
        tuple(properties.objects()),
        properties.reversible(),
        results,
    )


class SystemRules:
    """`gap` says why the search may have missed runs, and `blur` why it may have made some up."""

    def __init__(self, graph: Graph, solver: Solver, gap: str = ""):
        self.graph = graph
        self.solver = solver
        self.seats = graph.stepping.wiring.seats
        self.system = graph.stepping.wiring.system
        self.blur = next(filter(None, (own.locals.blur for own in graph.stepping.stations)), "")
        self.gap = gap or graph.cut or _gap(graph)

    def all(self) -> SystemFindings:
        name, span = self.system.name, self.system.span
        findings, faults = list(self._of_system()), list(self._faults())
        if self.blur:
            findings, faults = [self._doubted(found) for found in (*findings, *faults)], []
        if self.gap or self.blur:
            question = f"{name} is free of deadlock, overflow and lost messages"
            findings.append(self._undecided(span, question))
        verdicts = []
        for invariant in self.system.invariants:
            verdict, found = self._judged(invariant)
            verdicts.append(verdict)
            findings += found
        own = [[found._replace(scenario=name) for found in some] for some in (findings, faults)]
        return SystemFindings(own[0], own[1], verdicts)

    def _undecided(self, span: Span, question: str) -> Finding:
        reason = self.gap or self.blur or "the solver gave out"
        extent = f"{len(self.graph.steppers):,} states were searched; {reason}"
        advice = "give the data small ranges, state `instances`, or raise --effort or --max-states"
        return undecided(span, question, extent)._replace(help=advice)

    def _doubted(self, found: Finding) -> Finding:
        return self._undecided(found.span, found.message)._replace(trace=found.trace)

    def _of_system(self) -> Iterator[Finding]:
        graph, span = self.graph, self.system.span
        if graph.states and (deadlock := first_deadlock(graph)):
            names = listed((self.seats[seat].name for seat in deadlock.seats), "and", _MOST_LISTED)
            details = tuple(
                self._waiting(seat, deadlock.state) for seat in deadlock.seats[:_MOST_LISTED]
            )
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
            return f"`{incident.name}` can be on its way to {who} when that is gone"
        if move.kind != "lost":
            return f"{who} can send `{incident.name}` to an object that is not there"
        states = listed(move.story.before or ["ended"], "and")
        return f"{who} can drop `{incident.name}` while it is {states}"

    def _waiting(self, seat: int, state: int) -> tuple[str, str]:
        own = self.graph.stepping.stations[seat].locals
        config = own.config(self.graph.stations(state)[seat].state)
        name = self.seats[seat].name
        if config is None:
            return name, "cannot start"
        events = own.stepper.expected(config)
        where = f"is {listed(state_names(own.stepper, config), 'and')}"
        return name, f"{where}, and waits for {quoted(events)}" if events else where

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
        if not (breach or self.gap or self.blur):
            states = map(self.graph.stations, range(len(self.graph.states)))
            if all(any(each.state == STARTING for each in state) for state in states):
                return verdict._replace(verdict="unreached"), []
            return verdict._replace(verdict="proved", by="run"), []
        if not breach or breach.values is None or self.blur:
            return verdict, [self._undecided(invariant.span, f"`{invariant.text}` holds")]
        rule = "division-by-zero" if breach.undefined else "state-invariant"
        message = (
            fault_message(rule, invariant.text)
            if breach.undefined
            else f"{self.system.name} can break `{invariant.text}`"
        )
        trace = run_to(self.graph, breach.state)
        found = finding(rule, invariant.span, message, counter_model=breach.values, trace=trace)
        return verdict._replace(verdict="violated"), [found]


def _gap(graph: Graph) -> str:
    for incident in graph.incidents:
        if incident.kind == "full" and not graph.stepping.wiring.assumes_room(incident.name):
            return f"`new` can make more of {incident.name} than `instances` has room for"
    waiting = len(graph.states) - len(graph.steppers)
    return f"{waiting:,} more were waiting at the limit" if waiting else ""
