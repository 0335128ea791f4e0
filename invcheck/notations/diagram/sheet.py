"""What reading any diagram involves: its names, its annotations and what is found wrong in it."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import ClassVar, NamedTuple

from invcheck.model.document import Document
from invcheck.model.findings import bad_input, finding
from invcheck.model.source import InputError, Span
from invcheck.notations import declarations
from invcheck.notations.diagram.markup import BREAK, bare_name, one_line, plain
from invcheck.notations.scanning import Text
from logic.errors import did_you_mean

_ANNOTATION = re.compile(r"@\s*+([A-Za-z]++)(?![\w@.-])")
_TRAILING_ANNOTATION = re.compile(r"(?:\s'|%%)\s*+@([a-z]++)\s")
_ANYWHERE = ("enum", "def", "bind", "alias")
MACHINE_ANNOTATIONS = (
    *("machine", "var", "const", "event", "internal", "where", "state", "on", "final", "choice"),
    *("junction", "fork", "join", "history", "deep", "entrypoint", "exitpoint", "terminate"),
    "transition",
)
MODES = ("complete", "visible", "free")
OPERATORS = ("neg", "assert", "seq", "strict", "ignore", "consider")
SCENARIO_ANNOTATIONS = (
    *("scenario", "lifeline", "gate", "var", "wait", "given", "invariant", "create", "destroy"),
    *("ref", "edge", *MODES, *OPERATORS),
)
_OTHER_TOOLS = (
    *("author", "brief", "copyright", "date", "deprecated", "details", "file", "id", "license"),
    *("name", "note", "owner", "param", "remark", "return", "see", "since", "status", "story"),
    *("title", "todo", "version", "start", "end", "startuml", "enduml"),
)
"""Tags of documentation, which are no misspelt annotations."""


class Source(NamedTuple):
    """The lines of a file, or of a block in it, without the blank ones."""

    lines: list[Text]
    heading: str = ""


class Origin(NamedTuple):
    """Where a diagram starts, under which heading, and the name on its first line."""

    span: Span
    heading: str = ""
    name: str = ""
    closes_itself: bool = False
    """Whether its renderer closes at the end what was left open."""


def source_of(document: Document) -> Source:
    numbered = enumerate(document.text.split("\n"), start=1)
    return Source([Text(line, Span(document.file, at)) for at, line in numbered if line.strip()])


class Sheet:
    """One diagram, as it is being read."""

    keywords: ClassVar[tuple[str, ...]]
    """The annotations that this kind of diagram takes."""

    def __init__(self, document: Document, origin: Origin):
        self.document = document
        self.span = origin.span
        self.errors: list[InputError] = []
        self.declared_name = ""
        self._origin = origin
        self._title = ""

    @property
    def names(self) -> list[str]:
        """What the diagram may be called, the most telling first."""
        stem = PurePosixPath(self.document.file).stem
        names = (self.declared_name, self._origin.name, self._title, self._origin.heading, stem)
        return [name for name in dict.fromkeys(names) if name]

    def entitle(self, title: Text) -> None:
        self._title = bare_name(shown_name(title))

    def read_each[Line](self, lines: Iterable[Line], read: Callable[[Line], None]) -> None:
        """Read every line, so that one mistake does not hide the next."""
        for line in lines:
            try:
                read(line)
            except InputError as error:
                self.errors.append(error)

    def warn(self, span: Span, message: str, hint: str = "") -> None:
        self.document.findings.append(finding("not-understood", span, message, help=hint))

    def pass_over(self, line: Text) -> None:
        self.warn(line.span, "this line is not understood, so the checks leave it out")

    def left_open(self, span: Span, closer: str) -> None:
        if self._origin.closes_itself:
            self.warn(span, f"this has no `{closer}`, so it takes in the rest of the diagram")
        else:
            self.errors.append(InputError(span, f"this has no `{closer}`"))

    def comment(self, text: Text) -> None:
        """Read a comment, which matters only if it is an annotation."""
        found = _ANNOTATION.match(text.text)
        if not found:
            return
        keyword, rest = found[1].lower(), text[found.end() :]
        if found.start(1) > 1:
            if keyword in (*self.keywords, *_ANYWHERE):
                hint = f"write `@{keyword}`, with no space"
                self.warn(text.span, "this is not read as an annotation", hint)
        elif keyword in self.keywords:
            self.annotate(keyword, text[1:], rest)
        elif keyword in _ANYWHERE:
            self._declare(keyword, rest)
        elif keyword in (*MACHINE_ANNOTATIONS, *SCENARIO_ANNOTATIONS):
            self.warn(text.span, f"`@{keyword}` has no meaning in this kind of diagram")
        elif keyword in _OTHER_TOOLS:
            return
        elif hint := did_you_mean(keyword, (*self.keywords, *_ANYWHERE)):
            self.warn(text.span, f"there is no annotation `@{keyword}`", hint)

    def warn_of_trailing_annotation(self, line: Text) -> None:
        found = "@" in line.text and _TRAILING_ANNOTATION.search(line.text)
        if found and found[1] in (*self.keywords, *_ANYWHERE):
            span = line[found.start(1) - 1 :].span
            self.warn(span, "this is not read as an annotation", "put it on a line of its own")

    def annotate(self, keyword: str, statement: Text, rest: Text) -> None:
        """Take an annotation: a statement of `.inv`, and the part of it after the keyword."""
        raise NotImplementedError

    def is_sound(self) -> bool:
        """Report the errors. With any, the diagram is left out of the model."""
        self.document.findings += map(bad_input, self.errors)
        self.document.broken += self.names if self.errors else []
        return not self.errors

    def _declare(self, keyword: str, rest: Text) -> None:
        match keyword:
            case "enum":
                self.document.enums.append(declarations.read_enum(rest))
            case "def":
                self.document.definitions.append(declarations.read_definition(rest))
            case _:
                synonyms = self.document.binds if keyword == "bind" else self.document.aliases
                synonyms.append(declarations.read_synonym(rest))


def shown_name(text: Text) -> str:
    return one_line(plain(text).text).lstrip("= ")


def lines_until(end: str, opening: Text, rest: Iterator[Text]) -> Text:
    """The lines before the one that matches `end`, as one text in which each keeps its place."""
    pieces: list[str] = []
    start, last = opening.start, 0
    for line in rest:
        if re.fullmatch(end, line.text, re.IGNORECASE):
            return Text("".join(pieces), start)
        if not pieces:
            start = line.start
        elif line.start.line > last:
            pieces.append("\n" * (line.start.line - last) + " " * (line.start.column - 1))
        else:
            pieces.append(BREAK)
        pieces.append(line.text)
        last = max(last, line.start.line)
    raise InputError(opening.span, "the text that starts here has no end, such as `end note`")
