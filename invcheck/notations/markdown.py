"""Diagrams fenced in Markdown and MDX. Each line keeps its place in the file."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from invcheck.model.document import Document
from invcheck.model.findings import bad_input
from invcheck.model.source import InputError, Span
from invcheck.notations.diagram.sheet import Source, shown_name
from invcheck.notations.scanning import Text

_NOTATIONS = {
    **dict.fromkeys(("mermaid", "mmd", "mermaidjs"), "mermaid"),
    **dict.fromkeys(("plantuml", "puml", "uml", "plantumlcode"), "plantuml"),
}
_OPENING = re.compile(
    r"(?P<margin>(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)])[ \t]|<!--)*+)"
    r"(?:(?P<fence>`{3,}+(?!.*`)|~{3,}+|:{3,}+(?=\s*+\{?(?i:mermaid)))"
    r"\s*+\{?\s*+\.?(?:kroki-|code-block\}\s*+)?(?P<language>\w*+)|(?P<bare>(?i:@startuml))"
    r"|(?P<tag><(?:div|pre)\s[^<>]{0,200}?class(?:Name)?=[\"'\w -]{0,99}?\bmermaid\b[^<>]*+>"
    r"|\{(?:\{[<%]|%)\s*+mermaid\b[^{}]*+\}++|(?:<Mermaid\s[^<>`]{0,200}?)?(?:chart|value)=\{`))"
)
_CLOSING_TAG = r"</(?:div|pre)>|`\}|\{(?:\{[<%]|%)\s*+(?:/|end)\s*+mermaid"
_OPTION = re.compile(r"\s*+:[\w-]++:(?:\s|$)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]")
_UNDERLINE = re.compile(r" {0,3}(?:=++|--++)[ \t]*+")


class _Row(NamedTuple):
    text: str
    line: int
    column: int


def read(document: Document) -> None:
    for notation, source in _diagrams(document):
        try:
            import_module(f"{__package__}.{notation}.reader").read_source(document, source)
        except InputError as error:
            document.findings.append(bad_input(error))


def _diagrams(document: Document) -> Iterator[tuple[str, Source]]:
    lines = document.text.split("\n")
    heading, at = _front_matter(lines)
    while at < len(lines):
        line = lines[at]
        at += 1
        if opening := _OPENING.match(line):
            if opening["tag"]:
                at, rows = _tagged(lines, at - 1, opening.end())
            else:
                at, rows = _body(lines, at - 1 if opening["bare"] else at, opening)
            if notation := "mermaid" if opening["tag"] else _notation(opening["language"], rows):
                body = [Text(row.text, Span(document.file, row.line, row.column)) for row in rows]
                title = shown_name(Text(_unadorned(heading), Span(document.file)))
                yield notation, Source(body, title)
        elif _HEADING.match(line):
            heading = line
        elif at > 1 and lines[at - 2][:1].isalnum() and _UNDERLINE.fullmatch(line):
            heading = lines[at - 2]


def _notation(language: str | None, rows: list[_Row]) -> str | None:
    notation = _NOTATIONS.get(language.lower()) if language else ""
    if notation is not None and rows and rows[0].text.lstrip().lower().startswith("@startuml"):
        return "plantuml"
    return notation


def _front_matter(lines: list[str]) -> tuple[str, int]:
    """The page's title, and the line at which its text starts."""
    if lines[0].rstrip() != "---":
        return "", 0
    end = next((at for at, line in enumerate(lines) if at and line.rstrip() == "---"), 0)
    if any(_OPENING.match(line) for line in lines[:end]):
        return "", 0
    titles = (line[6:].strip(" \"'") for line in lines[:end] if line.startswith("title:"))
    return next(titles, ""), end + 1


def _body(lines: list[str], first: int, opening: re.Match[str]) -> tuple[int, list[_Row]]:
    """The line after the block, and its own lines. With no fence, it needs an `@enduml`."""
    fence, quotes = opening["fence"], opening["margin"].count(">")
    margin = re.compile(rf"(?:[ \t]*+>){{{quotes}}}" if quotes else "" if fence else "(?:<!--)?")
    rows: list[_Row] = []
    for at in range(first, len(lines)):
        quoted = margin.match(lines[at])
        if not quoted or (not fence and at > first and _OPENING.match(lines[at])):
            return (at, rows) if fence else (first + 1, [])
        line = lines[at][quoted.end() :]
        words = line.strip()
        if fence and words.startswith(fence) and words.lstrip(fence[0]).strip() in ("", "-->"):
            return at + 1, rows
        if words and (rows or not _OPTION.match(line)):
            rows.append(_Row(line, at + 1, quoted.end() + 1))
        if not fence and words.lower().startswith("@enduml"):
            return at + 1, rows
    return (len(lines), rows) if fence else (first + 1, [])


def _tagged(lines: list[str], first: int, column: int) -> tuple[int, list[_Row]]:
    """As `_body`, for Mermaid in an HTML element or a site generator's tag."""
    rows: list[_Row] = []
    for at in range(first, len(lines)):
        if at > first and _OPENING.match(lines[at]):
            break
        line, *closed = re.split(_CLOSING_TAG, lines[at][column:], maxsplit=1)
        if line.strip():
            rows.append(_Row(line.replace("&gt;", ">").replace("&lt;", "<"), at + 1, column + 1))
        if closed:
            return at + 1, rows
        column = 0
    return first + 1, []


def _unadorned(heading: str) -> str:
    """Without its `#`s, its number, its anchor, and the addresses of its links."""
    words = re.sub(r"\{#[\w-]*\}|\]\([^()]*\)|\[(?=[^][]*\]\()", "", heading[:500]).strip("# \t")
    return re.sub(r"^\d+(?:\.\d+)*\.?\s+", "", words)
