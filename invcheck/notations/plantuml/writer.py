"""How PlantUML is written."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import ClassVar

from invcheck.model.document import Model
from invcheck.model.machine import VertexKind
from invcheck.notations.files import TEXT_READERS
from invcheck.notations.writing.diagrams import diagrams_of
from invcheck.notations.writing.style import Diagram, Style


class PlantUML(Style):
    comment_mark = "'"
    keywords = frozenset(
        {"as", "title", "header", "footer", "legend", "caption", "note", "hnote", "rnote", "end"}
        | {"else", "also", "return", "hide", "show", "remove", "restore", "scale", "skinparam"}
        | {"state", "alt", "opt", "loop", "par", "break", "critical", "group", "ref", "newpage"}
        | {"autonumber", "mainframe"}
    )
    stereotypes: ClassVar[Mapping[VertexKind, str]] = {
        "final": "end",
        "choice": "choice",
        "fork": "fork",
        "join": "join",
        "history": "history",
        "deep history": "history*",
        "entrypoint": "entryPoint",
        "exitpoint": "exitPoint",
    }
    arrows: ClassVar[Mapping[str, str]] = {"call": "->", "signal": "->>", "reply": "-->"}
    edges = "[", "]"
    crosses_regions = False
    entity = "&#%d;"
    special = r"\$(?=\w)"

    def text(self, diagram: Diagram) -> str:
        settings = ["hide empty description"] if diagram.kind == "state" else []
        title = f"title {self.escaped(diagram.title)}"
        return "\n".join(["@startuml", title, *settings, *diagram.lines, "@enduml\n"])

    def wrote(self, file: str, first_line: str) -> bool:
        reader = TEXT_READERS.get(PurePosixPath(file).suffix.lower())
        return (
            reader in ("plantuml.reader", "markdown")
            and "sequencediagram" not in first_line.lower()
        )

    def enclosed(self, lines: list[str]) -> str:
        start = [] if any("@startuml" in line.lower() for line in lines) else ["@startuml"]
        end = [] if "@enduml" in lines[-1].lower() else ["@enduml"]
        return "\n".join([*start, *lines, *end, ""])

    def file(self, texts: Sequence[str]) -> str:
        return "\n".join(texts)

    def pseudostate(self, code: str, name: str, stereotype: str) -> str:
        shown = "" if name == code else f'"{self.escaped(name)}" as '
        return f"state {shown}{code} <<{stereotype}>>"

    def on_composite(self, code: str, descriptions: Sequence[str]) -> list[str]:
        return [f"{code} : {self.escaped(line)}" for line in descriptions]

    def participant(self, code: str, label: str = "") -> str:
        shown = f'"{self.escaped(label)}" as ' if label not in ("", code) else ""
        return f"participant {shown}{_named(code)}"

    def message(self, sender: str, arrow: str, receiver: str, label: str) -> str:
        line = f"{sender} {arrow} {receiver}".replace("[ ", "[").replace(" ]", "]")
        return f"{line} : {self.escaped(label)}" if label else line

    def note(self, lifelines: Iterable[str], text: str, colour: str = "") -> str:
        over = ", ".join(map(_named, lifelines))
        return f"hnote over {over}{colour and f' #{colour}'} : {self.escaped(text)}"

    def frame(self, operator: str, caption: str, operands: int) -> list[str]:
        return [f"group {operator}{caption and f' [{self.escaped(caption)}]'}"]

    def separator(self, operator: str) -> str:
        return "else"

    def divider(self, text: str) -> str:
        return f"== {self.escaped(text)} =="


STYLE = PlantUML()


def write(model: Model) -> str:
    return diagrams_of(model, STYLE)


def _named(code: str) -> str:
    return code if code.isidentifier() else f'"{code}"'
