"""State invariants: `state-invariant` and `unreached-invariant`, and a verdict for each."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from invcheck.checks.faults import fault_finding
from invcheck.checks.implication import Member, Obligation, assumptions
from invcheck.checks.phrases import listed, softened, undecided
from invcheck.model.findings import Finding, Step, Verdict, Zone, finding
from invcheck.model.ports import unknown_ports
from invcheck.model.scenario import Fragment, Invariant, walk
from invcheck.model.source import Span
from invcheck.search.matching.matcher import Matcher, Survey
from invcheck.search.matching.sights import Breaks, Configs, InZone, divisions
from invcheck.semantics.machine.moments import Config
from invcheck.semantics.notes import state_names
from invcheck.semantics.scenario.program import Node
from logic.fold import negate
from logic.printing import show
from logic.terms import COMPARISONS, App, Term

Judgement = tuple[Verdict, list[Finding]]


class InvariantRules:
    def __init__(self, matcher: Matcher):
        self.matcher = matcher
        self.cast = matcher.cast
        self._places: dict[Invariant, list[Node]] = {}
        for node in matcher.program.nodes:
            if isinstance(node.statement, Invariant) and not node.context.forbidding:
                self._places.setdefault(node.statement, []).append(node)
        self._sightings: dict[Node, list[InZone]] = {}
        self._obligations: dict[tuple[Term, Configs], tuple[Obligation, Zone]] = {}
        for goal in matcher.zones.goals() if self._places else ():
            if isinstance(goal, InZone):
                self._sightings.setdefault(goal.node, []).append(goal)

    def judgements(self) -> Iterator[Judgement]:
        for invariant, nodes in self._places.items():
            sightings = [*self._sightings.get(node, ()) for node in nodes]
            sightings.sort(key=self._position)
            yield self._judged(invariant, nodes, sightings)

    @cached_property
    def _runs(self) -> Survey:
        """One search serves all the invariants that their zones do not prove."""
        sightings = (each for some in self._sightings.values() for each in some)
        return self.matcher.breaks([s for s in sightings if self._zone(s).implication != "valid"])

    def _judged(
        self, invariant: Invariant, nodes: list[Node], sightings: list[InZone]
    ) -> Judgement:
        zones = tuple({each.configs: self._zone(each) for each in sightings}.values())
        formula = invariant.formula
        verdict = Verdict(
            self.cast.scenario.name,
            invariant.lifeline,
            formula.text,
            invariant.span,
            "unknown",
            None,
            zones,
        )
        doubted = [each for each in sightings if self._zone(each).implication != "valid"]
        if self.matcher.options.zones_only:
            broken = [each for each in doubted if self._zone(each).implication == "invalid"]
            found = [
                self._violation(invariant, s, self._zone(s), ())
                for s in broken
                if self.matcher.zones.reached(s)
            ]
            settled = not doubted
        else:
            found, settled = (
                self._on_runs(invariant, doubted, self._runs) if doubted else ([], True)
            )
            if not (found or settled) and len(self._places) > 1:
                # The variables that only the others read may be what makes it hard.
                found, settled = self._on_runs(invariant, doubted, self.matcher.breaks(doubted))
        if found and (ports := unknown_ports(self.cast.scenario, formula)):
            message = f"only a log can tell whether `{formula.text}` holds"
            hint = f"no machine gives the value on {listed(ports, 'and')}: see `invcheck monitor`"
            return verdict, [finding("undecided", invariant.span, message, help=hint)]
        if found:
            found.sort(key=lambda each: (each.rule != "state-invariant", each.severity))
            return verdict._replace(verdict="violated"), list(
                {f.rule: f for f in found[::-1]}.values()
            )
        if not settled or not self.matcher.zones.lists_all:
            survey = (
                self._runs
                if doubted and not self.matcher.options.zones_only
                else self.matcher.zones
            )
            return verdict, [undecided(invariant.span, f"`{formula.text}` holds", survey.extent)]
        if not zones:
            return verdict._replace(verdict="unreached"), self._unreached(invariant, nodes)
        assumed = (text for each in sightings for text in assumptions(self._members(each.configs)))
        by: Literal["run", "zone"] = "run" if doubted else "zone"
        return verdict._replace(verdict="proved", by=by, assumes=tuple(dict.fromkeys(assumed))), []

    def _on_runs(
        self, invariant: Invariant, doubted: list[InZone], runs: Survey
    ) -> tuple[list[Finding], bool]:
        """The findings that runs show, and whether the lack of others is proved."""
        found: list[Finding] = []
        settled = True
        for sighting in doubted:
            settled &= runs.reached(Breaks(*sighting)) is False
            shown = any(each.severity == "error" for each in found)
            if not shown and (witness := runs.witness(Breaks(*sighting))):
                witness = self.matcher.in_full(Breaks(*sighting), witness)
                obligation, zone = self._obligation(sighting)
                zone = obligation.broken_by(zone, witness.values)
                found.append(self._violation(invariant, sighting, zone, witness.trace))
        for division in divisions([invariant]):
            settled &= runs.reached(division) is False
            if witness := runs.witness(division):
                found.append(fault_finding(division, witness, ""))
        return found, settled

    def _violation(
        self, invariant: Invariant, sighting: InZone, zone: Zone, trace: tuple[Step, ...]
    ) -> Finding:
        zone = self._obligation(sighting)[0].with_region(zone)
        who, states = invariant.lifeline, listed(zone.states or ["ended"], "and")
        text = f"`{invariant.formula.text}`"
        if who and len(sighting.configs) == 1:
            message = f"{who} can break {text} while it is {states}"
        else:
            message = f"a run can break {text}" + (f" in {states}" if sighting.configs else "")
        found = finding(
            "state-invariant",
            invariant.span,
            message,
            label=f"in zone {states}" if sighting.configs else "",
            help=_advice(zone),
            counter_model=zone.counter_model,
            trace=trace,
            zone=zone,
        )
        members = self._members(sighting.configs)
        names = (
            (name, v.name)
            for name, machine, _ in members
            for v in machine.variables
            if not v.declared
        )
        return softened(found, {f"{lifeline}.{name}": name for lifeline, name in names})

    def _unreached(self, invariant: Invariant, nodes: list[Node]) -> list[Finding]:
        members = set(self.cast.ties.members(invariant))
        sets = self.matcher.sets
        arriving = (edge.way.target for _, edge in sets.all_edges() if edge.way.node in nodes)
        refusers = {self.cast.lifelines[who].name for _, who in sets.refusals if not sets.exact}
        for attempt in sets.unsendable.values():
            operand, who = attempt.way.operand, attempt.refuser
            if who is not None and operand not in sets.taken and operand in self._around(invariant):
                refusers.add(self.cast.lifelines[who].name)
        if members & refusers or any(spot and members & spot.muted for spot in arriving):
            return []
        message = f"no run gets to `{invariant.formula.text}`, so nothing is proved of it"
        return [finding("unreached-invariant", invariant.span, message)]

    def _around(self, invariant: Invariant) -> list[Span]:
        """The places of the operands that it stands in."""
        fragments = (each for each in walk(self.cast.scenario.body) if isinstance(each, Fragment))
        return [o.span for each in fragments for o in each.operands if invariant in walk(o.body)]

    def _position(self, sighting: InZone) -> list[list[int]]:
        return [self.cast.steppers[who].chart.positions(active) for who, active in sighting.configs]

    def _members(self, configs: Configs) -> list[Member]:
        cast = self.cast
        return [(cast.lifelines[who].name, cast.machines[who], active) for who, active in configs]

    def _zone(self, sighting: InZone) -> Zone:
        return self._obligation(sighting)[1]

    def _obligation(self, sighting: InZone) -> tuple[Obligation, Zone]:
        invariant, configs = sighting.node.statement, sighting.configs
        assert isinstance(invariant, Invariant)
        key = invariant.formula.term, configs
        if key not in self._obligations:
            obligation = Obligation(key[0], self._members(configs), self.matcher.solver)
            states = tuple(
                name if len(configs) == 1 else f"{self.cast.lifelines[who].name}.{name}"
                for who, active in configs
                for name in state_names(self.cast.steppers[who], Config(active))
            )
            self._obligations[key] = obligation, obligation.zone(states)
        return self._obligations[key]


def _advice(zone: Zone) -> str:
    region = zone.fails_when
    if not (zone.failing and isinstance(region, App) and region.op in COMPARISONS):
        return ""
    clause = zone.clauses[zone.failing - 1]
    if negate(region) is clause:
        return ""
    return f"the zone gives `{show(clause)}` only together with `{show(negate(region))}`"
