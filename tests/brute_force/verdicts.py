"""The answers for a whole model: its findings, and the verdict on each invariant."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from invcheck.model.scenario import Invariant, Lifecycle, Message, walk
from invcheck.model.source import Formula
from logic.fold import substitute
from logic.terms import Var
from tests.brute_force.lifelines import Leeway
from tests.brute_force.machine_rules import at, consequences, machine_findings
from tests.brute_force.matching import MOST_RUNS, Matcher, Point
from tests.brute_force.paths import Context, items
from tests.brute_force.runs import Cast
from tests.brute_force.steps import Stepper
from tests.brute_force.values import all_hold, assignments, closure

ERRORS = ("message-order", "impossible-given", "forbidden-scenario")


class Answers(NamedTuple):
    """A finding is a rule and the lines at which it may be reported: there is often just one.
    `verdicts` has a word such as `proved-by-zone` and a line for each invariant.
    A rule and line that is `tolerated` may be reported or not."""

    findings: set
    verdicts: set
    tolerated: set


def decide(model, most_runs=MOST_RUNS):
    @cache
    def stepper(machine, settings=()):
        return Stepper(model.machines[machine], settings)

    answers = Answers(set(), set(), set())
    for machine in model.machines:
        answers.findings.update(machine_findings(stepper(machine, ())))
        answers.tolerated.update(consequences(stepper(machine, ())))
    for scenario in model.scenarios.values():
        if not scenario.referenced:
            cast = Cast(scenario, lambda line: stepper(line.machine, line.settings))
            _decide_scenario(cast, answers, most_runs)
    return answers


def _decide_scenario(cast, answers, most_runs):
    statements = list(walk(cast.scenario.body))
    waits = any(isinstance(each, Lifecycle) and each.kind == "wait" for each in statements)
    leeway = Leeway(timers=not waits)
    start = Point(items(cast.scenario.body, Context(leeway)), cast.start(leeway))
    graph = Matcher(cast, most_runs).graph(start, leeway)
    facts = defaultdict(lambda: defaultdict(list))
    for point, moves in graph.items():
        for move, after in moves:
            for word, subject in move.facts:
                facts[word][subject].append(after or point)

    findings = answers.findings
    findings.update(at(rule, line) for rule in ERRORS for line in facts[rule])
    let_in = {*facts["entered"], *(operand.span.line for operand, _ in facts["dropped"])}
    findings.update(at("dead-operand", line) for line in facts["guard read"].keys() - let_in)
    findings.update(_nothing_checked(cast, statements))
    never_sent = {
        operand: chooser
        for operand, chooser in facts["dropped"]
        if operand.span.line not in facts["entered"]
    }
    findings.update(at("message-order", operand.body[0].span.line) for operand in never_sent)

    for invariant in {each for each in statements if isinstance(each, Invariant)}:
        line, points = invariant.span.line, facts["invariant"][invariant]
        read = cast.read_by(invariant.formula) | {invariant.lifeline} & set(cast.players)
        judged = [
            point
            for point in points
            if all(cast.is_live(point.runs, each) for each in read)
            and cast.can_read(point.runs, invariant.formula)
        ]
        verdict = _verdict(cast, invariant, read, _counting(graph, judged, invariant.lifeline))
        answers.verdicts.add((verdict, line))
        explained = len(judged) < len(points) or any(
            chooser in read and invariant in walk(operand.body)
            for operand, chooser in never_sent.items()
        )
        if verdict == "violated":
            findings.add(at("state-invariant", line))
        elif verdict == "unreached" and not explained:
            findings.add(at("unreached-invariant", line))


def _nothing_checked(cast, statements):
    if not cast.players:
        yield at("nothing-checked", cast.scenario.span.line)
    messages = [each for each in statements if isinstance(each, Message)]
    for lifeline in cast.scenario.lifelines:
        known = [m.sent_as for m in messages if m.sender == lifeline.name]
        known += [m.received_as for m in messages if m.receiver == lifeline.name]
        if lifeline.machine and known and not any(known):
            yield at("nothing-checked", lifeline.span.line)


def _counting(graph, points, carrier):
    """The runs at these points that the carrier's following outputs do not excuse."""
    onward = {}

    @cache
    def ending_at(point):
        moves = [move for move, _ in graph[point]]
        ended = {run for move in moves if carrier in move.stops for run in point.runs}
        return ended | {run for move in moves for run, excused in move.fallen if excused != carrier}

    def following(place):
        point, run = place
        if run in ending_at(point):
            return []
        moves = graph[point]
        onward[place] = [
            (to, each) for move, to in moves if to for each in move.onward.get(run, ())
        ]
        return onward[place]

    places = [(point, run) for point in points for run in point.runs]
    closure(places, following if carrier else lambda _: [], most=10 * MOST_RUNS)
    excused, size = set(), None
    while size != len(excused):
        size = len(excused)
        for place in reversed(onward):
            if excused.issuperset(onward[place]):
                excused.add(place)
    return {run for point, run in places if (point, run) not in excused}


def _verdict(cast, invariant, read, runs):
    if not runs:
        return "unreached"
    if not all(cast.read(run, invariant.formula) for run in runs):
        return "violated"
    zone = {tuple((name, cast.state(run, name).now.active) for name in read) for run in runs}
    by_zone = all(_implied(cast, configuration, invariant.formula) for configuration in zone)
    return "proved-by-zone" if by_zone else "proved-by-run"


def _implied(cast, configuration, formula):
    """S → I, on every value of the variables that either one reads."""
    flags, predicate = {}, []
    for lifeline, active in configuration:
        chart = cast.players[lifeline].stepper.chart
        flags |= {f"{lifeline}.@{state}": state in active for state in chart.vertex}
        for own in chart.predicates(active):
            renamed = {v: Var(f"{lifeline}.{v.name}", v.sort) for v in own.term.variables}
            predicate.append(Formula(substitute(own.term, renamed, folding=False), "", own.span))
    worlds = assignments([*predicate, formula], flags)
    return all(all_hold([formula], values) for values in worlds if all_hold(predicate, values))
