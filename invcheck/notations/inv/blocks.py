"""The outline of an `.inv` file: statements, each with the block that follows it."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from invcheck.model.limits import MOST_NESTING
from invcheck.model.source import InputError, Span
from invcheck.notations.scanning import Text
from logic.errors import did_you_mean
from logic.limits import make_room

_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE_BRACKETS = r'\([^][(){}"\n]*\)|\[[^][(){}"\n]*\]'
_TOKEN = re.compile(rf'(?:[^][(){{}}"\n]+|{_SIMPLE_BRACKETS}|{_STRING})*+(.|\Z)', re.DOTALL)
_KEYWORD = re.compile(r"\w*")
_CLOSER = {"(": ")", "[": "]"}
_HABITS = {
    **dict.fromkeys(("#", "%%", "'", "--"), "a comment starts with `//`"),
    **dict.fromkeys(("initial", "init", "start"), "a machine starts with `[*] -> State`"),
    **dict.fromkeys(("participant", "actor"), "a scenario declares it as `lifeline a`"),
    **dict.fromkeys(("int", "real", "bool", "string", "let"), "write `var n: int = 0`"),
    "end": "a block ends with `}`",
}
"""What to write for the first words of other notations."""


class Line(NamedTuple):
    """A statement. `block` is `None` if no `{` follows it."""

    text: Text
    block: list[Line] | None = None

    def keyword(self) -> tuple[str, Text]:
        """The first word in lower case, and the rest."""
        word = _KEYWORD.match(self.text.text)[0]  # type: ignore[index]
        return word.lower(), self.text[len(word) :]

    def body(self) -> list[Line]:
        if self.block is None:
            raise InputError(self.text.span, "a `{` must follow this")
        return self.block

    def refuse_block(self) -> None:
        if self.block is not None:
            raise InputError(self.text.span, "this statement takes no `{ }`")

    def unexpected(self, where: str, keywords: Iterable[str]) -> InputError:
        word = self.text.text.split(maxsplit=1)[0]
        shown = word if word.isprintable() else ascii(word)[1:-1]
        message = f"no statement {where} starts with `{shown[:40]}`"
        hint = _HABITS.get("#" if word[0] == "#" else word.lower()) or did_you_mean(word, keywords)
        return InputError(self.text.start.part(0, len(word)), message, hint)


def each_line(lines: list[Line], read: Callable[[Line], None], errors: list[InputError]) -> None:
    """Read every line, so that one mistake does not hide the next."""
    for line in lines:
        try:
            read(line)
        except InputError as error:
            errors.append(error)


def outline(source: str, file: str) -> list[Line]:
    source = _COMMENT.sub(lambda comment: _blanked(comment, file), source)
    blocks: list[tuple[list[Line], Span]] = [([], Span(file))]
    brackets: list[tuple[str, Span]] = []
    line, line_start = 1, 0
    start, start_place = 0, Span(file)
    for token in _TOKEN.finditer(source):
        mark, at = token[1], token.start(1)
        if mark == "\n":
            line, line_start = line + 1, at + 1
        here = Span(file, line, at - line_start + 1, 1)
        if mark in _CLOSER:
            brackets.append((mark, here))
        elif mark in (")", "]") and not brackets:
            raise InputError(here, f"this `{mark}` closes nothing")
        elif mark == '"':
            raise InputError(here, "this quote is not closed on its line")
        elif brackets:
            if mark == _CLOSER[brackets[-1][0]]:
                brackets.pop()
            elif mark != "\n":
                raise InputError(brackets[-1][1], f"this `{brackets[-1][0]}` is never closed")
        else:
            _end_statement(Text(source[start:at], start_place), mark, here, blocks)
            start, start_place = at + 1, Span(file, line, at - line_start + 2)
    if len(blocks) > 1:
        raise InputError(blocks[-1][1], "this `{` is never closed")
    return blocks[0][0]


def _end_statement(
    text: Text, mark: str, here: Span, blocks: list[tuple[list[Line], Span]]
) -> None:
    lines = blocks[-1][0]
    if text:
        lines.append(Line(text))
    if mark == "{":
        if not lines or lines[-1].block is not None:
            raise InputError(here, "this `{` follows no statement")
        if len(blocks) > MOST_NESTING:
            raise InputError(here, f"blocks are nested more than {MOST_NESTING} deep")
        make_room(len(blocks))
        block: list[Line] = []
        lines[-1] = Line(lines[-1].text, block)
        blocks.append((block, here))
    elif mark == "}":
        if len(blocks) == 1:
            raise InputError(here, "this `}` closes nothing")
        blocks.pop()


def _blanked(comment: re.Match[str], file: str) -> str:
    """A comment as spaces, so that what follows keeps its line and column."""
    text = comment[0]
    if text.startswith("/*") and not text.endswith("*/", 2):
        line = comment.string.count("\n", 0, comment.start()) + 1
        raise InputError(Span(file, line), "this `/*` comment is never closed")
    return text if text.startswith('"') else re.sub(r"[^\n]", " ", text)
