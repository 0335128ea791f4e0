"""How Mermaid is written."""

from collections.abc import Iterable, Mapping, Sequence
from json import dumps
from typing import ClassVar

from invcheck.model.document import Model
from invcheck.model.machine import VertexKind
from invcheck.notations.writing.diagrams import diagrams_of
from invcheck.notations.writing.phrasing import indented
from invcheck.notations.writing.style import Diagram, Style

_HEADERS = {"state": "stateDiagram-v2", "sequence": "sequenceDiagram"}


class Mermaid(Style):
    comment_mark = "%%"
    keywords = frozenset(
        {"as", "state", "note", "class", "classdef", "style", "click", "href", "default", "scale"}
        | {"direction", "hide", "title", "acctitle", "accdescr", "statediagram", "sequencediagram"}
        | {"participant", "actor", "box", "create", "destroy", "activate", "deactivate", "over"}
        | {"alt", "else", "opt", "loop", "par", "par_over", "and", "critical", "option", "break"}
        | {"rect", "end", "autonumber", "off", "link", "links", "properties", "details", "root"}
    )
    stereotypes: ClassVar[Mapping[VertexKind, str]] = {k: k for k in ("choice", "fork", "join")}
    arrows: ClassVar[Mapping[str, str]] = {"call": "->>", "signal": "-)", "reply": "-->>"}
    edges = None
    crosses_regions = True
    entity = "#%d;"
    special = r"[;#]|:(?=:|$)|(?<=:):"

    def text(self, diagram: Diagram) -> str:
        front_matter = ["---", f"title: {dumps(diagram.title, ensure_ascii=False)}", "---"]
        return "\n".join([*front_matter, _HEADERS[diagram.kind], *indented(diagram.lines), ""])

    def wrote(self, file: str, first_line: str) -> bool:
        return first_line.lower().startswith(_HEADERS["sequence"].lower())

    def enclosed(self, lines: list[str]) -> str:
        return "\n".join([*lines, ""])

    def file(self, texts: Sequence[str]) -> str:
        """A Mermaid file holds one diagram, so several become Markdown."""
        return texts[0] if len(texts) == 1 else "\n".join(f"```mermaid\n{t}```\n" for t in texts)

    def pseudostate(self, code: str, name: str, stereotype: str) -> str | None:
        return f"state {code} <<{stereotype}>>" if name == code else None

    def on_composite(self, code: str, descriptions: Sequence[str]) -> list[str]:
        """Mermaid draws no description on such a state, but does draw a note."""
        lines = indented(map(self.escaped, descriptions))
        return [f"note right of {code}", *lines, "end note"] if lines else []

    def participant(self, code: str, label: str = "") -> str:
        return f"participant {code}" + (f" as {self.escaped(label)}" * (label not in ("", code)))

    def message(self, sender: str, arrow: str, receiver: str, label: str) -> str:
        return f"{sender}{arrow}{receiver}: {self.escaped(label)}"

    def note(self, lifelines: Iterable[str], text: str, colour: str = "") -> str:
        return f"Note over {','.join(lifelines)}: {self.escaped(text)}"

    def frame(self, operator: str, caption: str, operands: int) -> list[str]:
        shown = f"par {operator}" if operands > 1 else "rect rgba(128, 128, 128, 0.1)"
        return [self.annotation(f"{operator} {caption}".rstrip()), shown]

    def separator(self, operator: str) -> str:
        return "else" if operator == "alt" else "and"

    def divider(self, text: str) -> str:
        return self.comment(f"== {text} ==")


STYLE = Mermaid()


def write(model: Model) -> str:
    return diagrams_of(model, STYLE)
