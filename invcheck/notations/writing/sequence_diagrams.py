"""A plain scenario as a sequence diagram."""

import re
from collections.abc import Callable, Iterable, Iterator

from invcheck.model.document import Model
from invcheck.model.resolve.casting import NO_MACHINE
from invcheck.model.scenario import (
    Divider,
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Message,
    Ref,
    Scenario,
    Statement,
    walk,
)
from invcheck.model.source import Else, Formula, Guard
from invcheck.notations.writing.naming import Unique, identifier, one_line, quoted
from invcheck.notations.writing.phrasing import Phrasing, among_objects, indented, was_ref
from invcheck.notations.writing.state_diagrams import codes_of
from invcheck.notations.writing.style import Diagram, Style

Notes = Callable[[Statement | None], Iterable[tuple[str, str]]]
"""Lifelines and texts for after a statement, or with `None` for the start."""

_KEYWORDS = ("alt", "opt", "loop", "break", "par", "critical")
_PLAIN_WORDS = re.compile(r"[^\W\d]\w*(?: [\w/]+)*")


class Cast:
    """The participants of a sequence diagram, and the arrows between them."""

    def __init__(self, labels: dict[str, str], style: Style, *, edged: bool):
        """`edged` says that some message is found or lost."""
        self._style = style
        unique = Unique(style.keywords)
        self.codes = {name: unique(identifier(name)) for name in labels}
        self.lines = [style.participant(self.codes[n], one_line(s)) for n, s in labels.items()]
        self._edges = style.edges or (unique("outside"),) * 2
        if edged and not style.edges:
            self.lines[:0] = (
                style.participant(self._edges[0]),
                style.annotation(f"edge {self._edges[0]}"),
            )

    def message(self, sender: str, receiver: str, label: str, kind: str = "call") -> str:
        source = self.codes[sender] if sender else self._edges[0]
        target = self.codes[receiver] if receiver else self._edges[1]
        return self._style.message(source, self._style.arrows[kind], target, label)


class SequenceWriter:
    def __init__(self, scenario: Scenario, model: Model, style: Style, notes: Notes = lambda _: ()):
        self._scenario = scenario
        self._style = style
        self._notes = notes
        messages = (each for each in walk(scenario.body) if isinstance(each, Message))
        self._cast = Cast(
            {line.name: line.label or line.name for line in scenario.lifelines},
            style,
            edged=any(not (message.sender and message.receiver) for message in messages),
        )
        self._codes = self._cast.codes
        self._objects = {
            line.name: (self._codes[line.name], codes_of(machine, style) if machine else {})
            for line in scenario.lifelines
            for machine in [model.machines.get(line.machine)]
        }
        self._words = Phrasing(among_objects(self._objects))
        self._could_be_bound = bool(model.machines)

    def diagram(self) -> Diagram:
        scenario = self._scenario
        mode = "" if scenario.mode == "visible" else f"{scenario.mode} "
        statements = [f"{mode}scenario {quoted(scenario.name)}"]
        for line in scenario.lifelines:
            if self._could_be_bound or line.mode:
                stated = line._replace(machine=line.machine or NO_MACHINE)
                statements.append(self._words.lifeline(self._codes[line.name], stated))
        annotations = map(self._style.annotation, statements)
        lines = [*self._cast.lines, *annotations, *self._noted(None), *self._body(scenario.body)]
        return Diagram("sequence", scenario.name, lines)

    def _noted(self, after: Statement | None) -> list[str]:
        return [self._style.note([self._codes[on]], text) for on, text in self._notes(after)]

    def _body(self, statements: tuple[Statement, ...]) -> Iterator[str]:
        style = self._style
        for statement in statements:
            match statement:
                case Message(sender, receiver, kind=kind):
                    yield self._cast.message(sender, receiver, self._label(statement), kind)
                case Invariant() | Given():
                    yield self._condition(statement)
                case Let():
                    yield style.annotation(self._words.let(statement))
                case Lifecycle(kind, lifeline):
                    yield style.annotation(f"{kind} {self._codes[lifeline]}")
                case Fragment():
                    yield from self._fragment(statement)
                case Divider(text):
                    yield style.divider(text)
                case Ref(name):
                    yield style.annotation(f"ref {quoted(name)}")
            yield from self._noted(statement)

    def _label(self, message: Message) -> str:
        label = self._words.call(message.name, message.args)
        needless = not message.name or _PLAIN_WORDS.fullmatch(message.name)
        return label.replace(quoted(message.name), message.name, 1) if needless else label

    def _condition(self, statement: Invariant | Given) -> str:
        lifeline, formula, _ = statement
        text = Phrasing(among_objects(self._objects, lifeline)).formula(formula)
        given = isinstance(statement, Given)
        if not lifeline:
            return self._style.annotation(f"{'given' if given else 'invariant'} {text}")
        return self._style.note(
            [self._codes[lifeline]], f"given {text}" if given else f"{{{text}}}"
        )

    def _fragment(self, fragment: Fragment) -> Iterator[str]:
        style, operator, operands = self._style, fragment.operator, fragment.operands
        head = self._words.head(fragment)
        if operator not in _KEYWORDS:
            yield from style.frame(operator, head or was_ref(fragment), len(operands))
        else:
            caption = head if operator == "loop" else self._caption(operands[0].guard)
            yield f"{operator} {style.escaped(caption)}".rstrip()
        for place, (body, _, guard) in enumerate(operands):
            if place:
                caption = "" if isinstance(guard, Else) else self._caption(guard)
                yield f"{style.separator(operator)} {style.escaped(caption)}".rstrip()
            yield from indented(self._body(body))
        yield "end"

    def _caption(self, guard: Guard) -> str:
        """The picture puts it in brackets itself. A lone `true` would be taken for a word."""
        text = self._words.guard(guard)
        return text if isinstance(guard, Formula) and not guard.term.variables else text[1:-1]
