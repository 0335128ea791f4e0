"""The statements of a PlantUML state diagram."""

import re
from collections import Counter

from invcheck.model.machine import TOP, VertexKind
from invcheck.model.source import Span
from invcheck.notations.diagram.machines import STEREOTYPES, MachineSheet, Node, Place
from invcheck.notations.plantuml.outline import DECORATION, Statement
from invcheck.notations.scanning import Text

_CODE = r'(?:\w++(?:(?:\.|::)\w++)*+|"[^"]++")'
_END = rf"\[\*\]|(?:{_CODE})?\[[Hh]\*?\]|==++\s*+[\w.]++\s*+==++|{_CODE}"
_STYLE = r"(?:\[[^\[\]]*+\])?"
_ARROW = re.compile(
    rf"(?P<left>{_END})(?P<left_look>(?:\s*+(?:<<[^<>]*+>>|#\w++))*+)\s*+"
    r"(?:x?(?P<back><)|x(?=-)|o(?=<)<)?"
    rf"(?P<shaft>-++{_STYLE}(?:(?i:left|right|up|down|le|ri|do|[lrud])(?=[-\[>]))?{_STYLE}-*+)"
    r"(?:(?P<head>>(?:o\s)?)|x\s)?\s*+"
    rf"(?P<right>{_END})(?P<right_look>(?:\s*+(?:<<[^<>]*+>>|#\w++))*+)\s*+(?::(?P<label>.*))?"
)
_DECLARATION = (
    rf"\w+\s++(?P<first>{_CODE})(?:\s++(?i:as)\s++(?P<second>{_CODE}))?(?P<look>{DECORATION})"
    r"\s*+(?:(?P<open>\{|(?i:begin))\s*+(?P<close>\})?|:(?P<text>.*))?"
)
_DESCRIPTION = rf"(?P<state>{_CODE})\s*+:(?P<text>.*)"
_LINK = r"(\w++)\s*+<?[-.][^\s:]{0,200}?\s*+(\w++)\s*+(?::.*)?"
_NOTE = rf"(?i)note\s+(?:left|right|top|bottom)(?:\s+of\s+(?P<state>{_CODE}|\[\*\]))?"


class StateReader:
    def __init__(self, sheet: MachineSheet):
        self.sheet = sheet
        self._latest: Node | None = None
        self._notes: dict[str, Text] = {}
        self._noted: list[tuple[str, Text]] = []
        self._bars: set[str] = set()
        self._ways_out: Counter[str] = Counter()
        self._captions: list[Statement] = []
        self._frames: dict[str, Span] = {}
        self._dots_nest = True

    def read(self, statement: Statement) -> None:
        word, line, body = statement
        if word == "note" and body is not None:
            self._note(line, body)
        elif self._links_note(line):
            return
        elif (arrow := _ARROW.fullmatch(line.text)) and (arrow["head"] or "<" in line.text):
            self._arrow(line, arrow)
        elif word in ("state", "frame") and (declared := re.fullmatch(_DECLARATION, line.text)):
            self._declare(word, line, declared)
        elif re.fullmatch(r"\}|(?i:end\s?state)", line.text):
            self.sheet.close(line.span)
        elif re.fullmatch(r"--++|\|\|++", line.text):
            self.sheet.next_region()
        elif described := re.fullmatch(_DESCRIPTION, line.text):
            node = self._state(described["state"], line.span)
            self.sheet.describe(node, line.group(described, "text"))
        else:
            self.sheet.pass_over(line)

    def read_layout(self, statement: Statement) -> None:
        if separator := re.fullmatch(r"(?i)set\s+\w*separator\s+(\S+)", statement.line.text):
            self._dots_nest = separator[1] == "."
        else:
            self._captions.append(statement)

    def finish(self) -> None:
        """Read the notes, which may come before their states, and tell forks from joins."""
        nodes = self.sheet.nodes
        self.sheet.read_each(self._captions, self._caption)
        for span in (span for code, span in self._frames.items() if code in nodes):
            message = "an arrow ends at this frame, which is read as a state with nothing in it"
            self.sheet.warn(span, message, "write `state` for `frame`")
        noted = [(nodes[code], text) for code, text in self._noted if code in nodes]
        self.sheet.read_each(noted, lambda note: self._describe(*note))
        for bar in self._bars:
            nodes[bar].kind = "fork" if self._ways_out[bar] > 1 else "join"
        self.sheet.finish()

    def _caption(self, statement: Statement) -> None:
        """`Header : entry / read()` is no caption where a state has that name."""
        name, text = statement.line.partition(":")
        if name.text in self.sheet.nodes:
            self.sheet.describe(self.sheet.nodes[name.text], text)
        elif statement.body is not None:
            self.sheet.entitle(statement.body)

    def _describe(self, node: Node, text: Text) -> None:
        self.sheet.describe(node, text, in_note=True)

    def _declare(self, word: str, line: Text, found: re.Match[str]) -> None:
        code, shown = line.group(found, "first"), line.group(found, "second")
        if shown and not shown.text.startswith('"'):
            code, shown = shown, code
        node = None
        if word == "state":
            node = self._latest = self._state(code.text, code.span)
            node.span = line.span if not node.settled else node.span
            if self.sheet.place.state == TOP and not node.settled and "." not in code.text:
                node.place = self.sheet.place
            self.sheet.move_here(node, settle=True)
            _stereotype(node, found["look"])
            if shown:
                self.sheet.show_as(node, shown[1:-1] if shown.text.startswith('"') else shown)
            self.sheet.describe(node, line.group(found, "text"))
        else:
            self._frames[code.text] = line.span
        if found["open"] and not found["close"]:
            self.sheet.open(node, line.span)

    def _arrow(self, line: Text, found: re.Match[str]) -> None:
        sides = ("left", "right") if found["head"] else ("right", "left")
        kinds: tuple[VertexKind, ...] = ("initial", "final")
        ends = [
            self._end(line.group(found, side), kind)
            for side, kind in zip(sides, kinds, strict=True)
        ]
        for side, node in zip(sides, ends, strict=True):
            _stereotype(node, found[f"{side}_look"])
        if "hidden" not in found["shaft"].lower():
            self._ways_out[ends[0].id] += 1
            self.sheet.arrow(ends[0], ends[1], line.group(found, "label"), line.span)
            if found["head"] and found["back"]:
                self.sheet.arrow(ends[1], ends[0], line.group(found, "label"), line.span)

    def _end(self, name: Text, terminal: VertexKind) -> Node:
        if name.text == "[*]":
            return self.sheet.pseudostate(terminal, name.span)
        if name.text.endswith("]"):
            owner, _, letters = name.text.rpartition("[")
            kind: VertexKind = "deep history" if "*" in letters else "history"
            state = self._state(owner, name.span) if owner else None
            return self.sheet.pseudostate(kind, name.span, state)
        node = self._state(name.text.strip("= "), name.span)
        if name.text.startswith("="):
            self._bars.add(node.id)
        return node

    def _state(self, written: str, span: Span) -> Node:
        """`Outer.Inner` is the state `Inner` inside `Outer`."""
        code = written.strip('"')
        if "." not in written or code != written or code in self.sheet.nodes or not self._dots_nest:
            return self.sheet.node(code, span)
        first, *names = code.split(".")
        node = self.sheet.node(first, span)
        for name in names:
            place, known = Place(node.id), self.sheet.nodes.get(name)
            if known and known.place.state == node.id:
                node = known
            else:
                code = f"{node.id}.{name}" if known else name
                node = self.sheet.nodes.setdefault(code, Node(code, name, span, place))
        return node

    def _note(self, line: Text, body: Text) -> None:
        if named := re.search(r"(?i)\sas\s+([\w.]+)[^\"]*$", line.text[-200:]):
            self._notes[named[1]] = body
        elif re.search(r"(?i)\s(?:on|of)\s+link\b", line.text):
            self.sheet.note_on_arrow(body)
        elif beside := re.match(_NOTE, line.text):
            code = beside["state"] or (self._latest.id if self._latest else TOP)
            code = code.strip('"')
            self._noted.append((code if code in self.sheet.nodes else code.split(".")[-1], body))

    def _links_note(self, line: Text) -> bool:
        """Whether the line ties a floating note to a state."""
        link = self._notes and re.fullmatch(_LINK, line.text)
        for note, state in (link.groups(), link.groups()[::-1]) if link else ():
            if note in self._notes:
                self._noted.append((state, self._notes[note]))
                return True
        return False


def _stereotype(node: Node, look: str) -> None:
    for name in re.findall(r"<<\s*([\w*]+)\s*>>", look) if look else ():
        node.kind = STEREOTYPES.get(name.lower(), node.kind)
