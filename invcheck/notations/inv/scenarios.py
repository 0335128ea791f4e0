"""The body of a `scenario`."""

import re
from typing import Literal, cast, get_args

from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Lifecycle,
    Lifeline,
    Message,
    Mode,
    Operand,
    Operator,
    Ref,
    Scenario,
    Statement,
)
from invcheck.model.source import Else, Guard, InputError, Span
from invcheck.notations import declarations
from invcheck.notations.inv.blocks import Line, each_line
from invcheck.notations.label import read_call, read_guard
from invcheck.notations.scanning import NAME, Text, read_formula, unquoted

MODES = get_args(Mode)

_MESSAGE = re.compile(
    rf"(?P<sender>{NAME})?\s*(?P<arrow>-->>?|->>?)\s*(?P<receiver>{NAME})?\s*(?P<rest>.*)", re.S
)
_CARRIER = re.compile(rf"({NAME})\s*:")
_TURNS = re.compile(r"\(\s*([0-9]{1,18})\s*(?:(?:,|\.\.)\s*([0-9]{1,18}|\*)\s*)?\)")
_WITH = re.compile(r"(?P<call>.*?)\s+with\s+(?P<roles>[^()]*)", re.DOTALL | re.IGNORECASE)
_KINDS: dict[str, Literal["call", "signal", "reply"]] = {"->": "call", "->>": "signal"}
_CONTINUES = {"else": ("alt",), "and": ("par", "seq", "strict")}
_HOW_TO_BOUND = "write a loop's bounds as `(5)`, `(1, 5)` or `(1, *)`"
_OPERATORS = set(get_args(Operator)) - {"ref"}
_SIMPLE = ("lifeline", "gate", "given", "var", "invariant", "wait", "create", "destroy", "ref")


def read_scenario(
    head: Text, span: Span, mode: Mode, lines: list[Line], errors: list[InputError]
) -> Scenario:
    name, parameters = declarations.read_signature(head)
    reader = _ScenarioReader(errors)
    body = reader.read_body(lines)
    return Scenario(name, span, tuple(reader.lifelines), body, mode, parameters)


class _ScenarioReader:
    def __init__(self, errors: list[InputError]):
        self.errors = errors
        self.lifelines: list[Lifeline] = []

    def read_body(self, lines: list[Line]) -> tuple[Statement, ...]:
        body: list[Statement] = []
        each_line(lines, lambda line: self._read(line, body), self.errors)
        return tuple(body)

    def _read(self, line: Line, body: list[Statement]) -> None:
        if arrow := _MESSAGE.fullmatch(line.text.text):
            line.refuse_block()
            body.append(_message(line.text, arrow))
            return
        keyword, rest = line.keyword()
        span = line.text.span
        if keyword in _OPERATORS:
            body.append(self._fragment(cast("Operator", keyword), rest, line))
        elif keyword in _CONTINUES:
            body[-1:] = [self._continued(body[-1] if body else None, keyword, rest, line)]
        elif keyword in MODES and Line(rest).keyword()[0] == "lifeline":
            mode = cast("Mode", keyword)
            self.lifelines += declarations.read_lifelines(Line(rest).keyword()[1], mode)
        elif keyword in _SIMPLE:
            line.refuse_block()
            body += self._simple_statements(keyword, rest, span)
        else:
            raise line.unexpected("in a scenario", (*_SIMPLE, *_OPERATORS))

    def _simple_statements(self, keyword: str, rest: Text, span: Span) -> list[Statement]:
        match keyword:
            case "lifeline" | "gate":
                declared = declarations.read_lifelines(rest)
                self.lifelines += [line._replace(gate=keyword == "gate") for line in declared]
                return []
            case "var":
                return [*declarations.read_lets(rest)]
            case "given" | "invariant":
                carrier = _CARRIER.match(rest.text)
                formula = read_formula(rest[carrier.end() :] if carrier else rest)
                statement = Given if keyword == "given" else Invariant
                return [statement(unquoted(carrier[1]) if carrier else "", formula, span)]
            case "create" | "destroy" | "wait":
                return [Lifecycle(keyword, name, span) for name in declarations.read_names(rest)]
            case _:
                return [_ref(rest, span)]

    def _fragment(self, operator: Operator, rest: Text, line: Line) -> Fragment:
        fragment = Fragment(operator, (), line.text.span)
        guard = None
        if operator == "loop" and rest.text.startswith("("):
            fragment, rest = _with_turns(fragment, rest)
        if operator in ("ignore", "consider"):
            fragment = fragment._replace(names=declarations.read_names(rest, "a message's name"))
        elif operator == "loop" and rest.text[:1].isdigit():
            raise InputError(rest.span, _HOW_TO_BOUND)
        elif operator == "assert" and line.block is None and rest:
            hint = f"to prove a formula, write `invariant {rest.text}`"
            raise InputError(rest.span, "`assert` is a fragment, and takes a `{ }`", hint)
        elif operator in ("alt", "opt", "loop", "break"):
            guard = _guard(rest)
        elif rest:
            raise InputError(rest.span, f"`{operator}` takes no guard")
        operand = Operand(self.read_body(line.body()), fragment.span, guard)
        return fragment._replace(operands=(operand,))

    def _continued(self, last: Statement | None, keyword: str, rest: Text, line: Line) -> Fragment:
        span = line.text.span
        if not isinstance(last, Fragment) or last.operator not in _CONTINUES[keyword]:
            operators = "`, `".join(_CONTINUES[keyword])
            raise InputError(span, f"`{keyword}` must follow an operand of `{operators}`")
        if keyword == "and" and rest:
            raise InputError(rest.span, "`and` takes no guard")
        guard = (_guard(rest) or Else(span)) if keyword == "else" else None
        operand = Operand(self.read_body(line.body()), span, guard)
        return last._replace(operands=(*last.operands, operand))


def _message(text: Text, arrow: re.Match[str]) -> Message:
    if not arrow["rest"].startswith(":") or not (arrow["sender"] or arrow["receiver"]):
        raise InputError(text.span, "write a message as `sender -> receiver : name`")
    label = text[arrow.start("rest") + 1 :]
    name, args = read_call(label)
    sender, receiver = unquoted(arrow["sender"] or ""), unquoted(arrow["receiver"] or "")
    kind = _KINDS.get(arrow["arrow"], "reply")
    return Message(sender, receiver, name, text.span, args, kind, label.text if args else name)


def _guard(text: Text) -> Guard:
    if not text:
        return None
    if not text.text.startswith("[") or text.closing(0) != len(text.text) - 1:
        raise InputError(text.span, "a guard stands in `[...]`")
    return read_guard(text[1:-1])


def _with_turns(loop: Fragment, text: Text) -> tuple[Fragment, Text]:
    turns = _TURNS.match(text.text)
    if not turns:
        raise InputError(text.span, _HOW_TO_BOUND)
    least, most = int(turns[1]), None if turns[2] == "*" else int(turns[2] or turns[1])
    if most is not None and most < least:
        raise InputError(text.span, f"no loop turns at least {least} times and at most {most}")
    return loop._replace(turns=(least, most)), text[turns.end() :]


def _ref(text: Text, span: Span) -> Ref:
    roles = []
    if match := _WITH.fullmatch(text.text):
        roles = [declarations.read_synonym(part) for part in text.group(match, "roles").split(",")]
        text = text.group(match, "call")
    name, args = read_call(text)
    return Ref(name, span, args, tuple((role.written, role.meant) for role in roles))
