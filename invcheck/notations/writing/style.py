"""What differs between writing PlantUML and writing Mermaid."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import ClassVar, Literal, NamedTuple

from invcheck.model.machine import VertexKind

_MARKUP = (
    r"[\\~`]|[#&](?=#?\w+;)|<(?=[/&$:A-Za-z])|%(?=%|\w+\()|\[(?=\[)|/(?=')"
    r'|(?P<doubled>[*/"-]|(?<![^\W_])_)(?=(?P=doubled))'
)


class Diagram(NamedTuple):
    kind: Literal["state", "sequence"]
    title: str
    lines: list[str]


class Style(ABC):
    """Each method gives one line or several. Texts are users' own, and are escaped here."""

    comment_mark: ClassVar[str]
    keywords: ClassVar[frozenset[str]]
    """The words that cannot name a state or a lifeline."""
    stereotypes: ClassVar[Mapping[VertexKind, str]]
    arrows: ClassVar[Mapping[str, str]]
    edges: ClassVar[tuple[str, str] | None]
    """The ends of a found and of a lost message, if the notation has them."""
    crosses_regions: ClassVar[bool]
    """Whether an arrow can be drawn between bodies inside a state's second or later region."""
    entity: ClassVar[str]
    special: ClassVar[str]
    """A pattern for what the notation would not show as it is, beside the usual markup."""

    def escaped(self, text: str) -> str:
        pattern = f"{_MARKUP}|{self.special}"
        return re.sub(pattern, lambda found: self.entity % ord(found[0]), " ".join(text.split()))

    def comment(self, text: str) -> str:
        return f"{self.comment_mark} {' '.join(text.split())}"

    def annotation(self, statement: str) -> str:
        return f"{self.comment_mark} @{statement}"

    @abstractmethod
    def text(self, diagram: Diagram) -> str: ...

    @abstractmethod
    def wrote(self, file: str, first_line: str) -> bool:
        """Whether a user's sequence diagram that starts so is in this notation."""

    @abstractmethod
    def enclosed(self, lines: list[str]) -> str:
        """The lines of a user's diagram as a text that can stand alone."""

    @abstractmethod
    def file(self, texts: Sequence[str]) -> str:
        """The texts of several diagrams in one."""

    @abstractmethod
    def pseudostate(self, code: str, name: str, stereotype: str) -> str | None:
        """`None` if the notation cannot show both the name and the stereotype."""

    @abstractmethod
    def on_composite(self, code: str, descriptions: Sequence[str]) -> list[str]:
        """The descriptions of a state that has others inside it."""

    @abstractmethod
    def participant(self, code: str, label: str = "") -> str: ...

    @abstractmethod
    def message(self, sender: str, arrow: str, receiver: str, label: str) -> str: ...

    @abstractmethod
    def note(self, lifelines: Iterable[str], text: str, colour: str = "") -> str: ...

    @abstractmethod
    def frame(self, operator: str, caption: str, operands: int) -> list[str]:
        """The start of a fragment that has no keyword of its own."""

    @abstractmethod
    def separator(self, operator: str) -> str:
        """The keyword between a fragment's operands."""

    @abstractmethod
    def divider(self, text: str) -> str: ...


def style_of(notation: str) -> Style:
    style: Style = import_module(f"invcheck.notations.{notation}.writer").STYLE
    return style
