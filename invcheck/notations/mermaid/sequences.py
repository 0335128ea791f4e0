"""The statements of a Mermaid sequence diagram."""

import re
from collections.abc import Iterator

from invcheck.model.scenario import Lifecycle
from invcheck.notations.diagram.fragments import PLAIN
from invcheck.notations.diagram.markup import one_line
from invcheck.notations.diagram.scenarios import Kind, ScenarioSheet
from invcheck.notations.mermaid.semicolons import statements_in
from invcheck.notations.scanning import Text

_FRAMES = {
    **{word: word for word in ("alt", "opt", "loop", "par", "break", "critical")},
    "par_over": "par",
    "rect": PLAIN,
    "box": PLAIN,
}
_PASSED_OVER = ("autonumber", "link", "links", "properties", "details")
_KEYWORDS = {
    *(*_FRAMES, *_PASSED_OVER, "participant", "actor", "create", "destroy", "note"),
    *("activate", "deactivate", "else", "and", "option", "end"),
}
_KEYWORD = re.compile(r"[A-Za-z_]++(?![\w.-]|\s*+(?:--?[>x)|\\/]|<<-))")
_ARROWS = (
    r"(?:<<)?--?>>?",
    r"--?(?:\)|\|[\\/]|\\\\|//)|(?P<back>[\\/]\||\\\\|//)--?",
    r"--?[xX]",
)
"""The surest first, since a name may hold `-x`."""
_WRAP = r"(?i):?(?:no)?wrap:"
_PARTICIPANT = r"(?P<name>.+?)(?:@\{(?P<settings>.*)\})?(?:\s(?i:as)\s(?P<shown>.*))?"
_NOTE = r"(?i)(?:over|(?:left|right)\s++of)\s(?P<over>[^:]++):(?P<text>.*)"


class SequenceReader:
    def __init__(self, sheet: ScenarioSheet):
        self.sheet = sheet
        self._doomed: list[Lifecycle] = []
        """A `destroy` stands above the lifeline's last message."""

    def read(self, line: Text, rest: Iterator[Text]) -> None:
        if "@{" in line.text and "}" not in line.text and _keyword(line.text):
            line = _with_settings(line, rest)
        for statement in statements_in(line, _starts_statement, self.sheet):
            word = _keyword(statement.text)
            if not (self._keyword(word, statement) if word else self._message(statement)):
                self.sheet.pass_over(statement)

    def finish(self) -> None:
        self.sheet.add(*self._doomed)
        self.sheet.finish()

    def _keyword(self, word: str, line: Text) -> bool:
        rest, span = _unwrapped(line[len(word) :]), line.span
        if word in _FRAMES:
            self.sheet.open(_FRAMES[word], rest, span)
        elif word in ("else", "and", "option"):
            self.sheet.divide(word, rest, span)
        elif word == "end":
            self.sheet.close(span)
            return not _arrow_in(rest.text.partition(":")[0]) or self._message(rest)
        elif word == "note":
            return self._note(rest, line)
        elif word in _PASSED_OVER or not rest:
            return word in _PASSED_OVER
        elif word == "create":
            declared = rest[len(_keyword(rest.text)) :] or rest
            self.sheet.add(Lifecycle("create", self._participant(declared, line), span))
        elif word == "destroy":
            self._doomed.append(Lifecycle("destroy", self._lifeline(rest), span))
        elif word in ("participant", "actor"):
            self._participant(rest, line)
        return True

    def _participant(self, text: Text, line: Text) -> str:
        found = re.fullmatch(_PARTICIPANT, text.text, re.DOTALL)
        assert found
        shown = _unwrapped(text.group(found, "shown"))
        alias = re.search(r"""alias["']?\s*:\s*["']([^"']+)""", found["settings"] or "")
        if alias and not shown:
            shown = Text(alias[1], text.start)
        if shown.text.startswith('"') and shown.text.endswith('"'):
            shown = shown[1:-1]
        return self.sheet.lifeline(one_line(found["name"]), line.span, shown)

    def _lifeline(self, name: Text) -> str:
        return self.sheet.lifeline(one_line(name.text), name.span)

    def _note(self, text: Text, line: Text) -> bool:
        if found := re.fullmatch(_NOTE, text.text):
            lifelines = [self._lifeline(name) for name in text.group(found, "over").split(",")]
            self.sheet.note(lifelines, _unwrapped(text.group(found, "text")), line.span)
        return bool(found)

    def _message(self, line: Text) -> bool:
        head = line.text.partition(":")[0]
        arrow = _arrow_in(head)
        if not arrow:
            return False
        left = line[: len(head[: arrow.start()].rstrip().removesuffix("()"))]
        signs = re.match(r"\s*+(?:\(\))?\s*+[-+]?", head[arrow.end() :])
        right = line[arrow.end() + (signs.end() if signs else 0) : len(head)]
        if not left or not right or re.search("[<>]", left.text + right.text):
            return False
        ends = [self._lifeline(left), self._lifeline(right)]
        sender, receiver = ends[::-1] if arrow.groupdict().get("back") else ends
        kind: Kind = "signal" if ")" in arrow[0] else "reply" if "--" in arrow[0] else "call"
        self.sheet.message(sender, [receiver], _unwrapped(line[len(head) + 1 :]), line.span, kind)
        self.sheet.add(*self._doomed)
        self._doomed.clear()
        return True


def _keyword(text: str) -> str:
    found = _KEYWORD.match(text)
    word = found[0].lower() if found else ""
    return word if word in _KEYWORDS else ""


def _arrow_in(head: str) -> re.Match[str] | None:
    return next(filter(None, (re.search(arrow, head) for arrow in _ARROWS)), None)


def _starts_statement(text: str) -> bool:
    head, colon, _ = text.partition(":")
    word = _keyword(text)
    in_prose = word in ("and", "option", "details", "link", "links", "create")
    return bool(word and not in_prose) or bool(colon and _arrow_in(head))


def _unwrapped(text: Text) -> Text:
    setting = "rap:" in text.text[:8].lower() and re.match(_WRAP, text.text)
    return text[setting.end() :] if setting else text


def _with_settings(line: Text, rest: Iterator[Text]) -> Text:
    """Join a participant's `@{ ... }` that runs over several lines."""
    pieces = [line.text]
    for following in rest:
        pieces.append(following.text)
        if "}" in following.text:
            break
    return Text(" ".join(pieces), line.start)
