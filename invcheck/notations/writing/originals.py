"""A user's own sequence diagram, with notes put in and every line of theirs kept."""

import re
from collections import defaultdict
from collections.abc import Iterator

from invcheck.model.scenario import Fragment, Message, Scenario, Statement, walk
from invcheck.notations.writing.sequence_diagrams import Notes
from invcheck.notations.writing.style import Style

_FENCE = re.compile(r"(?:[-*+]\s+|\d+[.)]\s+|<!--\s*)?(?:```|~~~|:::)|-->$")
_LAST_LINE = re.compile(r"[@\\]end", re.IGNORECASE)
_FIRST_LINE = re.compile(r"[@\\]start", re.IGNORECASE)
_GOES_WITH_THE_ARROW = re.compile(r"(?:de)?activate\s|&", re.IGNORECASE)
_SIDE_NOTE = re.compile(r"[hr]?note\s+(?:left|right|top|bottom)\b(?!\s+of\b)", re.IGNORECASE)
_NOTE = re.compile(r"(?:/\s*)?(?:[hr]?note|ref)\s", re.IGNORECASE)
_END_OF_NOTE = re.compile(r"end\s?(?:[hr]?note|ref)?$", re.IGNORECASE)
_OPENS_FRAME = re.compile(
    r"(?:&\s*)?(?:alt|opt|loop|par2?|par_over|break|critical|group|partition|rect)\b(?!\s*[-<])",
    re.I,
)
_ENDS_FRAME = re.compile(r"end\b(?!\s*(?:[-<]|box|[hr]?note|ref))", re.IGNORECASE)


def original_with_notes(scenario: Scenario, source: str, style: Style, notes: Notes) -> str | None:
    """`None` if the scenario is not drawn in this style, a statement a line."""
    if not scenario.lenient or not scenario.body:
        return None
    page = _Page(scenario, source)
    if not style.wrote(scenario.span.file, page.words(scenario.span.line)):
        return None
    if not scenario.span.line <= scenario.body[0].span.line <= page.last or page.is_crowded():
        return None
    added: dict[int, list[str]] = defaultdict(list)
    start = scenario.body[0].span.line
    declarations, placed = _declared_before(start, scenario, style)
    opening = [style.note([on], text) for on, text in notes(None) if on in placed]
    added[start - 1] = page.aligned(start, [*declarations, *opening] if opening else [])
    for statement in _in_drawing_order(scenario.body):
        line = statement.span.line
        shown = [style.note([on], text) for on, text in notes(statement)]
        if shown and statement.span.file == scenario.span.file and start <= line <= page.last:
            added[page.end_of(statement)] += page.aligned(line, shown)
    lines = added[page.first - 1]
    for number in range(page.first, page.last + 1):
        lines += page.line(number), *added[number]
    return style.enclosed(lines)


def _in_drawing_order(body: tuple[Statement, ...]) -> Iterator[Statement]:
    """Each fragment after its contents. What a `ref` stands for is drawn elsewhere."""
    for statement in body:
        if isinstance(statement, Fragment) and statement.operator != "ref":
            for operand in statement.operands:
                yield from _in_drawing_order(operand.body)
        yield statement


def _declared_before(start: int, scenario: Scenario, style: Style) -> tuple[list[str], set[str]]:
    """A note that mentions a lifeline too early would move its column, unless all are declared.

    Gives the declarations to add, and the lifelines that then have their places.
    """
    own = scenario.lifelines[: scenario.counts[0]]
    late = [
        line for line in own if line.span.file == scenario.span.file and line.span.line >= start
    ]
    arrows = {each.span.line for each in walk(scenario.body) if isinstance(each, Message)}
    if all(line.span.line in arrows and not line.label for line in late):
        return [style.participant(line.name) for line in late], {line.name for line in own}
    return [], {line.name for line in own if line not in late}


class _Page:
    """The lines of one diagram in its file, by their numbers, without Markdown's margin."""

    def __init__(self, scenario: Scenario, source: str):
        self._lines = ["", *source.rstrip("\n").split("\n")]
        self._head = self.first = self.last = min(scenario.span.line, len(self._lines) - 1)
        self._margin = re.compile(rf"[ \t>]{{0,{scenario.span.column - 1}}}")
        if not _FIRST_LINE.match(self.words(self.first)):
            while self.first > 1 and not _FENCE.match(self.words(self.first - 1)):
                self.first -= 1
        elif all(self.words(number)[:1] in "'" for number in range(1, self.first)):
            self.first = 1
        while self.last + 1 < len(self._lines) and not _LAST_LINE.match(self.words(self.last)):
            following = self.words(self.last + 1)
            if _FENCE.match(following) or _FIRST_LINE.match(following):
                break
            self.last += 1

    def line(self, number: int) -> str:
        return self._margin.sub("", self._lines[number], count=1)

    def words(self, number: int) -> str:
        return self.line(number).strip() if number < len(self._lines) else ""

    def is_crowded(self) -> bool:
        """Whether statements follow on the line that says what kind of diagram it is."""
        return bool(self.words(self._head).partition(";")[2])

    def aligned(self, number: int, lines: list[str]) -> list[str]:
        model = self.line(number)
        return [model[: len(model) - len(model.lstrip())] + line for line in lines]

    def end_of(self, statement: Statement) -> int:
        """The statement's last line, counting the activations and notes that hang on an arrow."""
        number = statement.span.line
        if isinstance(statement, Fragment) and statement.operator != "ref":
            return self._end_of_frame(number)
        number = self._end_of_statement(number)
        for ahead in range(number + 1, self.last + 1) if isinstance(statement, Message) else ():
            words = self.words(ahead)
            if ahead > number and (_GOES_WITH_THE_ARROW.match(words) or _SIDE_NOTE.match(words)):
                number = self._end_of_statement(ahead)
            elif ahead > number and words and not words.startswith("'"):
                break
        return number

    def _end_of_statement(self, number: int) -> int:
        if _NOTE.match(self.words(number)) and ":" not in self.words(number):
            ends = (n for n in range(number, self.last + 1) if _END_OF_NOTE.match(self.words(n)))
            return next(ends, number)
        while number < self.last and re.search(r"(?<!\\)\\$", self.words(number)):
            number += 1
        return number

    def _end_of_frame(self, number: int) -> int:
        depth = 0
        while number < self.last:
            words = self.words(number)
            depth += bool(_OPENS_FRAME.match(words)) - bool(_ENDS_FRAME.match(words))
            if depth <= 0:
                return number
            number = self._end_of_statement(number) + 1
        return self.last - bool(_LAST_LINE.match(self.words(self.last)))
