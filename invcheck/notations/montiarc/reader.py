"""An `.sd` file as a scenario.

A message is named after the port that it leaves, or else the one that it reaches, and carries one
argument. Each use of a port's last value becomes a variable. A tick is a message with no ends.
"""

import re
from collections.abc import Iterator, Mapping

from invcheck.model.document import Document
from invcheck.model.findings import finding
from invcheck.model.limits import MOST_NESTING
from invcheck.model.resolve.formulas import typed
from invcheck.model.scenario import (
    Fragment,
    Invariant,
    Let,
    Lifeline,
    Message,
    Mode,
    Operand,
    Scenario,
    Statement,
)
from invcheck.model.source import AnyValue, Argument, Formula, InputError, Span
from invcheck.notations.montiarc.expressions import Expression, read_expression
from invcheck.notations.montiarc.syntax import Node, parse, span_of, text_of
from logic.errors import did_you_mean
from logic.inference import infer_sorts
from logic.sorts import BOOL, INT, REAL, STRING, UNTYPED, Sort
from logic.terms import App, Const, Term, Var
from logic.typecheck import Scope

TICK = "Tick"

_MODES: dict[str, Mode] = {"complete": "complete", "(c)": "complete", "visible": "visible"}
_MODES |= dict.fromkeys(("free", "...", "initial"), "free")
_SORTS = {"boolean": BOOL, "double": REAL, "float": REAL}
_SORTS |= dict.fromkeys(("int", "integer", "long", "short", "byte"), INT)
_SORTS |= dict.fromkeys(("string", "char", "character"), STRING)
_PORT_VARIABLE = re.compile(r'"?(\w+)·(\w+)·[0-9]+"?')

_Port = tuple[str, str]


def read(document: Document) -> None:
    """Ports have no declared types, so the steps are read twice: first to see how they are used."""
    _, stereotype, words, name, block = parse(document).children
    participants = [step for step in block.children if step.data == "participant"]
    lifelines = _lifelines(participants, document)
    steps = [step for step in block.children if step.data != "participant"]
    survey = _Steps(document, lifelines, None)
    survey.body(steps)
    reading = _Steps(document, lifelines, infer_sorts(survey.uses, Scope({})))
    body = reading.body(steps)
    scenario = Scenario(
        str(name),
        span_of(name, document),
        tuple(lifelines.values()),
        (*reading.captures, *body),
        _mode(words.children, document) or "free",
        lenient=True,
        written=(len(lifelines), reading.messages),
        ticks=_ticks(stereotype, document),
    )
    document.scenarios.append(scenario)


def _lifelines(participants: list[Node], document: Document) -> dict[str, Lifeline]:
    lifelines: dict[str, Lifeline] = {}
    for participant in participants:
        words = participant.children[1:]
        machine = "" if isinstance(words[-1], str) else _type_name(words.pop())
        name, span = str(words[-1]), span_of(words[-1], document)
        if not name.isidentifier():
            raise InputError(span, f"a component's name must follow `{name}`")
        if name in lifelines:
            raise InputError(span, f"`{name}` is already declared")
        lifelines[name] = Lifeline(name, span, machine, mode=_mode(words[:-1], document))
    return lifelines


def _type_name(tree: Node) -> str:
    return str([part for part in tree.children if part.type == "NAME"][-1])


def _mode(words: list[Node], document: Document) -> Mode | None:
    for word in words:
        span = span_of(word, document)
        if word not in _MODES:
            hint = did_you_mean(word, _MODES) or "match words are complete, visible and free"
            raise InputError(span, f"unknown match word `{word}`", hint)
        if word == "initial":
            message = "the match word `initial` is read as `free`"
            document.findings.append(finding("not-understood", span, message))
    modes = {_MODES[word] for word in words}
    return next((mode for mode in _MODES.values() if mode in modes), None)


def _ticks(stereotype: Node, document: Document) -> int | None:
    for setting in stereotype.children if stereotype else ():
        key, value = setting.children
        if key == "ticks":
            digits = text_of(value, document).strip('"') if value else ""
            if not re.fullmatch("0*[1-9][0-9]{0,17}", digits[:100]):
                raise InputError(span_of(key, document), "`ticks` takes a whole number from 1 up")
            return int(digits[:100])
    return None


class _Steps:
    """Without `sorts` it only gathers the `uses` from which they can be told."""

    def __init__(
        self, document: Document, names: Mapping[str, Lifeline], sorts: Mapping[str, Sort] | None
    ):
        self.uses: list[tuple[Term, Sort | None]] = []
        self.captures: list[Let] = []
        self.messages = 0
        self._document = document
        self._lifelines = names
        self._sorts = sorts
        self._typed = {name: Var(name, sort) for name, sort in (sorts or {}).items()}
        self._variables: dict[str, Expression] = {}
        self._words: dict[Term, Term] = {}
        """The terms that are drawn to be a `Type.CONSTANT`, each with that constant."""
        self._last: dict[_Port, Expression] = {}
        self._inputs: dict[_Port, Message] = {}
        self._readings: list[Let] = []
        self._numbered = 0

    def body(self, steps: list[Node], depth: int = 0) -> list[Statement]:
        body: list[Statement] = []
        for step in steps:
            span = span_of(step, self._document)
            if depth > MOST_NESTING:
                raise InputError(span, f"blocks are nested more than {MOST_NESTING} deep")
            match step.data:
                case "message":
                    body += self._with_readings(self._message(step, span))
                    body += self.body([*b.children for b in step.children[3:]], depth + 1)
                case "condition":
                    formula, _ = self._formula(step.children[0], BOOL)
                    body += self._with_readings(Invariant("", formula, span))
                case "variable":
                    body += self._with_readings(self._variable(step, span))
                case "tick":
                    body += self._tick(step, span, depth)
                case _:
                    raise InputError(span, "a component cannot be declared inside a block")
        return body

    def _with_readings(self, statement: Statement) -> list[Statement]:
        readings, self._readings = self._readings, []
        return [*readings, statement]

    def _message(self, tree: Node, span: Span) -> Message:
        source, target = (self._port(end) if end else None for end in tree.children[:2])
        ports = [port for port in (source, target) if port]
        if not ports:
            raise InputError(span, "a message needs a port at one end at least")
        value = tree.children[2]
        argument: Argument
        if isinstance(value, str):
            argument, expression = self._capture(ports[0], span)
        else:
            formula, expression = self._formula(value, None)
            # Only as a constant can it turn out to be a member of a machine's enum.
            argument = formula._replace(term=self._words.get(formula.term, formula.term))
        self._last |= dict.fromkeys(ports, expression)
        self.messages += 1
        name, *others = [port for _, port in ports]
        ends = source[0] if source else "", target[0] if target else ""
        text = f"{name}({text_of(value, self._document)})"
        return Message(*ends, name, span, (argument,), "signal", text, tuple(others), queued=True)

    def _port(self, tree: Node) -> _Port:
        component, port = map(str, tree.children)
        if component not in self._lifelines:
            hint = did_you_mean(component, self._lifelines) or f"declare it: `{component};`"
            raise InputError(
                span_of(tree, self._document), f"unknown component `{component}`", hint
            )
        return component, port

    def _capture(self, port: _Port, span: Span) -> tuple[AnyValue, Expression]:
        """An open value, which gets a name if a later step reads it."""
        var = self._fresh(port)
        if not self._sorts or var.name not in self._sorts:
            return AnyValue(), Expression(var)
        self.captures.append(Let(var.name, self._sorts[var.name], None, span))
        return AnyValue(var.name), Expression(var)

    def _fresh(self, port: _Port) -> Var:
        self._numbered += 1
        return Var(f"{port[0]}·{port[1]}·{self._numbered}")

    def _variable(self, tree: Node, span: Span) -> Let:
        written, name, value = tree.children
        if name in self._variables:
            raise InputError(span_of(name, self._document), f"`{name}` is already declared")
        sort = _SORTS.get(_type_name(written).lower()) if written else None
        formula, (term, whole) = self._formula(value, sort)
        var = Var(str(name))
        self.uses += [(var, sort), (App("==", (var, term)), BOOL)]
        self._typed[var.name] = Var(var.name, sort or self._sort_of(formula, None))
        meaning = term if isinstance(term, Const) else var
        if term in self._words:
            self._words[var] = self._words[term]
        self._variables[var.name] = Expression(meaning, sort == INT if sort else whole)
        return Let(var.name, sort or UNTYPED, formula, span)

    def _tick(self, tree: Node, span: Span, depth: int) -> Iterator[Statement]:
        """The messages of a block come in any order, unless one reads a value from another."""
        for block in tree.children:
            drawn = self.body(block.children, depth + 1)
            messages = [each for each in drawn if isinstance(each, Message)]
            inputs = {(m.receiver, m.name): m for m in messages if m.receiver and not m.sender}
            kept = [m._replace(span=span) for port, m in self._inputs.items() if port not in inputs]
            self._inputs |= {port: m._replace(implied=True) for port, m in inputs.items()}
            groups = [(each,) for each in drawn] if len(messages) == len(drawn) else [tuple(drawn)]
            bodies: list[tuple[Statement, ...]] = [(message,) for message in kept]
            bodies += groups
            if len(bodies) > 1:
                yield Fragment("par", tuple(Operand(body, span) for body in bodies), span)
            else:
                yield from (*kept, *drawn)
        yield Message("", "", TICK, span, kind="signal", text=TICK)

    def _formula(self, tree: Node, wanted: Sort | None) -> tuple[Formula, Expression]:
        span = span_of(tree, self._document)
        expression = read_expression(tree, span, self._named)
        formula = Formula(expression.term, " ".join(text_of(tree, self._document).split()), span)
        self.uses.append((formula.term, wanted))
        self._sort_of(formula, wanted)
        return formula, expression

    def _sort_of(self, formula: Formula, wanted: Sort | None) -> Sort:
        """Types are checked here, as resolution would let a diagram's faulty argument be any."""
        if self._sorts is None:
            return UNTYPED
        try:
            return typed(formula, Scope(self._typed), wanted).term.sort
        except InputError as error:
            raise InputError(formula.span, _PORT_VARIABLE.sub(r"\1.\2", error.message)) from None

    def _named(self, tree: Node) -> Expression:
        parts, span = list(map(str, tree.children)), span_of(tree, self._document)
        if len(parts) == 1 and parts[0] in self._variables:
            return self._variables[parts[0]]
        if len(parts) == 2 and parts[0] in self._lifelines:
            return self._last_value((parts[0], parts[1]), span)
        if len(parts) > 1 and parts[-2][0].isupper() and parts[0] not in self._lifelines:
            return Expression(self._words.setdefault(Const(parts[-1]), Const(parts[-1])))
        hint = did_you_mean(parts[0], [*self._variables, *self._lifelines])
        hint = hint or "a name is a variable, `component.port` or `Type.CONSTANT`"
        raise InputError(span, f"unknown name `{'.'.join(parts)}`", hint)

    def _last_value(self, port: _Port, span: Span) -> Expression:
        var, drawn = self._fresh(port), self._last.get(port)
        if not drawn:
            sort = (self._sorts or {}).get(var.name, REAL)
            self._readings.append(Let(var.name, sort, None, span, port))
            return Expression(var)
        if self._sorts is None and isinstance(drawn.term, Var):
            return drawn
        self.uses.append((App("==", (var, drawn.term)), BOOL))
        value = Formula(drawn.term, ".".join(port), span)
        self._typed[var.name] = Var(var.name, self._sort_of(value, None))
        self._readings.append(Let(var.name, UNTYPED, value, span, port))
        if drawn.term in self._words:
            self._words[var] = self._words[drawn.term]
        return Expression(var, drawn.whole)
