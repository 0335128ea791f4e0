"""Building a scenario from the lifelines, arrows, frames and notes that a diagram draws."""

import re
from collections.abc import Sequence
from typing import Literal, cast

from invcheck.model.document import Document
from invcheck.model.limits import MOST_NESTING
from invcheck.model.names import loose
from invcheck.model.scenario import (
    Fragment,
    Lifeline,
    Mark,
    Message,
    Mode,
    Operand,
    Ref,
    Scenario,
    Statement,
)
from invcheck.model.source import InputError, Parameter, Span
from invcheck.notations import declarations
from invcheck.notations.diagram.fragments import Frame
from invcheck.notations.diagram.markup import plain
from invcheck.notations.diagram.messages import read_wording
from invcheck.notations.diagram.notes import read_note, read_wide_note
from invcheck.notations.diagram.sheet import (
    MODES,
    OPERATORS,
    SCENARIO_ANNOTATIONS,
    Origin,
    Sheet,
    shown_name,
)
from invcheck.notations.scanning import Text
from logic.limits import make_room
lazy from invcheck.notations.inv.blocks import Line
lazy from invcheck.notations.inv.scenarios import read_scenario

Kind = Literal["call", "signal", "reply"]

_TYPED = re.compile(r"[^:]*+:\s*+(?:\w++::)*+([^\W\d][\w ]*+)")


class ScenarioSheet(Sheet):
    keywords = SCENARIO_ANNOTATIONS

    def __init__(self, document: Document, origin: Origin):
        super().__init__(document, origin)
        self.lifelines: dict[str, Lifeline] = {}
        self.marked: set[str] = set()
        """The lifelines on which a note has spoken of a state or a formula."""
        self._arrows = 0
        self._edges: set[str] = set()
        self._body: list[Statement] = []
        self._frames: list[Frame] = []
        self._declared: list[Lifeline] = []
        self._next_frame: tuple[str, Text, Span] | None = None
        self._mode: Mode = "visible"
        self._parameters: tuple[Parameter, ...] = ()

    def lifeline(self, code: str, span: Span, shown: Text | None = None) -> str:
        """Mention a lifeline, or with `shown` give it the text in its box."""
        if code in self._edges:
            return ""
        if code not in self.lifelines or shown:
            label = shown_name(shown or Text(code, span))
            typed = _TYPED.fullmatch(label)
            machine = typed[1] if typed else ""
            self.lifelines[code] = Lifeline(code, span, machine, "" if label == code else label)
        return code

    def add(self, *statements: Statement) -> None:
        (self._frames[-1].sections[-1][2] if self._frames else self._body).extend(statements)

    def message(
        self, sender: str, receivers: Sequence[str], label: Text, span: Span, kind: Kind
    ) -> None:
        self._refuse_waiting_annotation()
        self._arrows += 1
        name, args, text, others, repeated = read_wording(label)
        sent = tuple(Message(sender, to, name, span, args, kind, text, others) for to in receivers)
        if repeated:
            self.add(Fragment("loop", (Operand(sent, span, repeated),), span))
        else:
            self.add(*sent)

    def note(self, lifelines: Sequence[str], text: Text, span: Span) -> None:
        if len(set(lifelines)) == 1 and lifelines[0]:
            said = list(read_note(lifelines[0], plain(text), span, self))
            self.add(*said)
            if any(not isinstance(each, Mark) or each.explicit for each in said):
                self.marked.add(lifelines[0])
        else:
            self.add(*read_wide_note(lifelines, plain(text), span, self))

    def refer(self, lifelines: Sequence[str], text: Text, span: Span) -> None:
        wording = read_wording(text)
        self.add(Ref(wording.name, span, wording.args, over=tuple(lifelines)))

    def open(self, operator: str, caption: Text, span: Span) -> None:
        """Start a frame. An annotation on the line above gives it another operator."""
        if self._next_frame:
            operator, caption, _ = self._next_frame
            self._next_frame = None
        self._frames.append(Frame(operator, [(caption, span, [])]))
        if len(self._frames) == MOST_NESTING + 1:
            raise InputError(span, f"frames are nested more than {MOST_NESTING} deep")
        make_room(2 * min(len(self._frames), MOST_NESTING))

    def divide(self, keyword: str, caption: Text, span: Span) -> None:
        """Start the next part of a frame."""
        if not self._frames:
            raise InputError(span, f"this `{keyword}` is in no frame")
        frame = self._frames[-1]
        if (frame.operator, keyword) == ("critical", "option"):
            frame.operator = "options"
        frame.sections.append((caption, span, []))

    def close(self, span: Span) -> None:
        if not self._frames:
            raise InputError(span, "this `end` closes nothing")
        self.add(*self._frames.pop().statements())

    def annotate(self, keyword: str, statement: Text, rest: Text) -> None:
        second = re.match(r"(?i:scenario\b)|$", rest.text)
        if keyword in OPERATORS:
            self._refuse_waiting_annotation()
            self._next_frame = keyword, rest, statement.span
        elif keyword in MODES and second:
            self._mode = cast("Mode", keyword)
            self._name_scenario(rest[second.end() :])
        elif keyword == "edge":
            self._make_edge(declarations.read_name(rest), rest.span)
        elif keyword == "scenario":
            self._name_scenario(rest)
        else:
            head = Text("annotation", statement.start)
            read = read_scenario(head, self.span, "visible", [Line(statement)], self.errors)
            self._declared += read.lifelines
            self.add(*read.body)

    def finish(self) -> None:
        self._refuse_waiting_annotation()
        if self._frames:
            self.left_open(self._frames[-1].sections[0][1], "end")
        self.read_each([self.span] * len(self._frames), self.close)
        written = len(self.lifelines), self._arrows
        self._apply_declared()
        if self.is_sound() and self._body:
            name, *aliases = self.names
            scenario = Scenario(
                name,
                self.span,
                tuple(self.lifelines.values()),
                tuple(self._body),
                self._mode,
                self._parameters,
                lenient=True,
                written=written,
                aliases=tuple(aliases),
            )
            self.document.scenarios.append(scenario)

    def _make_edge(self, code: str, span: Span) -> None:
        if self._body or self._frames:
            raise InputError(span, "`@edge` must come before the first message")
        self._edges.add(code)
        self.lifelines.pop(code, None)

    def _name_scenario(self, signature: Text) -> None:
        if signature:
            self.declared_name, self._parameters = declarations.read_signature(signature)

    def _refuse_waiting_annotation(self) -> None:
        if self._next_frame:
            (operator, _, span), self._next_frame = self._next_frame, None
            hint = "put it on the line above a `rect` or `group`"
            self.errors.append(InputError(span, f"no frame follows this `@{operator}`", hint))

    def _apply_declared(self) -> None:
        """Join each `@lifeline` to the lifeline that is drawn with that name or label."""
        if not self._declared:
            return
        drawn = self.lifelines.values()
        codes = {loose(name): line.name for line in drawn for name in (line.label, line.name)}
        for declared in self._declared:
            name = declared.name
            own = self.lifelines.get(name) or self.lifelines.get(codes.get(loose(name), ""))
            if own:
                declared = declared._replace(
                    name=own.name, label=own.label, machine=declared.machine or own.machine
                )
            self.lifelines[declared.name] = declared
