"""Workflow commands, which GitHub Actions shows as annotations on a pull request's lines."""

from invcheck.model.findings import Finding
from invcheck.model.results import Results
from invcheck.report.characters import printable
from invcheck.report.plain import in_full

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Results) -> str:
    return "".join(map(_command, results.findings))


def _command(found: Finding) -> str:
    span = found.span
    properties = {"title": found.rule, "file": span.file, "line": span.line, "col": span.column}
    if span.length:
        properties["endColumn"] = span.column + span.length - 1
    listed = (f"{k}={printable(str(v)).translate(_IN_PROPERTY)}" for k, v in properties.items())
    # The log shows the message alone, so it names the place too.
    message = printable(f"{span}: {in_full(found)}").translate(_IN_MESSAGE)
    return f"::{_COMMANDS[found.severity]} {','.join(listed)}::{message}\n"
