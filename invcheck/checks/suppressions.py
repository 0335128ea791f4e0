"""Suppression comments: `invcheck: ignore[RULE, ...] REASON`, after any notation's comment mark.

One that follows a statement covers its own line. One that stands alone covers the next statement.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from invcheck.model.findings import SEVERITIES, Finding, finding
from invcheck.model.source import Span
from logic.errors import did_you_mean

# Quoted text is matched only to be passed over.
_DIRECTIVE = re.compile(
    r""""[^"]*"|`[^`]*`|(?:^[\s>]*'|//|/\*|%%|/')\s*(?P<directive>invcheck\s*:\s*ignore\b)""",
    re.IGNORECASE,
)
_ARGUMENTS = re.compile(r"\s*\[(?P<rules>[^\]]*)\](?P<reason>.*?)(?:\*/|'/|$)")
# A comment that starts with `@` is a declaration, which can have findings of its own.
_NO_STATEMENT = re.compile(r"[\s>]*(?:$|(?://|%%|')(?!\s*@))")
_FENCE = re.compile(r"(?:[\s>]|[-*+] |\d+[.)] )*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")
_DIAGRAM = re.compile(r"mermaid|mmd|uml", re.IGNORECASE)
_FORM = "write `invcheck: ignore[RULE] REASON`"


class _Suppression(NamedTuple):
    span: Span
    line: int
    rules: tuple[str, ...]
    has_reason: bool


def is_bad_input(found: Finding) -> bool:
    return found.rule == "input" and found.severity == "error"


def unsuppressed(findings: Iterable[Finding], sources: Mapping[str, str]) -> list[Finding]:
    """The findings that no comment covers, and one for each comment that covers nothing."""
    findings = list(findings)
    comments = [*_suppressions(file, text) for file, text in sources.items()]
    covered = {(c.span.file, c.line, rule) for c in comments if c.has_reason for rule in c.rules}
    kept = [found for found in findings if _key(found) not in covered or is_bad_input(found)]
    found_at = set(map(_key, findings))
    # What was left out of the model, or left open, might have needed the comment.
    all_read = not any(map(is_bad_input, findings))
    for comment in comments:
        place = comment.span.file, comment.line
        if fault := _fault(comment):
            message, hint = fault
            kept.append(finding("unused-suppression", comment.span, message, help=hint))
        elif all_read and (*place, "undecided") not in found_at:
            kept += [_unused(comment, r) for r in comment.rules if (*place, r) not in found_at]
    return kept


def _key(found: Finding) -> tuple[str, int, str]:
    return found.span.file, found.span.line, found.rule


def _fault(comment: _Suppression) -> tuple[str, str] | None:
    if not comment.rules:
        return "this comment names no rule, so it suppresses nothing", _FORM
    if not comment.has_reason:
        return "this comment gives no reason, so it suppresses nothing", _FORM
    for rule in comment.rules:
        if rule not in SEVERITIES:
            return f"no rule is named `{rule}`", did_you_mean(rule, SEVERITIES)
    return None


def _unused(comment: _Suppression, rule: str) -> Finding:
    message = f"line {comment.line} has no `{rule}` finding to suppress"
    hint = "remove the comment" if len(comment.rules) == 1 else f"remove `{rule}` from the comment"
    return finding("unused-suppression", comment.span, message, help=hint)


def _suppressions(file: str, text: str) -> Iterator[_Suppression]:
    if "invcheck" not in text.lower():
        return
    lines = text.split("\n")
    if file.lower().endswith((".md", ".markdown", ".mdx")):
        lines = list(_without_listings(lines))
    next_statement = len(lines)
    for number, line in reversed(list(enumerate(lines, start=1))):
        directive = next((each for each in _DIRECTIVE.finditer(line) if each["directive"]), None)
        if not directive:
            next_statement = next_statement if _NO_STATEMENT.match(line) else number
            continue
        arguments = _ARGUMENTS.match(line, directive.end())
        around = line[: directive.start()] + (line[arguments.end() :] if arguments else "")
        if around.strip("> \t"):
            next_statement = number
        rules = arguments["rules"].lower().replace(",", " ").split() if arguments else []
        has_reason = bool(arguments and re.search(r"\w", arguments["reason"]))
        span = Span(file, number, directive.start("directive") + 1)
        yield _Suppression(span, next_statement, tuple(dict.fromkeys(rules)), has_reason)


def _without_listings(lines: list[str]) -> Iterator[str]:
    """Markdown with each fenced block that is no diagram made blank: it only shows its comments."""
    fence, hidden, untitled = "", False, False
    for line in lines:
        mark = _FENCE.match(line)
        if mark and not fence:
            fence, hidden = mark["fence"], not _DIAGRAM.search(mark["info"])
            untitled = not mark["info"].strip()
        elif mark and mark["fence"].startswith(fence) and mark["info"].strip() in ("", "-->"):
            fence, hidden = "", False
        elif hidden and untitled and (words := line.strip("> \t")):
            hidden, untitled = not words.lower().startswith("@startuml"), False
        yield "" if hidden else line
