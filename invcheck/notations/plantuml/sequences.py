"""The statements of a PlantUML sequence diagram."""

import re

from invcheck.model.scenario import Divider, Lifecycle
from invcheck.model.source import Span
from invcheck.notations.diagram.fragments import PLAIN, operator_named
from invcheck.notations.diagram.scenarios import Kind, ScenarioSheet
from invcheck.notations.diagram.sheet import shown_name
from invcheck.notations.plantuml.outline import DECORATION, Statement
from invcheck.notations.scanning import Text

PARTICIPANTS = (
    *("participant", "actor", "boundary", "control", "entity", "database", "collections", "queue"),
)
FRAMES = ("alt", "opt", "loop", "par", "par2", "break", "critical", "group", "partition")

_CODE = r'(?:[\w.@]++|"[^"]++")'
_NAMED = rf"{_CODE}(?:\s*+(?<![\w.@])(?i:as)\b\s*+{_CODE})?"
_ANCHOR = r"(?:\{\w++\}\s*+)?"
MESSAGE = re.compile(
    rf"(?:&\s*+)?{_ANCHOR}(?:(?P<left>{_NAMED})|[\[\]?])?{_ANCHOR}\s*+"
    r"(?P<tail>(?:[oxOX]|\(\d++\))?(?:<<?_?|//?|\\\\?)?)"
    r"(?P<shaft>-++(?:\[[^\[\]]*+\]-*+)?|\[[^\[\]]*+\]-++)"
    r"(?P<head>(?:_?>>?|//?|\\\\?)?(?:[oxOX](?=[\s\[\]?])|\(\d++\))?)\s*+"
    rf"(?:(?P<right>{_NAMED})(?P<more>(?:\s++&\s++{_CODE})*+)|[\[\]?])?\s*+{_ANCHOR}"
    rf"(?P<life>(?:(?:\+\+|--|\*\*|!!)\s*+)*+){DECORATION}\s*+(?::(?P<label>.*))?"
)
_PARTICIPANT = (
    rf"(?i:create\s++)?(?:(?i:{'|'.join(PARTICIPANTS)})\s++)?(?P<name>{_NAMED}){DECORATION}"
)
_NOTE = (
    r"(?i)(?:floating\s+)?\w+\s*+(?:<<.*?>>\s*+)?(?:#\w++\s++)?(?P<side>[a-z]++)(?:\s++of\b)?"
    rf"\s*+(?P<over>{_CODE}(?:\s*+,\s*+{_CODE})*+)?"
)
_SPACING = r"\.\.\..*|….*|\|\|\d*+\|++|\{\w++\}\s*+<->\s*+\{\w++\}.*|(?i:end\s?box)"


class SequenceReader:
    def __init__(self, sheet: ScenarioSheet):
        self.sheet = sheet
        self._latest = ("", "")
        """The sender and the receiver of the last message."""
        self._calls: list[tuple[str, str]] = []
        """The same for each message that started an activation which is still going on."""
        self._autoactivate = False
        self._columns: dict[str, int] = {}

    def read(self, statement: Statement) -> None:
        word, line, body = statement
        keyword = word in _KEYWORDS or word.startswith("end")
        if word in ("return", "else") and (arrow := MESSAGE.fullmatch(line.text)):
            keyword = not (is_message(arrow) and arrow["right"])
        if not (keyword and self._keyword(word, line, body)) and not self._symbols(line):
            self.sheet.pass_over(line)

    def read_layout(self, statement: Statement) -> None:
        if statement.body is not None:
            self.sheet.entitle(statement.body)

    def finish(self) -> None:
        self.sheet.finish()

    def _keyword(self, word: str, line: Text, body: Text | None) -> bool:
        rest = line[len(word) :]
        if word in PARTICIPANTS or word == "create":
            return self._participant(word, line, body)
        if word in ("note", "ref"):
            return body is not None and self._note(word, line, body)
        if word in ("activate", "deactivate", "destroy"):
            name = re.match(_CODE, rest.text)
            if name or word == "deactivate":
                self._live(word, self._lifeline(rest[: name.end()]) if name else "", line.span)
            return bool(name) or word == "deactivate"
        if word in FRAMES:
            self._open(word, _uncoloured(rest), line.span)
        elif word in ("else", "also"):
            self.sheet.divide(word, _uncoloured(rest), line.span)
        elif word == "return":
            caller, callee = self._calls.pop() if self._calls else self._latest
            if not (caller or callee):
                return False
            self._send(callee, [caller], _uncoloured(rest), line.span, "reply")
        elif word.endswith("newpage"):
            self.sheet.add(Divider(shown_name(rest), line.span))
        elif word == "autoactivate":
            self._autoactivate = rest.text.lower() != "off"
        elif word.startswith("end"):
            if word[3:] not in ("", *FRAMES) or rest.text.lower() == "box":
                return False
            self.sheet.close(line.span)
        return True

    def _symbols(self, line: Text) -> bool:
        if (arrow := MESSAGE.fullmatch(line.text)) and is_message(arrow):
            self._message(line, arrow)
        elif line.text.startswith("==") and line.text.endswith("=="):
            self.sheet.add(Divider(shown_name(line).strip("= "), line.span))
        elif short := re.fullmatch(rf"({_CODE})\s*+(\+\+|--)\s*+(?:#\w+)?", line.text):
            lifeline = self._lifeline(line.group(short, 1))
            self._live("activate" if short[2] == "++" else "deactivate", lifeline, line.span)
        else:
            return bool(re.fullmatch(_SPACING, line.text))
        return True

    def _participant(self, word: str, line: Text, box: Text | None) -> bool:
        found = re.fullmatch(_PARTICIPANT, line.text)
        if found:
            code = self._lifeline(line.group(found, "name"), line.span)
            if box:
                self.sheet.lifeline(code, line.span, Text(box.text.split("\n")[0], box.start))
            if word == "create":
                self.sheet.add(Lifecycle("create", code, line.span))
        return bool(found)

    def _lifeline(self, named: Text, span: Span | None = None) -> str:
        """`a`, `"Long name"`, `"Long name" as a`, `a as "Long name"` or `Name as a`."""
        if named.text in self.sheet.lifelines:
            return named.text
        names = [named.group(found, 0) for found in re.finditer(_CODE, named.text)]
        code, shown = names[-1], names[0]
        if code.text.startswith('"') and not shown.text.startswith('"'):
            code, shown = shown, code
        label = Text(shown.text.strip('"'), shown.start) if len(names) > 1 else None
        name = self.sheet.lifeline(code.text.strip('"'), span or named.span, label)
        self._columns.setdefault(name, len(self._columns))
        return name

    def _message(self, line: Text, arrow: re.Match[str]) -> None:
        left, right = (
            self._lifeline(line.group(arrow, side)) if arrow[side] else ""
            for side in ("left", "right")
        )
        others = [self._lifeline(name) for name in line.group(arrow, "more").cut(_AMPERSAND)]
        tail, head, shaft = arrow["tail"].lower(), arrow["head"].lower(), arrow["shaft"].lower()
        if not _POINT.search(head) and (_POINT.search(tail) or "x" not in head):
            left, right, head = right, left, tail
        if "hidden" in shaft:
            return
        dashed = re.sub(r"\[.*\]", "", shaft) != "-" or "dashed" in shaft or "dotted" in shaft
        thin = any(point in head for point in (">>", "<<", "//", "\\\\"))
        kind: Kind = "reply" if dashed else "signal" if thin else "call"
        life, span = arrow["life"] or "", line.span
        if "**" in life and right:
            self.sheet.add(Lifecycle("create", right, span))
        lost = "x" in head and left
        self._send(left, ["" if lost else right, *others], line.group(arrow, "label"), span, kind)
        self._latest = left, right
        if self._autoactivate and not life and not lost:
            life = "--" if dashed else "++"
        for sign in re.findall(r"\+\+|--|!!", life) if life else ():
            word = {"++": "activate", "--": "deactivate", "!!": "destroy"}[sign]
            self._live(word, left if sign == "--" else right, span)

    def _send(self, sender: str, to: list[str], label: Text, span: Span, kind: Kind) -> None:
        self.sheet.message(sender, to, label, span, kind)
        self._latest = sender, to[0]

    def _live(self, word: str, lifeline: str, span: Span) -> None:
        if word == "activate":
            if lifeline in self._latest:
                self._calls.append(self._latest)
        elif self._calls and (not lifeline or lifeline in self._calls[-1]):
            self._calls.pop()
        if word == "destroy" and lifeline:
            self.sheet.add(Lifecycle("destroy", lifeline, span))

    def _open(self, word: str, caption: Text, span: Span) -> None:
        if word == "group":
            word, caption = operator_named(caption)
        self.sheet.open({"par2": "par", "partition": PLAIN}.get(word, word), caption, span)

    def _note(self, word: str, line: Text, body: Text) -> bool:
        found = re.match(_NOTE, line.text)
        if not found:
            return False
        side, over = found["side"].lower(), line.group(found, "over")
        lifelines = [self._lifeline(name) for name in over.split(",")]
        if word == "ref":
            self.sheet.refer(lifelines, body, line.span)
            return True
        if not lifelines and side in ("left", "right"):
            ends = sorted(filter(None, self._latest), key=self._columns.__getitem__)
            ends = [end for end in ends if end in self.sheet.marked] or ends
            lifelines = ends[:1] if side == "left" else ends[-1:]
        self.sheet.note(lifelines, body, line.span)
        return True


_KEYWORDS = {
    *(*PARTICIPANTS, *FRAMES, "create", "note", "ref", "activate", "deactivate", "destroy"),
    *("else", "also", "return", "newpage", "@newpage", "autoactivate", "box"),
}
_POINT = re.compile(r"[<>/\\]")
_AMPERSAND = re.compile("&")


def is_message(arrow: re.Match[str]) -> bool:
    """Whether a match of `MESSAGE` has a head and a lifeline, unlike `a -- b`."""
    pointed = (arrow["tail"] + arrow["head"]).strip("oO")
    return bool(pointed and (arrow["left"] or arrow["right"]))


def _uncoloured(text: Text) -> Text:
    colours = re.match(r"(?:#\w++\s*+){1,2}", text.text)
    return text[colours.end() :] if colours else text
