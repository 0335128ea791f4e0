"""The shape of a preprocessor's program: which lines lie inside which directive."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from invcheck.model.source import InputError
from invcheck.notations.scanning import Text

MOST_DEPTH = 40

_DIRECTIVE = re.compile(
    r"!\s*+(?:(?:(?P<unquoted>unquoted)|final)\s++)*+(?P<word>end\s*+[a-z]++|else\s+if\b|[a-z_]++\b)?",
    re.IGNORECASE,
)
_CLOSERS = {
    **dict.fromkeys(("if", "ifdef", "ifndef"), "endif"),
    **{word: f"end{word}" for word in ("while", "procedure", "function", "definelong")},
    "foreach": "endfor",
}


class Step(NamedTuple):
    """A line. `word` names a directive, and is `None` for any other line.

    The `body` of an `!if` ends where the `!elseif` or `!else` in `alternatives` begins.
    """

    line: Text
    word: str | None
    rest: str
    body: list[Step]
    alternatives: list[Step]
    unquoted: bool = False


def program_of(lines: list[Text]) -> list[Step]:
    program: list[Step] = []
    opened: list[Step] = []
    rest = iter(lines)
    for line in rest:
        step = _step(line, rest)
        inner = opened[-1] if opened else None
        closer = _CLOSERS[inner.word or ""] if inner else ""
        if step.word in ("else", "elseif", *_CLOSERS.values()):
            if not inner or closer != ("endif" if "else" in step.word else step.word):
                raise InputError(line.span, f"this `!{step.word}` belongs to nothing above it")
            if step.word == closer:
                opened.pop()
            else:
                inner.alternatives.append(step)
            continue
        ((inner.alternatives or [inner])[-1].body if inner else program).append(step)
        if step.word in _CLOSERS and not step.body:
            opened.append(step)
            if len(opened) > MOST_DEPTH:
                raise InputError(line.span, f"directives are nested more than {MOST_DEPTH} deep")
    if opened:
        closer = _CLOSERS[opened[-1].word or ""]
        raise InputError(opened[-1].line.span, f"this has no `!{closer}`")
    return program


def _step(line: Text, following: Iterator[Text]) -> Step:
    found = _DIRECTIVE.match(line.text)
    if not found:
        return Step(line, None, line.text, [], [])
    word, rest = "".join((found["word"] or "").lower().split()), line.text[found.end() :].strip()
    if word not in ("global", "local") and re.match(r"!\s*+\$?\w++\s*+\??=", line.text):
        word, rest = "", line.text[1:]
    if word in ("", "global", "local") and re.match(r"[^=]*+=\s*+[{\[]", rest):
        rest = _whole_json(rest, following)
    body = []
    if word == "function" and (short := re.search(r"\)\s*+!?return\b", rest)):
        body = [Step(line, "return", rest[short.end() :], [], [])]
        rest = rest[: short.start() + 1]
    return Step(line, word, rest, body, [], bool(found["unquoted"]))


def _whole_json(first: str, following: Iterator[Text]) -> str:
    def depth_of(text: str) -> int:
        code = re.sub(r'"[^"]*"', "", text)
        return sum(map(code.count, "[{")) - sum(map(code.count, "]}"))

    pieces, depth = [first], depth_of(first)
    while depth > 0 and (line := next(following, None)):
        pieces.append(line.text)
        depth += depth_of(line.text)
    return " ".join(pieces)
