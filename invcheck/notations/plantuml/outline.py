"""A PlantUML diagram's lines as statements: notes gathered, and layout and style left out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from invcheck.model.source import InputError
from invcheck.notations.diagram.sheet import lines_until
from invcheck.notations.scanning import Text

_SHADE = r"\w++(?:[-\\|/]\w++)?"
_PART = r"(?:text|back|header|line(?:\.[a-z]++)?|shadowing)\b"
COLOUR = rf"\#(?:(?:{_SHADE};)?(?:{_PART}(?::{_SHADE})?;?)++|{_SHADE})"
_TAG = r"<<.{1,200}?>>|\[\[.{1,500}?\]\]"
DECORATION = rf"(?:\s*+(?:{_TAG}|\#\#(?:\[\w+\])?\w*+|{COLOUR}|\$\w++|(?i:order)\s+-?\d++))*+"
"""Stereotypes, links, colours and tags, which may follow most names."""

_FIRST_WORD = re.compile(r"(?:[/&]\s*+)?(?:\{\w++\}\s*+)?(<?[\w.@]*+)")
_ARROW_NEXT = re.compile(
    r"\s*+(?:[ox]?[<\\/]{1,2}-|[ox]?-++[>\[\\/]|-++[a-z]{1,5}[-\[>]|-++[xo]\s)"
)
_CAPTIONS = ("title", "header", "footer", "legend", "caption")
_SIDES = ("left", "right", "center", "top", "bottom")
_STYLES = (
    *("skinparam", "skinparamlocked", "skin", "scale", "hide", "show", "remove", "restore"),
    *("autonumber", "mainframe", "sprite", "set", "allowmixing", "allow_mixing", "footbox"),
    *("ignore", "autonewpage", "page", "rotate", "minwidth", "url", "layout_new_line"),
)


class Statement(NamedTuple):
    """`word` is its first word in lower case, unless that is a name at the end of an arrow.

    A comment has the word `'`. `body` is the text of a note, a `ref` or a title.
    """

    word: str
    line: Text
    body: Text | None = None


def outline(lines: list[Text], errors: list[InputError]) -> list[Statement]:
    """After something that is never closed, the lines are taken one by one."""
    statements = []
    rest = iter(lines)
    while line := next(rest, None):
        if line.text.startswith("'"):
            statements.append(Statement("'", line[1:]))
            continue
        try:
            if statement := _statement(line, iter(()) if errors else rest):
                statements.append(statement)
        except InputError as error:
            if not errors:
                errors.append(error)
                rest = iter(lines[lines.index(line) + 1 :])
    return statements


def _statement(line: Text, rest: Iterator[Text]) -> Statement | None:
    first = _FIRST_WORD.match(line.text)
    assert first
    word = first[1].lower()
    if _ARROW_NEXT.match(line.text, first.end()) and word not in ("return", "else"):
        return Statement("", line)
    if first.start(1) and word:
        line = line[first.start(1) :] if word.isalnum() else line
    after = line.text[len(word) :].lstrip()
    described = after.startswith(":") and word not in _CAPTIONS
    if word in ("note", "hnote", "rnote", "floating", "ref") and after and not described:
        return _note("ref" if word == "ref" else "note", line, rest)
    if word in _SIDES and (caption := re.match(r"(?i)header|footer|to\s+\w+\s+direction", after)):
        word, after = caption[0].lower(), after[caption.end() :]
        if word.startswith("to"):
            return Statement("direction", line)
    if word in _CAPTIONS:
        placed = word == "legend" and all(side in _SIDES for side in after.lower().split())
        body = line[len(line.text) - len(after.lstrip(":")) :]
        if placed or not after:
            body = _body(rf"end\s?{word}", line, rest)
        return Statement("title", line, body) if word == "title" else Statement("style", line)
    if word in ("<style", "sprite") and (tag := re.search(r"(?i)<(style>|svg\b)", line.text)):
        end = f".*</{tag[1].rstrip('>')}>"
        if not re.match(end, line.text, re.IGNORECASE):
            _body(end, line, rest)
        return None
    draws = "->" in line.text and word not in ("skinparam", "autonumber", "mainframe")
    styled = word in (*_STYLES, "<style") and not described and not draws
    if styled or line.text == "{" or (word in ("json", "map") and not described):
        _skip_braces(line, rest)
        return Statement("data" if word in ("json", "map") else "style", line)
    if word in ("participant", "actor") and line.text.endswith("["):
        return Statement(word, line[:-1], _body(r"\]", line, rest))
    return Statement(word, line)


def _note(word: str, line: Text, rest: Iterator[Text]) -> Statement:
    if re.match(r'(?i)\w+\s+"', line.text):
        return Statement(word, line, line[line.text.index('"') + 1 : line.text.rindex('"')])
    if head := re.match(rf'(?:[^:"#<\[]++|"[^"]*+"|{_TAG}|{COLOUR}|[#<\[])*+:', line.text):
        return Statement(word, line[: head.end() - 1], line[head.end() :])
    if line.text.endswith("{"):
        return Statement(word, line[:-1], _body(r"\}", line, rest))
    end = r"end\s?(?:ref)?" if word == "ref" else r"end\s?[hr]?note"
    return Statement(word, line, _body(end, line, rest))


def _body(end: str, opening: Text, rest: Iterator[Text]) -> Text:
    return lines_until(end, opening, _words(rest))


def _words(lines: Iterator[Text]) -> Iterator[Text]:
    """Without comments, and without the diagrams that `{{` and `}}` embed in the text."""
    depth = 0
    for line in lines:
        if line.text.startswith("{{") and re.fullmatch(r"\{\{[a-z]*", line.text):
            depth += 1
        elif depth:
            depth -= line.text == "}}"
        elif not line.text.startswith("'"):
            yield line


def _skip_braces(opening: Text, rest: Iterator[Text]) -> None:
    depth = opening.text.count("{") - opening.text.count("}")
    while depth > 0 and (line := next(rest, None)):
        depth += line.text.count("{") - line.text.count("}")
    if depth > 0:
        raise InputError(opening.span, "this `{` is never closed")
