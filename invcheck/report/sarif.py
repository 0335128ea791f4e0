"""SARIF 2.1.0, for code scanning services and editors. A finding's run is its code flow."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from invcheck.model.findings import Finding
from invcheck.model.results import Results
from invcheck.model.source import Span
from invcheck.report.plain import in_full
from invcheck.report.rules import Rule, explanation, rules, section
from invcheck.report.wording import step_line
from invcheck.version import __version__

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

_Object = dict[str, Any]


def render(results: Results) -> str:
    places = {name: at for at, name in enumerate(rules())}
    driver = {
        "name": "invcheck",
        "version": __version__,
        "rules": list(map(_rule, rules().values())),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": results.status != 2, "exitCode": results.status}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, places[found.rule]) for found in results.findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(rule: Rule) -> _Object:
    return {
        "id": rule.name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(f"{rule.summary} {rule.meaning}"),
        "help": {"text": explanation(rule), "markdown": section(rule)},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(found: Finding, rule_index: int) -> _Object:
    result = {
        "ruleId": found.rule,
        "ruleIndex": rule_index,
        "level": found.severity,
        "message": _message(in_full(found)),
        "locations": [_location(found.span)],
    }
    if found.trace:
        steps = [
            {
                "location": _location(step.span or found.span)
                | {"message": _message(step_line(step))}
            }
            for step in found.trace
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _location(span: Span) -> _Object:
    region = {"startLine": span.line, "startColumn": span.column}
    if span.length:
        region["endColumn"] = span.column + span.length
    physical = {"artifactLocation": {"uri": _uri(span.file)}, "region": region}
    logical = {"logicalLocations": [{"fullyQualifiedName": span.element}]} if span.element else {}
    return {"physicalLocation": physical, **logical}


@lru_cache(maxsize=256)
def _uri(file: str) -> str:
    return Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))


def _message(text: str) -> _Object:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
