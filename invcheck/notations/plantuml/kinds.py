"""Which kind of diagram a PlantUML block is. Nothing but its statements tells."""

import re
from collections.abc import Iterator
from typing import Literal

from invcheck.notations.plantuml.outline import Statement

_ONLY_IN_SEQUENCES = {
    *("participant", "activate", "deactivate", "autoactivate", "alt", "opt", "loop", "par"),
    *("ref", "return", "destroy"),
}
_OTHER_ELEMENTS = {
    *("class", "abstract", "interface", "enum", "annotation", "struct", "protocol", "exception"),
    *("package", "namespace", "object", "data", "diamond", "circle", "usecase", "component"),
    *("node", "artifact", "cloud", "folder", "file", "frame", "rectangle", "card", "agent"),
    *("storage", "stack", "hexagon", "person", "port", "label", "together", "archimate"),
    *("start", "stop", "if", "while", "repeat", "fork", "split", "switch"),
    *("robust", "concise", "clock", "binary", "analog", "salt", "nwdiag", "ditaa", "digraph"),
}
_WITH_MEMBERS = {*_OTHER_ELEMENTS, "entity"} - {"frame", "data"}
_FREE_TEXT = ("'", "title", "style", "note", "group", "else", "break", "critical", "box", "newpage")
_STATE = re.compile(r"\[\*\]|\[[Hh]\*?\]|^(?i:state)\s++[\w\"]")
_SEQUENCE_HINT = re.compile(r"(?i)[hr]?note\s++(?:over|across)\b|autonumber\b")
_STATE_HINT = re.compile(
    r"(?i)hide\s++empty\s++description|@(?:machine|state)\s|\w++\s*+:\s*+(?:entry|exit|do)\s*+/"
)
_OTHER_SIGNS = (
    r"^$|^\(|^\[[^-<ox\\/]|^\|[^|]|\{$|\(\*\)|<\||\|>|\.\.|<\.|\.>|[*+#]--[->\s]*+[\w\"]|--[*+#]\s"
    r"|\w\s++o?--?o?\s++\w"
    r"|-(?:left|right|up|down|le|ri|do|[lrud])-"
    r"|[->]\s*+(?:\([^\W\d]|\[\w[^\[\]]*+\]\s*+$|\"\"\s++(?!as\b|order\b)\w)"
)


def kind_of(statements: list[Statement], names: str) -> Literal["state", "sequence"] | None:
    """`names` are what the diagram is called, which settles a drawing of bare arrows."""
    drawn = list(_drawing(statements))
    heads = [re.sub(r'"[^"]*+"', '""', s.line.text).partition(":")[0].rstrip() for s in drawn]
    words = {s.word for s, head in zip(drawn, heads, strict=True) if not _describes(s, head)}
    if any(map(_STATE.search, heads)) and "participant" not in words:
        return "state"
    if words & _ONLY_IN_SEQUENCES or _any_starts(statements, _SEQUENCE_HINT):
        return "sequence"
    if words & _OTHER_ELEMENTS:
        return None
    if _any_starts(statements, _STATE_HINT):
        return "state"
    if "direction" in words or any(re.search(_OTHER_SIGNS, head) for head in heads):
        arrows = r"\w++(?:\s*+-[^>]*+>\s*+\w++)?|(?:left|top) to \w+ direction"
        only_arrows = all(re.fullmatch(arrows, head) for head in heads)
        return "state" if only_arrows and re.search("(?i)state|fsm|life.?cycle", names) else None
    noted = any(statement.word == "note" for statement in statements)
    return "sequence" if noted or any("-" in head for head in heads) else None


def _drawing(statements: list[Statement]) -> Iterator[Statement]:
    """Without what may say anything: captions, a class's members, an activity's further lines."""
    closers: tuple[str, ...] = ()
    for statement in statements:
        word, line = statement.word, statement.line.text
        is_rule = line.startswith(("==", "...", "||")) and "->" not in line
        if not closers and word not in _FREE_TEXT and not is_rule:
            yield statement
            if word in _WITH_MEMBERS and line.endswith("{"):
                closers = ("}",)
            elif line.startswith(":") and line.count(":") == 1:
                closers = (";",)
        if line.endswith(closers):
            closers = ()


def _describes(statement: Statement, head: str) -> bool:
    """Whether the keyword is only a name, as in `Stop : the motor is off`."""
    return head.lower() == statement.word and ":" in statement.line.text


def _any_starts(statements: list[Statement], pattern: re.Pattern[str]) -> bool:
    return any(pattern.match(statement.line.text) for statement in statements)
