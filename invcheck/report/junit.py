"""JUnit XML: a suite for each file, and a case for each finding and for each thing that passed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from invcheck.model.findings import Finding
from invcheck.model.results import Results
from invcheck.model.source import Span
from invcheck.report.characters import printable
from invcheck.report.plain import in_full

_Outcome = Literal["failure", "error", "skipped", "passed"]
_UNCHECKED = ("undecided", "nothing-checked", "unreached-invariant")
_COUNTED: dict[str, _Outcome] = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    span: Span
    name: str
    outcome: _Outcome
    rule: str = ""
    message: str = ""
    text: str = ""


def render(results: Results) -> str:
    cases = sorted(_cases(results), key=lambda case: case.span[:3])
    by_file = defaultdict(list)
    for case in cases:
        by_file[case.span.file].append(case)
    root = Element("testsuites", _counts("invcheck", cases))
    for file, own in by_file.items():
        suite = SubElement(root, "testsuite", _counts(file, own))
        # Readers keep only one of the cases that have the same name.
        names: Counter[str] = Counter()
        for case in own:
            names[case.name] += 1
            suffix = f" ({names[case.name]})" if names[case.name] > 1 else ""
            suite.append(_element(case._replace(name=case.name + suffix)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _cases(results: Results) -> Iterator[_Case]:
    model = results.model
    open_files, open_scenarios = set(), set()
    for found in results.findings:
        outcome = _outcome(found, strict=results.strict)
        name = f"{found.rule}: {found.message}"
        yield _Case(
            found.span, name, outcome, found.rule, found.message, f"{found.span}: {in_full(found)}"
        )
        if outcome != "passed":
            open_scenarios.add(found.scenario)
            open_files.add("" if found.scenario else found.span.file)
    reported = {(found.scenario, found.span) for found in results.findings}
    for each in results.invariants:
        name = f"{each.scenario}: invariant {each.formula}"
        if each.verdict == "proved":
            yield _Case(each.span, name, "passed")
        elif (each.scenario, each.span) not in reported:
            yield _Case(each.span, name, "skipped", message=each.verdict)
    for name, machine in model.machines.items():
        if machine.span.file not in open_files:
            yield _Case(machine.span, f"machine {name}", "passed")
    for name, scenario in model.scenarios.items():
        if name not in open_scenarios and not scenario.referenced:
            bound = any(lifeline.machine for lifeline in scenario.lifelines)
            yield _Case(scenario.span, f"scenario {name}", "passed" if bound else "skipped")
    for name, system in model.systems.items():
        if name not in open_scenarios:
            yield _Case(system.span, f"system {name}", "passed")


def _outcome(found: Finding, *, strict: bool) -> _Outcome:
    if found.severity == "error":
        return "error" if found.rule == "input" else "failure"
    if found.severity == "warning" and strict:
        return "failure"
    return "skipped" if found.rule in _UNCHECKED else "passed"


def _counts(name: str, cases: list[_Case]) -> dict[str, str]:
    outcomes = Counter(case.outcome for case in cases)
    counts = {key: str(outcomes[outcome]) for key, outcome in _COUNTED.items()}
    return {"name": printable(name), "tests": str(len(cases)), **counts}


def _element(case: _Case) -> Element:
    file, line = printable(case.span.file), str(case.span.line)
    element = Element("testcase", name=printable(case.name), classname=file, file=file, line=line)
    if case.outcome != "passed":
        result = SubElement(element, case.outcome, message=printable(case.message))
        result.text = printable(case.text)
        if case.outcome != "skipped":
            result.set("type", case.rule)
    elif case.text:
        SubElement(element, "system-out").text = printable(case.text)
    return element
