"""The `@startuml` blocks of a text, with block comments dropped and continued lines joined."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from invcheck.model.source import InputError, Span
from invcheck.notations.scanning import Text

_EDGE = re.compile(r"[@\\](?:start(?P<kind>[a-z]++)(?P<name>.*)|end[a-z]++.*)", re.IGNORECASE)
_QUOTES = str.maketrans("“”", '""')


class Block(NamedTuple):
    span: Span
    name: str
    lines: list[Text]
    cut_short: bool = False


def blocks_in(lines: list[Text]) -> list[Block]:
    """A text with no `@start` line at all is one block."""
    edges = [(at, edge) for at, line in enumerate(lines) if (edge := _EDGE.fullmatch(line.text))]
    if not any(edge["kind"] for _, edge in edges):
        body = lines[: edges[0][0]] if edges else lines
        return [Block(body[0].span, "", body)] if body else []
    ends = [*(at for at, _ in edges[1:]), len(lines)]
    return [
        Block(lines[at].span, _name(edge["name"]), lines[at + 1 : end], end == len(lines))
        for (at, edge), end in zip(edges, ends, strict=True)
        if (edge["kind"] or "").lower() == "uml"
    ]


def logical_lines(lines: list[Text]) -> list[Text]:
    return list(_joined(_uncommented(lines)))


def _name(written: str) -> str:
    """From `Name`, `"A name"`, `out/name.png` or `(id=name)`."""
    name = re.sub(r"^[({]\s*(?:id\s*=)?|[)}]$", "", written.strip()).strip('" ')
    return re.sub(r"(?i)\.(?:png|svg|puml|plantuml)$", "", name.rpartition("/")[2])


def _uncommented(lines: list[Text]) -> Iterator[Text]:
    rest = iter(lines)
    for line in rest:
        while line.text.startswith("/'"):
            opening, line = line, line[2:]
            while "'/" not in line.text:
                yield from _annotation_in(line)
                following = next(rest, None)
                if following is None:
                    raise InputError(opening.span, "this `/'` comment is never closed")
                line = following
            end = line.text.index("'/")
            yield from _annotation_in(line[:end])
            line = line[end + 2 :]
        comment = line[:0]
        if line.text.endswith("'/") and "/'" in line.text[:-2] and line.text[0] != "'":
            start = line.text.rindex("/'", 0, -2)
            line, comment = line[:start], line[start + 2 : -2]
        if line:
            yield Text(line.text.translate(_QUOTES), line.start) if "“" in line.text else line
        yield from _annotation_in(comment)


def _annotation_in(comment: Text) -> Iterator[Text]:
    """A line of a block comment that starts with `@` is kept, as a comment of one line."""
    if comment.text.startswith("@"):
        yield Text(f"'{comment.text}", comment.start._replace(column=comment.start.column - 1))


def _joined(lines: Iterator[Text]) -> Iterator[Text]:
    for line in lines:
        pieces = [line.text]
        while _is_continued(pieces[-1]) and line.text[0] != "'":
            following = next(lines, None)
            if following is None:
                break
            pieces[-1:] = [pieces[-1][:-1], following.text]
        yield Text("".join(pieces), line.start) if pieces[1:] else line


def _is_continued(line: str) -> bool:
    return line.endswith("\\") and not line.endswith("\\\\")
