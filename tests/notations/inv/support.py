"""Loads `.inv` text, and finds the place that a test marks in it with «»."""

from textwrap import dedent

from invcheck.model.document import Document
from invcheck.model.findings import bad_input
from invcheck.model.resolve import resolve
from invcheck.model.source import InputError
from invcheck.notations.inv.reader import read


def document(text, file="m.inv"):
    filled = Document(file, dedent(text).strip("\n"))
    try:
        read(filled)
    except InputError as error:
        filled.findings.append(bad_input(error))
    return filled


def model(text):
    resolved = resolve([document(text)])
    assert resolved.findings == ()
    return resolved


def machine(body, before=""):
    return model(f"{before}\nmachine M {{\n{body}\n}}").machines["M"]


def assert_refused(marked, message, hint=""):
    """The text has one error, which says this and underlines what stands between « and »."""
    marked = dedent(marked).strip("\n")
    (found,) = resolve([document(marked.replace("«", "").replace("»", ""))]).findings
    lines = found.span.line, found.span.column, found.span.length
    before, _, rest = marked.partition("«")
    place = before.count("\n") + 1, len(before) - before.rfind("\n"), rest.index("»")
    assert (found.rule, found.severity, lines) == ("input", "error", place), found
    assert message in found.message
    assert hint in found.help
