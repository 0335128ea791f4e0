"""All the rules for one scenario."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from invcheck.checks.invariants import InvariantRules
from invcheck.checks.messages import unmatched
from invcheck.checks.order import OrderRules
from invcheck.model.findings import Band, Finding, Verdict
from invcheck.model.machine import Machine
from invcheck.model.results import Exercised, Options
from invcheck.model.scenario import Message, Scenario
from invcheck.search.matching.matcher import Matcher, matched
from invcheck.search.matching.sights import InBand, banded
from invcheck.semantics.machine.moments import Config
from invcheck.semantics.notes import state_names
from invcheck.semantics.scenario.ties import Ties
from logic.solver import Solver


class ScenarioFindings(NamedTuple):
    """`faults` may repeat a machine's own. `stalls` count only if their machine has no error."""

    findings: list[Finding]
    faults: list[Finding]
    stalls: list[tuple[str, Finding]]
    verdicts: list[Verdict]
    bands: list[Band]
    exercised: Exercised


def check_scenario(
    scenario: Scenario, machines: Mapping[str, Machine], solver: Solver, options: Options
) -> ScenarioFindings:
    ties = Ties(scenario, machines)
    matchers = matched(ties, solver, options)
    guessed = {lifeline.name for lifeline in scenario.lifelines if lifeline.guessed}
    found = ScenarioFindings([], [], [], [], [], _exercised(scenario, matchers))

    def add(finding: Finding, blamed: list[str]) -> None:
        if guessed.intersection(blamed):
            rule = "guessed-binding" if finding.rule == "undecided" else finding.rule
            finding = finding._replace(rule=rule, severity="warning")
        found.findings.append(finding._replace(scenario=scenario.name))

    for matcher in matchers:
        order = OrderRules(matcher)
        for finding, blamed in order.findings():
            add(finding, blamed)
        found.faults.extend(each._replace(scenario=scenario.name) for each in order.step_faults())
        found.stalls.extend(
            (m, each._replace(scenario=scenario.name)) for m, each in order.stalls()
        )
        for verdict, findings in InvariantRules(matcher).judgements():
            found.verdicts.append(verdict)
            for finding in findings:
                add(finding, [verdict.lifeline] if verdict.lifeline else list(matcher.members))
        found.bands.extend(_bands(matcher) if options.bands else ())
    refused = {finding.span for finding in found.findings if finding.rule == "message-order"}
    for finding in unmatched(scenario, ties.machines):
        if finding.rule != "unknown-message" or finding.span not in refused:
            add(finding, [])
    return found


def _exercised(scenario: Scenario, matchers: list[Matcher]) -> Exercised:
    fired: dict[str, frozenset[int]] = {}
    checked = set()
    for matcher in matchers:
        tested = set()
        checked |= {span for span, _ in matcher.sets.refusals if span}
        for _, edge in matcher.sets.all_edges():
            message = edge.way.node and edge.way.node.statement
            if isinstance(message, Message):
                ends = {
                    message.sent_as and message.sender,
                    message.received_as and message.receiver,
                }
                movers = (stage.who for stage in edge.way.stages if stage.who is not None)
                if matched := ends & {matcher.cast.lifelines[who].name for who in movers}:
                    checked.add(message.span)
                    tested |= matched
        for lifeline, arrows in zip(matcher.cast.lifelines, matcher.sets.fired, strict=True):
            if lifeline.name in tested:
                fired[lifeline.machine] = fired.get(lifeline.machine, frozenset()) | arrows
    silent = tuple(step for matcher in matchers for step in matcher.sets.silent)
    return Exercised(scenario.name, fired, frozenset(checked), silent)


def _bands(matcher: Matcher) -> Iterator[Band]:
    cast = matcher.cast
    seen: dict[tuple[object, int], list[tuple[str, ...]]] = {}
    for goal in matcher.zones.goals():
        if isinstance(goal, InBand):
            seen.setdefault((goal.node, goal.who), []).append(goal.active)
    for node in (None, *matcher.program.nodes):
        for who in banded(cast, node):
            stepper = cast.steppers[who]
            actives = sorted(seen.get((node, who), ()), key=stepper.chart.positions)
            names = dict.fromkeys(state_names(stepper, Config(active)) for active in actives)
            after = node.statement.span if node and node.statement else None
            yield Band(cast.scenario.name, cast.lifelines[who].name, after, tuple(names))
