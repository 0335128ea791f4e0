"""The statements of a Mermaid state diagram."""

import re
from collections.abc import Iterator

from invcheck.model.machine import VertexKind
from invcheck.notations.diagram.machines import STEREOTYPES, MachineSheet, Node
from invcheck.notations.diagram.sheet import lines_until, shown_name
from invcheck.notations.mermaid.semicolons import statements_in
from invcheck.notations.scanning import Text

_ID = r'(?:"[^"]++"|(?:[^\s\x00-\x1f:{};<-]|-(?!-|>)|</?\w++/?>)++)'
_CLASS = r"(?:\s*+:::\s*+\w++(?:-\w++)*+)?"
_END = r"(?=\}|(?<=\s)#)|$"
_ARROW = re.compile(
    rf"(?P<source>{_ID}){_CLASS}\s*+-->\s*+(?P<target>{_ID}){_CLASS}\s*+(?::(?P<label>.*)|{_END})"
)
_WORDS = r"(?:\[\*\]|\w++(?: ++\w++)*+)"
_WORDY_ARROW = rf"(?P<source>{_WORDS})\s*+-->\s*+(?P<target>{_WORDS})\s*+(?::(?P<label>.*))?"
_LAYOUT = re.compile(
    r"(?:classDef|class|style|click|scale|direction|hide)\s++(?!-->|:)", re.IGNORECASE
)
_DECLARATION = (
    rf'(?i:state)\s++(?:"(?P<shown>[^"]*+)"\s*+(?i:as)\s++)?(?P<state>{_ID}){_CLASS}'
    r'(?:\s++(?i:as)\s++"(?P<late>[^"]*+)")?'
    r"\s*+(?:(?:<<|\[\[)(?P<kind>[\w*]++)(?:>>|\]\]))?\s*+(?::(?P<text>.*)|(?=[{}#])|$)"
)
_DESCRIPTION = rf"(?P<state>{_ID}){_CLASS}\s*+(?::(?P<text>.*)|{_END})"
_NOTE = rf"(?i:note\s++(?:left|right)\s++of)\s++(?P<state>{_ID})\s*+(?::(?P<text>.*))?"


class StateReader:
    def __init__(self, sheet: MachineSheet):
        self.sheet = sheet
        self._declared: Node | None = None
        self._described: set[str] = set()

    def read(self, line: Text, rest: Iterator[Text]) -> None:
        if _LAYOUT.match(line.text):
            return
        for statement in statements_in(line, _starts_statement, self.sheet):
            while statement:
                statement = statement[self._read_first(statement, rest) :]

    def finish(self) -> None:
        self.sheet.finish()

    def _read_first(self, line: Text, rest: Iterator[Text]) -> int:
        """Read the statement that the line starts with, and tell how long it is."""
        if line.text.startswith("{"):
            self.sheet.open(self._declared, self._declared.span if self._declared else line.span)
            return 1
        if line.text.startswith("#"):
            return len(line.text)
        self._declared = None
        if line.text.startswith("}"):
            self.sheet.close(line.span)
            return 1
        if found := _ARROW.match(line.text):
            self._arrow(line, found)
        elif found := re.match(_DECLARATION, line.text):
            self._declare(line, found)
        elif found := re.fullmatch(_NOTE, line.text):
            one_line = found["text"] is not None
            text = line.group(found, "text") if one_line else lines_until(r"end\s*note", line, rest)
            if found["state"] != "[*]":
                node = self.sheet.node(found["state"].strip('"'), line.span)
                self.sheet.describe(node, text, in_note=True)
        elif found := re.fullmatch(r"--++", line.text):
            self.sheet.next_region()
        elif found := re.match(_DESCRIPTION, line.text):
            if found["state"] != "[*]":
                self._describe(self._state(line.group(found, "state")), line.group(found, "text"))
        elif found := re.fullmatch(_WORDY_ARROW, line.text):
            message = "Mermaid makes a state of each word, so its picture is not what is checked"
            self.sheet.warn(line.span, message, 'give the state a name: `state "Two words" as two`')
            self._arrow(line, found)
        elif not re.match(r'(?i)note\s+"', line.text) and not _LAYOUT.match(line.text):
            self.sheet.pass_over(line)
        return found.end() if found else len(line.text)

    def _arrow(self, line: Text, found: re.Match[str]) -> None:
        source = self._state(line.group(found, "source"), "initial")
        target = self._state(line.group(found, "target"), "final", moves=False)
        self.sheet.arrow(source, target, line.group(found, "label"), line.span)

    def _state(self, name: Text, terminal: VertexKind = "final", *, moves: bool = True) -> Node:
        """A state lies in the last composite that mentions it, but an arrow may lead out to it."""
        if name.text == "[*]":
            return self.sheet.pseudostate(terminal, name.span)
        node = self.sheet.node(name.text.strip('"'), name.span)
        if "<" in node.name and node.id not in self._described:
            node.name = shown_name(Text(node.id, name.start)) or node.id
        if moves:
            self.sheet.move_here(node)
        return node

    def _declare(self, line: Text, found: re.Match[str]) -> None:
        node = self._declared = self._state(line.group(found, "state"))
        node.span = line.span
        self.sheet.move_here(node, settle=True)
        node.kind = STEREOTYPES.get((found["kind"] or "").lower(), node.kind)
        if shown := line.group(found, "shown") or line.group(found, "late"):
            self._described.add(node.id)
            self.sheet.show_as(node, shown)
        self._describe(node, line.group(found, "text"))

    def _describe(self, node: Node, text: Text) -> None:
        """The picture shows a state's first description in place of its name."""
        if text and not self.sheet.describe(node, text) and node.id not in self._described:
            self._described.add(node.id)
            node.aliases.append(shown_name(text))


def _starts_statement(text: str) -> bool:
    return bool(_ARROW.match(text) or re.match(r"(?i)state\s|\}$", text))
