"""Which kind of diagram a PlantUML block is. Nothing but its statements tells."""

import re
from typing import Literal

from invcheck.notations.plantuml.outline import Statement

_ONLY_IN_SEQUENCES = (
    *("participant", "activate", "deactivate", "autoactivate", "alt", "opt", "loop", "par"),
    *("box", "ref", "return", "destroy"),
)
_OTHER_ELEMENTS = (
    *("class", "abstract", "interface", "enum", "annotation", "struct", "protocol", "exception"),
    *("package", "namespace", "object", "map", "diamond", "circle", "usecase", "component"),
    *("node", "artifact", "cloud", "folder", "file", "frame", "rectangle", "card", "agent"),
    *("storage", "stack", "hexagon", "person", "port", "label", "together", "archimate"),
    *("start", "stop", "if", "while", "repeat", "fork", "split", "switch", "direction"),
    *("robust", "concise", "clock", "binary", "analog", "salt", "nwdiag", "ditaa", "digraph"),
)
_STATE = re.compile(r"\[\*\]|\[H\*?\]")
_OTHER_SIGNS = (
    r"^[:(]|^\[[^-<ox\\/]|^\|[^|]|\{$|\(\*\)|<\||\|>|\.\.|<\.|\.>|[*o+#]--\s|\s--[*+#]|\s--?\s"
    r"|-(?:left|right|up|down|le|ri|do|[lrud])-|[->]\s*+(?:[(\[]\w|\"[^\"]*+\"\s++(?!as\b)\w)"
)


def kind_of(statements: list[Statement], names: str) -> Literal["state", "sequence"] | None:
    """`names` are what the diagram is called, which settles a drawing of bare arrows."""
    words = {statement.word for statement in statements}
    lines = [s.line.text for s in statements if s.word not in ("'", "title", "style")]
    heads = [line.partition(":")[0] for line in lines]
    if any(re.match(r"(?i)state\s+[\w\"]", line) for line in lines):
        return "state"
    if words.intersection(_ONLY_IN_SEQUENCES) - _also_names(statements):
        if not any(head.startswith("[*]") for head in heads):
            return "sequence"
    if any(_STATE.search(head) for head in heads):
        return "state"
    if words.intersection(_OTHER_ELEMENTS) - {"direction"} - _also_names(statements):
        return None
    styles = " ".join(s.line.text.lower() for s in statements if s.word == "style")
    reacts = any(re.match(r"(?i)\w+\s*:\s*(?:entry|exit|do)\s*/", line) for line in lines)
    if "empty description" in styles or reacts:
        return "state"
    drawn = [
        s.line.text.partition(":")[0] or ":"
        for s in statements
        if s.word not in ("'", "title", "style", "note", "group", "else", "break", "critical")
        and not s.line.text.startswith(("==", "...", "||"))
    ]
    if "direction" in words or any(re.search(_OTHER_SIGNS, head) for head in drawn):
        called_so = re.search(r"(?i)state|fsm|life.?cycle", names)
        arrows = all(re.fullmatch(r"\w++\s*+(?:-[^>]*+>\s*+\w++\s*+)?", head) for head in drawn[:])
        return "state" if called_so and arrows else None
    return "sequence" if any("-" in head for head in drawn) or "note" in words else None


def _also_names(statements: list[Statement]) -> set[str]:
    """Keywords that start a line such as `Stop : the motor is off`."""
    return {s.word for s in statements if s.line.text[len(s.word) :].lstrip().startswith(":")}
