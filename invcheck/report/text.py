"""The terminal report."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from invcheck.model.findings import Finding, Severity, Verdict
from invcheck.model.results import Results
from invcheck.model.source import Span
from invcheck.report.characters import printable
from invcheck.report.page import Page, columns_of
from invcheck.report.wording import Row, captioned, evidence

_COLOURS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}
_VERDICTS = {
    "proved": ("✓", "green"),
    "violated": ("✗", "red"),
    "unreached": ("-", "yellow"),
    "unknown": ("?", "yellow"),
}
_MOST_LISTED = 12
_NEARBY = 3


def render(results: Results) -> str:
    return layout(results).plain()


def layout(results: Results, page: Page | None = None, *, verbose: bool = False) -> Page:
    """With `verbose`, notes are shown in full and no list is cut short."""
    page = page or Page()

    @cache
    def lines_of(file: str) -> list[str]:
        return results.model.sources.get(file, "").split("\n")

    for found in results.findings:
        if verbose or found.severity != "note":
            _finding(page, found, lines_of(found.span.file))
            page.add()
    rows(page, list(_summary(results, verbose)), margin="")
    _last_line(page, results)
    return page


def _finding(page: Page, found: Finding, lines: list[str]) -> None:
    colour, span = _COLOURS[found.severity], found.span
    page.wrap((f"{found.severity}[{found.rule}]: ", f"bold {colour}"), found.message, "bold", 2)
    gutter = " " * len(str(span.line))
    has_line = span.line <= len(lines) and bool(lines[span.line - 1].strip())
    place = str(span) if has_line or span.line > 1 else span.file
    page.add((f"{gutter}┌─ ", "blue"), (place, ""), (f"  {span.element}", "dim"))
    if has_line:
        entered = _entered_at(found)
        if entered and span.line - _NEARBY <= entered < span.line:
            for number in range(entered, span.line):
                text = _window(lines[number - 1], Span("", 1), page.width - len(gutter) - 2)[0]
                page.add((f"{number:>{len(gutter)}}│ ", "blue"), (text, "dim"))
        label = f"{found.label}, entered on line {entered}" if entered else found.label
        _excerpt(page, lines[span.line - 1], span, label, colour)
    rows(page, evidence(found), margin="  ")


def _entered_at(found: Finding) -> int | None:
    """The line of the message that brought the lifeline into the zone."""
    if not found.zone or not found.label:
        return None
    moves = [step for step in found.trace if step.after and step.before != step.after]
    last = next((step for step in reversed(moves) if step.kind != "silent"), None)
    if last and last.span and last.kind == "event" and last.span.file == found.span.file:
        return last.span.line if len({step.lifeline for step in moves}) == 1 else None
    return None


def _excerpt(page: Page, line: str, span: Span, label: str, colour: str) -> None:
    number = str(span.line)
    text, start, length = _window(line, span, page.width - len(number) - 2)
    page.add((f"{number}│ ", "blue"), (text, ""))
    gutter = (" " * len(number) + "│ ", "blue")
    marks = " " * start + "^" * max(length, 1)
    if not label or len(gutter[0]) + len(marks) + 1 + len(label) <= page.width:
        page.add(gutter, (f"{marks} {label}", colour))
    else:
        page.add(gutter, (marks, colour))
        page.wrap((gutter[0] + " " * min(start, 8), "blue"), label, colour)


def _window(line: str, span: Span, width: int) -> tuple[str, int, int]:
    """As much of the line as fits, and where in that the span begins and how long it is."""
    begin = span.column - 1 if span.length else max(span.column - 1, len(line) - len(line.lstrip()))
    end = begin + span.length if span.length else len(line.rstrip())
    parts = (
        line[max(begin - 400, 0) : begin],
        line[begin : min(end, begin + 400)],
        line[end : end + 400],
    )
    before, marked, after = (printable(part).replace("\t", "    ") for part in parts)
    if len(before) + min(len(marked), width // 2) > width:
        before = "…" + before[-(width // 4) :]
    text = (before + marked + after).rstrip()
    if len(text) > width:
        text = text[: width - 1] + "…"
    return text, columns_of(before), columns_of(marked[: width - len(before)])


def rows(page: Page, table: list[Row], margin: str) -> None:
    width = max(11, *(len(caption) for caption, _ in table)) if table else 0
    for caption, text in table:
        style = next((colour for sign, colour in _VERDICTS.values() if text[:2] == f"{sign} "), "")
        page.wrap((f"{margin}{caption:<{width}}  ", "bold"), text, style)


def _summary(results: Results, verbose: bool) -> Iterator[Row]:
    def listing(caption: str, lines: list[str]) -> list[Row]:
        lines = list(dict.fromkeys(lines))
        if len(lines) > _MOST_LISTED and not verbose:
            lines[_MOST_LISTED - 1 :] = [
                f"… {len(lines) - _MOST_LISTED + 1:,} more (see --verbose)"
            ]
        return captioned(caption, lines)

    def place(span: Span) -> str:
        return f"{span.file}:{span.line}" if len(model.sources) > 1 else f"line {span.line}"

    model = results.model
    counts = {"machine": len(model.machines), "scenario": len(model.scenarios)}
    counts |= {"system": len(model.systems), "log row": results.logged or 0}
    if read := ", ".join(_counted(count, noun) for noun, count in counts.items() if count):
        yield "checked", read + _messages(results, verbose)
    bound = [
        f"{name}: "
        + ", ".join(f"{s.name} is {s.machine}" + " (guessed)" * s.guessed for s in lines)
        for name, scenario in model.scenarios.items()
        if (lines := [line for line in scenario.lifelines if line.machine])
    ]
    yield from listing("bound", bound)
    yield from listing("invariants", [_verdict(v, place(v.span)) for v in results.invariants])
    yield from listing("assuming", [*verdict.assumes for verdict in results.invariants])
    silent = [step for each in results.exercised for step in each.silent if step.span]
    needed = [f"{s.lifeline} takes {s.text} before {place(s.span)}" for s in silent if s.span]
    yield from listing("unseen", needed)


def _messages(results: Results, verbose: bool) -> str:
    drawn = (found for found in results.findings if found.scenario in results.model.scenarios)
    unknown = sum(found.rule in ("unknown-message", "misspelt-message") for found in drawn)
    matched = sum(len(each.checked) for each in results.exercised)
    if not (matched or unknown):
        return ""
    text = f"; {_counted(matched, 'message')}" + (f", and {unknown:,} unknown" if unknown else "")
    hidden = not verbose and any(found.rule == "unknown-message" for found in results.findings)
    return text + " (see --verbose)" * hidden


def _verdict(verdict: Verdict, place: str) -> str:
    word = f"proved by {verdict.by}" if verdict.by else verdict.verdict
    who = f"{verdict.lifeline}: " if verdict.lifeline else ""
    formula = " ".join(verdict.formula.split())
    formula = formula if len(formula) <= 100 else formula[:99] + "…"
    return f"{_VERDICTS[verdict.verdict][0]} {who}{formula}   {word}, {place}"


def _last_line(page: Page, results: Results) -> None:
    counts = Counter(found.severity for found in results.findings)
    found = ", ".join(_counted(counts[kind], kind) for kind in _COLOURS if counts[kind])
    word, colour = [
        ("ok", "green"),
        ("failed", "red"),
        ("bad input", "red"),
        ("incomplete", "yellow"),
    ][results.status]
    page.add((word, f"bold {colour}"), (f": {found}" if found else "", ""))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
