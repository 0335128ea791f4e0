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
from invcheck.search.machine_runs import Broken
from invcheck.search.space import Goal
from invcheck.search.systems.goals import Breached, Mishap, Stuck
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.invariants import is_ever_judged
from invcheck.search.systems.properties import Properties
from invcheck.search.systems.sightings import Sighting, sightings
from invcheck.search.systems.stepping import Stepping
from invcheck.search.systems.survey import Survey, survey_of, surveyed, with_proofs
from invcheck.semantics.machine.moments import Config
from invcheck.semantics.notes import state_names
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver

_MOST_LISTED = 16
_MISHAPS = {
    "overflow": (
        "`{name}` can find the queue of {who} full, at {room}",
        "have the sender wait for an answer, or raise `queue`",
    ),
    "dropped": ("{who} can drop `{name}` while it is {states}", ""),
    "gone": ("`{name}` can be on its way to {who} when that is gone", ""),
    "unsent": ("{who} can send `{name}` to an object that is not there", ""),
}


class SystemFindings(NamedTuple):
    """`faults` may repeat a machine's own."""

    findings: list[Finding]
    faults: list[Finding]
    verdicts: list[Verdict]


def check_system(system: System, machines: Mapping[str, Machine], solver: Solver) -> SystemFindings:
    return SystemRules(surveyed(Wiring(system, machines), solver), solver).all()


def explore_system(
    system: System,
    model: Model,
    solver: Solver,
    most: int,
    progress: Callable[[int, int], None] | None,
) -> Exploration:
    graph = Graph(Stepping.of(Wiring(system, model.machines), solver))
    graph.search(most, progress)
    rules = SystemRules(with_proofs(survey_of(graph), solver), solver)
    properties = Properties(graph, whole=not rules.doubt)
    found = rules.all()
    if rules.doubt and not any(each.rule == "undecided" for each in found.findings):
        question = f"{system.name} has longer queues or more live transitions than were seen"
        found.findings.append(rules.undecided(system.span, question))
    only = model._replace(scenarios={}, systems={system.name: system})
    results = Results(only, (*found.faults, *found.findings), tuple(found.verdicts))
    sizes = len(graph.states), len(graph.targets), system.queue
    return Exploration(
        system.name,
        *sizes,
        rules.doubt,
        tuple(properties.objects()),
        properties.reversible(),
        results,
    )


class SystemRules:
    """`doubt` says why the listing of states is not the whole truth, if it is not."""

    def __init__(self, survey: Survey, solver: Solver):
        self.graph, self.argued = survey.graph, survey.argued
        self.seats = self.graph.stepping.wiring.seats
        self.system = self.graph.stepping.wiring.system
        self.doubt = survey.gap or self.graph.blur
        self.seen = sightings(survey, solver)

    def all(self) -> SystemFindings:
        name = self.system.name
        deadlocks, steps = list(self._deadlock()), list(self._faults())
        faults = [found for found in steps if found.rule != "undecided"]
        findings = [*deadlocks, *self._mishaps(), *self._strays()]
        findings += [found for found in steps if found not in faults]
        if doubts := self._doubts(deadlocked=bool(deadlocks)):
            question = f"{name} is free of {listed(doubts, 'and')}"
            findings.append(self.undecided(self.system.span, question))
        verdicts = []
        for at, invariant in enumerate(self.system.invariants):
            verdict, said = self._judged(at, invariant)
            verdicts.append(verdict)
            findings += said
        own = [[found._replace(scenario=name) for found in some] for some in (findings, faults)]
        return SystemFindings(own[0], own[1], verdicts)

    def _is_open(self, matches: Callable[[Goal], bool]) -> bool:
        """Whether such a goal has been neither seen nor ruled out."""
        if not self.doubt or not self.argued:
            return bool(self.doubt)
        return any(matches(goal) and goal not in self.seen for goal in self.argued.open)

    def _doubts(self, *, deadlocked: bool) -> list[str]:
        settled = deadlocked or (self.argued and self.argued.never_stuck)
        doubts = {
            "deadlock": self.doubt and not settled,
            "overflow": self._is_open(lambda goal: _rule_of(goal) == "queue-overflow"),
            "lost messages": self._is_open(lambda goal: _rule_of(goal) == "lost-message"),
            "faulty steps": self.argued and self._is_open(lambda goal: isinstance(goal, Broken)),
        }
        return [name for name, doubted in doubts.items() if doubted]

    def undecided(self, span: Span, question: str) -> Finding:
        reason = self.doubt or "the solver gave out"
        extent = f"{len(self.graph.steppers):,} states were searched; {reason}"
        advice = "give the data small ranges, state `instances`, or raise --effort or --max-states"
        return undecided(span, question, extent)._replace(help=advice)

    def _as_seen(self, found: Finding, sighting: Sighting) -> Finding:
        if not sighting.sure:
            return self.undecided(found.span, found.message)._replace(trace=sighting.run())
        return found._replace(trace=sighting.run(), counter_model=sighting.values or None)

    def _deadlock(self) -> Iterator[Finding]:
        for stuck in [goal for goal in self.seen if isinstance(goal, Stuck)][:1]:
            names = listed((self.seats[seat].name for seat in stuck.seats), "and", _MOST_LISTED)
            details = tuple(
                map(self._waiting, stuck.seats[:_MOST_LISTED], stuck.configs, strict=False)
            )
            message = f"in {self.system.name}, {names} can get stuck for ever"
            found = finding("deadlock", self.system.span, message, details=details)
            yield self._as_seen(found, self.seen[stuck])

    def _mishaps(self) -> Iterator[Finding]:
        """One for each rule, machine and message."""
        firsts: dict[object, Mishap] = {}
        mishaps = (goal for goal in self.seen if isinstance(goal, Mishap))
        for goal in sorted(mishaps, key=lambda goal: not self.seen[goal].sure):
            firsts.setdefault((_rule_of(goal), self.seats[goal.seat].machine.name, goal.name), goal)
        for mishap in firsts.values():
            wording, advice = _MISHAPS[mishap.kind]
            message = wording.format(
                name=mishap.name,
                who=self.seats[mishap.seat].name,
                states=listed(self.seen[mishap].states or ["ended"], "and"),
                room=self.system.queue,
            )
            found = finding(_rule_of(mishap), self.system.span, message, help=advice)
            yield self._as_seen(found, self.seen[mishap])

    def _strays(self) -> Iterator[Finding]:
        for send, taker in self.graph.stepping.wiring.strays():
            message = (
                f"`{send.target}` is no object of {self.system.name}, "
                f"so {taker.name} never gets `{send.name}`"
            )
            advice = f"send it to `{taker.name}`, or give the object that name"
            yield finding("misspelt-message", send.span, message, help=advice)

    def _waiting(self, seat: int, config: Config | None) -> tuple[str, str]:
        own = self.graph.stepping.stations[seat].locals
        name = self.seats[seat].name
        if config is None:
            return name, "cannot start"
        events = own.stepper.expected(config)
        where = f"is {listed(state_names(own.stepper, config), 'and')}"
        return name, f"{where}, and waits for {quoted(events)}" if events else where

    def _faults(self) -> Iterator[Finding]:
        for goal, sighting in self.seen.items():
            if isinstance(goal, Broken):
                found = finding(goal.rule, goal.span, fault_message(goal.rule, goal.subject))
                yield self._as_seen(found, sighting)

    def _judged(self, at: int, invariant: Formula) -> tuple[Verdict, list[Finding]]:
        name, text, span = self.system.name, invariant.text, invariant.span
        verdict = Verdict(name, "", text, span, "unknown")
        goals = [Breached(at, undefined) for undefined in (False, True)]
        seen = [goal for goal in goals if goal in self.seen]
        for goal in (goal for goal in seen if self.seen[goal].sure):
            rule = "division-by-zero" if goal.undefined else "state-invariant"
            message = fault_message(rule, text) if goal.undefined else f"{name} can break `{text}`"
            found = self._as_seen(finding(rule, span, message), self.seen[goal])
            return verdict._replace(verdict="violated"), [found]
        if seen or self._is_open(goals.__contains__):
            return verdict, [self.undecided(span, f"`{text}` holds")]
        if not (self.doubt or is_ever_judged(self.graph, invariant.term)):
            return verdict._replace(verdict="unreached"), []
        return verdict._replace(verdict="proved", by="run"), []


def _rule_of(goal: Goal) -> str:
    if not isinstance(goal, Mishap):
        return ""
    return "queue-overflow" if goal.kind == "overflow" else "lost-message"
