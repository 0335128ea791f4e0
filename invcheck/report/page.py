"""Styled lines for a terminal. Rich is loaded only when there is colour to show."""

import os
import re
import shutil
import sys
import textwrap
import unicodedata

lazy from rich.console import Console
lazy from rich.text import Text

from invcheck.report.characters import printable

Piece = tuple[str, str]
"""Text and its rich style."""

PLAIN_WIDTH = 80
_WIDEST = 120


class Page:
    def __init__(self, width: int = PLAIN_WIDTH):
        self.width = width
        self.lines: list[list[Piece]] = []

    @classmethod
    def for_terminal(cls) -> Page:
        columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else PLAIN_WIDTH
        return cls(min(max(columns, 40), _WIDEST))

    def add(self, *pieces: Piece) -> None:
        self.lines.append([(printable(text).replace("\n", " "), style) for text, style in pieces])

    def wrap(self, lead: Piece, text: str, style: str = "", indent: int | None = None) -> None:
        """A line that goes on, indented, for as long as it needs."""
        hang = " " * (len(lead[0]) if indent is None else indent)
        whole = lead[0] + text
        if len(whole) <= self.width:
            self.add(lead, (text, style))
            return
        first, *rest = textwrap.wrap(
            whole,
            self.width,
            subsequent_indent=hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
        self.add((first[: len(lead[0])], lead[1]), (first[len(lead[0]) :], style))
        for line in rest:
            self.add((line, style))

    def plain(self) -> str:
        return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in self.lines)

    def rich(self) -> Text:
        text = Text.assemble(*(piece for line in self.lines for piece in (*line, ("\n", ""))))
        text.highlight_regex(re.compile("✗.*"), "bold red")
        text.rstrip()
        return text

    def print(self) -> None:
        colour = os.environ.get("FORCE_COLOR") or sys.stdout.isatty()
        if colour and not os.environ.get("NO_COLOR"):
            Console().print(self.rich(), soft_wrap=True)
        else:
            sys.stdout.write(self.plain())


def columns_of(text: str) -> int:
    """How wide the text is on a terminal."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
