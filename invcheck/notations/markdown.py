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
    **dict.fromkeys(("plantuml", "puml", "uml", "plantumlcode", "pu", "wsd"), "plantuml"),
}
_OPENING = re.compile(
    r"(?P<margin>(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)])[ \t]|<!--)*+)"
    r"(?:(?P<fence>`{3,}+(?!.*`)|~{3,}+|:{3,}+(?=\s*+\{?(?i:mermaid)))"
    r"\s*+\{?\s*+\.?(?:kroki-|code-block\}\s*+)?(?P<language>\w*+)|(?P<bare>(?i:@startuml)))"
)
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]")
_UNDERLINE = re.compile(r" {0,3}(?:=++|--++)[ \t]*+")


class _Block(NamedTuple):
    language: str
    source: Source


def read(document: Document) -> None:
    for language, source in _blocks(document):
        first = source.lines[0].text.lower() if source.lines else ""
        unlabelled = "plantuml" if not language and first.startswith("@startuml") else ""
        if notation := _NOTATIONS.get(language, unlabelled):
            try:
                import_module(f"{__package__}.{notation}.reader").read_source(document, source)
            except InputError as error:
                document.findings.append(bad_input(error))


def _blocks(document: Document) -> Iterator[_Block]:
    lines = document.text.split("\n")
    heading, at = _front_matter(lines)
    while at < len(lines):
        line = lines[at]
        at += 1
        if opening := _OPENING.match(line):
            first = at - 1 if opening["bare"] else at
            at, body = _body(lines, first, opening, document.file)
            title = shown_name(Text(_unadorned(heading), Span(document.file)))
            yield _Block((opening["language"] or "").lower(), Source(body, title))
        elif _HEADING.match(line):
            heading = line
        elif at > 1 and lines[at - 2][:1].isalnum() and _UNDERLINE.fullmatch(line):
            heading = lines[at - 2]


def _front_matter(lines: list[str]) -> tuple[str, int]:
    """The page's title, and the line at which its text starts."""
    if lines[0].rstrip() != "---":
        return "", 0
    end = next((at for at, line in enumerate(lines) if at and line.rstrip() == "---"), 0)
    if any(_OPENING.match(line) for line in lines[:end]):
        return "", 0
    titles = (line[6:].strip(" \"'") for line in lines[:end] if line.startswith("title:"))
    return next(titles, ""), end + 1


def _body(
    lines: list[str], first: int, opening: re.Match[str], file: str
) -> tuple[int, list[Text]]:
    """The line after the block, and the block's own lines."""
    fence, quotes = opening["fence"], opening["margin"].count(">")
    margin = re.compile(rf"(?:[ \t]*+>){{{quotes}}}" if quotes else "^" if fence else r"(?:<!--)?")
    body: list[Text] = []
    for at in range(first, len(lines)):
        quoted = margin.match(lines[at])
        if not quoted:
            return at, body if fence else []
        line = lines[at][quoted.end() :]
        words = line.strip()
        if fence and words.startswith(fence) and words.lstrip(fence[0]).strip() in ("", "-->"):
            return at + 1, body
        if not fence and at > first and _OPENING.match(line):
            break
        if words:
            body.append(Text(line, Span(file, at + 1, quoted.end() + 1)))
        if not fence and words.lower().startswith("@enduml"):
            return at + 1, body
    return (len(lines), body) if fence else (first + 1, [])


def _unadorned(heading: str) -> str:
    """Without its `#`s, its number, its anchor, and the addresses of its links."""
    words = re.sub(r"\{#[\w-]*\}|\]\([^()]*\)|\[(?=[^][]*\]\()", "", heading[:500]).strip("# \t")
    return re.sub(r"^\d+(?:\.\d+)*\.?\s+", "", words)
