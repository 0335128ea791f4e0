"""Pieces of a user's text that keep their place as they are cut up."""

import re
from collections.abc import Iterable, Iterator

from invcheck.model.source import Formula, InputError, Oversize, Span
from logic.errors import FormulaError, PastLimit
from logic.sorts import Sort
from logic.syntax import parse, parse_sort

NAME = r'(?:[^\W\d]\w*|"[^"\n]*")'

_STRUCTURE = re.compile(r'"(?:\\.|[^"\\\n])*"|[][(){},;:/=\n]')
_OPENING, _CLOSING = "([{", ")]}"


class Text:
    """A string with no space at its ends, and the place of its first character."""

    __slots__ = ("start", "text")

    def __init__(self, text: str, start: Span):
        self.text = text.strip()
        indent = len(text) - len(text.lstrip()) if self.text else 0
        self.start = _moved(start, text, indent) if indent else start

    @property
    def span(self) -> Span:
        return self.start.part(0, len(self.text.partition("\n")[0]))

    def __bool__(self) -> bool:
        return bool(self.text)

    def __getitem__(self, part: slice) -> Text:
        begin = part.indices(len(self.text))[0]
        return Text(self.text[part], _moved(self.start, self.text, begin) if begin else self.start)

    def group(self, match: re.Match[str], name: str | int) -> Text:
        """The part that a group of a match on this text covers."""
        return self[slice(*match.span(name))] if match[name] else self[len(self.text) :]

    def partition(self, mark: str, *, keep: bool = False) -> tuple[Text, Text]:
        """Cut at the first `mark` outside brackets and quotes. `keep` leaves it on the second."""
        if mark in self.text:
            for at, depth in self._structure(0):
                if depth == 0 and self.text[at] == mark:
                    return self[:at], self[at if keep else at + 1 :]
        return self, Text("", self.start)

    def split(self, marks: str) -> list[Text]:
        """Cut at each of the `marks` outside brackets and quotes, and drop the empty parts."""
        if not any(mark in self.text for mark in marks):
            return [self] if self.text else []
        cuts = (at for at, depth in self._structure(0) if depth == 0 and self.text[at] in marks)
        return self.around((at, at + 1) for at in cuts)

    def closing(self, opening: int) -> int | None:
        """Where the bracket at `opening` is closed."""
        closers = (at for at, depth in self._structure(opening) if depth == 0 and at > opening)
        return next(closers, None)

    def masked(self) -> str:
        """The text with `_` for each character that is inside brackets or quotes."""
        pieces, shown, depth = [], 0, 0
        for token in _STRUCTURE.finditer(self.text):
            start, end = token.span()
            if token[0] in _OPENING:
                depth += 1
                if depth == 1:
                    pieces.append(self.text[shown:end])
                    shown = end
            elif token[0] in _CLOSING and depth:
                depth -= 1
                if not depth:
                    pieces.append("_" * (start - shown))
                    shown = start
            elif end - start > 1 and not depth:
                pieces += [self.text[shown : start + 1], "_" * (end - start - 2)]
                shown = end - 1
        return "".join([*pieces, "_" * (len(self.text) - shown) if depth else self.text[shown:]])

    def cut(self, separator: re.Pattern[str]) -> list[Text]:
        """As `split`, at each match of a pattern."""
        if not separator.search(self.text):
            return [self] if self.text else []
        return self.around(match.span() for match in separator.finditer(self.masked()))

    def around(self, gaps: Iterable[tuple[int, int]]) -> list[Text]:
        """The parts before, between and after the gaps, without the empty ones."""
        parts, begin, place = [], 0, self.start
        for start, end in (*gaps, (len(self.text), len(self.text))):
            parts.append(Text(self.text[begin:start], place))
            begin, place = end, _moved(place, self.text[begin:end], end - begin)
        return [part for part in parts if part]

    def _structure(self, start: int) -> Iterator[tuple[int, int]]:
        depth = 0
        for token in _STRUCTURE.finditer(self.text, start):
            if token[0] in _CLOSING:
                depth = max(depth - 1, 0)
            yield token.start(), depth
            if token[0] in _OPENING:
                depth += 1


def _moved(start: Span, text: str, offset: int) -> Span:
    breaks = text.count("\n", 0, offset)
    if not breaks:
        return start.part(offset, 0)
    return start._replace(line=start.line + breaks, column=offset - text.rindex("\n", 0, offset))


def unquoted(name: str) -> str:
    return name.replace('"', "")


def read_formula(text: Text) -> Formula:
    try:
        return Formula(parse(text.text), text.text, text.span)
    except FormulaError as error:
        raise _located(error, text) from None


def read_sort(text: Text) -> Sort:
    try:
        return parse_sort(text.text)
    except FormulaError as error:
        raise _located(error, text) from None


def _located(error: FormulaError, text: Text) -> InputError:
    kind = Oversize if isinstance(error, PastLimit) else InputError
    if error.offset is None:
        return kind(text.span, error.message, error.hint)
    place = _moved(text.start, text.text, min(error.offset, len(text.text)))
    return kind(place.part(0, 1), error.message, error.hint)
