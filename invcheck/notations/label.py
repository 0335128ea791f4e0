"""The one grammar of transition labels: `trigger, trigger(param) [guard] / action; action`.

A scanner parts the label; formulas inside it go to `logic`. Read `lenient`ly, as diagrams are,
what is not a formula becomes prose, an open argument or an unseen method instead of an error.
"""

import re
from typing import NamedTuple

from invcheck.model.actions import Action, Assign, Call, Delete, Forget, New, Raise, Send
from invcheck.model.machine import Trigger
from invcheck.model.source import (
    AnyValue,
    Argument,
    Else,
    Formula,
    Guard,
    InputError,
    Oversize,
    Prose,
)
from invcheck.notations.scanning import NAME, Text, read_formula, unquoted
from logic.terms import ONE, App, Term, Var

_NAME = re.compile(NAME)
_QUOTED = re.compile(r'"[^"]*"')
_ASSIGN = re.compile(
    r"(?:self\.|this\.)?(?P<variable>[^\W\d]\w*+)\s*+(?P<keys>\[.*?\])?\s*+"
    r"(?:(?P<op>:=|[-+*/]=|=(?!=))\s*(?P<value>.*)|(?P<step>\+\+|--))",
    re.DOTALL,
)
_PREFIX_STEP = re.compile(r"(?P<step>\+\+|--)\s*(?P<variable>[^\W\d]\w*)")
_NEW = re.compile(rf"new\s+({NAME})(?:\s*\(\s*\))?")
_DELETE = re.compile(r"delete\s+([^\W\d]\w*)")
_VERB = re.compile(r"(?:(?P<verb>send|raise)\s+(?=[\w\"])|\^\s*)", re.IGNORECASE)
_TYPED_FIRST = re.compile(
    r"(?:(?:in|out|inout|const|final|unsigned)\s++)*+"
    r"(?:(?:u?int\d*+|long|short|float|double|bool(?:ean)?|char|byte|string|\w+_t|[A-Z]\w*+)"
    r"[\s*&]++)?([a-z_]\w*+)"
)
_ONLY_READS = (
    r"(?i:show|display|print|log|report|announce|notify|tell|send|emit|publish|reply|respond"
    r"|persist|check|verify|validate|compare|wait)s?\b"
)
_TARGET = re.compile(rf"(?:self\.(?={NAME}\.))?({NAME})\.")


class Label(NamedTuple):
    triggers: tuple[Trigger, ...] = ()
    guard: Guard = None
    actions: tuple[Action, ...] = ()


def read_label(text: Text, *, lenient: bool = False) -> Label:
    head, effect = text.partition("/")
    triggers, guard = head.partition("[", keep=True)
    if guard and guard.closing(0) != len(guard.text) - 1:
        raise InputError(guard.span, "a guard is one `[...]`, and only `/` may follow it")
    return Label(
        tuple([read_trigger(part, lenient=lenient) for part in triggers.split(",")]),
        read_guard(guard[1:-1], lenient=lenient) if guard else None,
        read_actions(effect, lenient=lenient),
    )


def read_trigger(text: Text, *, lenient: bool = False) -> Trigger:
    name, args = _call(text, lenient)
    keyword = name.lower() if lenient else name
    if keyword == "after" and args:
        return Trigger("after", args.text)
    if keyword == "when" and args:
        condition = read_guard(args, lenient=lenient)
        if isinstance(condition, Formula):
            return Trigger("when", args.text, condition=condition)
        return Trigger("optional", text.text)
    parameters = [part.partition(":")[0] for part in args.split(",")]
    if not lenient and ":" in args.text:
        hint = f"give its type on a line of its own: `event {name}({args.text})`"
        raise InputError(args.span, "a trigger's parameter takes no type", hint)
    for parameter in parameters:
        if not lenient and not parameter.text.isidentifier():
            hint = "to test its value, name it and add a guard"
            raise InputError(parameter.span, "a trigger's parameter is a name", hint)
    return Trigger("event", name, tuple(map(_parameter_name, parameters)))


def _parameter_name(text: Text) -> str:
    """In a diagram, a direction or a type may come first: `in n`, `const Speed& n`."""
    if text.text.isidentifier():
        return text.text
    return typed[1] if (typed := _TYPED_FIRST.fullmatch(text.text)) else ""


def read_guard(text: Text, *, lenient: bool = False) -> Guard:
    """Read what stands between the brackets."""
    if text.text.lower() == "else":
        return Else(text.span)
    if _QUOTED.fullmatch(text.text):
        return Prose(text.text[1:-1], text.span)
    try:
        return read_formula(text)
    except Oversize:
        raise
    except InputError as error:
        if lenient:
            return Prose(" ".join(text.text.split()), text.span) if text else None
        words = re.fullmatch(r"[\w\s]+\??", text.text)
        hint = f'if it is prose, quote it: ["{text.text}"]' if words else error.hint
        raise InputError(error.span, error.message, hint) from None


def guard_or_words(text: Text) -> Guard:
    return read_guard(text, lenient=True)


def read_actions(text: Text, *, lenient: bool = False) -> tuple[Action, ...]:
    return tuple(
        [read_action(part, lenient=lenient) for part in text.split(";,\n" if lenient else ";")]
    )


def read_arguments(text: Text, *, lenient: bool = False) -> tuple[Argument, ...]:
    """Read what stands between the parentheses."""
    return tuple([_argument(part, lenient) for part in text.split(",")])


def read_call(text: Text, *, lenient: bool = False) -> tuple[str, tuple[Argument, ...]]:
    """Read `name` or `name(arguments)`."""
    name, args = _call(text, lenient)
    return name, read_arguments(args, lenient=lenient)


def _call(text: Text, lenient: bool) -> tuple[str, Text]:
    if text.text.isidentifier() or _QUOTED.fullmatch(text.text):
        return unquoted(text.text), text[:0]
    name, args = text.partition("(", keep=True)
    if not args or args.closing(0) == len(args.text) - 1:
        if _NAME.fullmatch(name.text) or re.fullmatch(r"\w+(\.\w+)+", name.text):
            return unquoted(name.text), args[1:-1]
        if lenient and name:
            return " ".join(name.text.split()), args[1:-1]
    if lenient:
        return " ".join(text.text.split()), text[:0]
    hint = "a name with spaces is quoted, and actions are parted by `;`"
    raise InputError(text.span, f"expected a name or a call, not `{text.text}`", hint)


def _argument(text: Text, lenient: bool) -> Argument:
    if text.text in ("...", "…"):
        return AnyValue()
    if text.text.startswith("?") and text.text[1:].isidentifier():
        return AnyValue(text.text[1:])
    try:
        return read_formula(text)
    except InputError:
        if lenient:
            return AnyValue()
        raise


def read_action(text: Text, *, lenient: bool = False) -> Action:
    if assignment := _ASSIGN.fullmatch(text.text) or _PREFIX_STEP.fullmatch(text.text):
        try:
            return _assignment(text, assignment)
        except InputError:
            if not lenient:
                raise
            return Forget((assignment["variable"],), text.span)
    if deletion := _DELETE.fullmatch(text.text):
        return Delete(deletion[1], text.span)
    verb = _VERB.match(text.text)
    if not verb:
        if not lenient:
            _refuse_slip(text)
        return Call(*read_call(text, lenient=lenient), text.span)
    rest = text[verb.end() :]
    if (verb["verb"] or "").lower() == "raise":
        return Raise(*read_call(rest, lenient=lenient), text.span)
    target = _TARGET.match(rest.text)
    name, args = read_call(rest[target.end() if target else 0 :], lenient=lenient)
    return Send(name, args, text.span, unquoted(target[1]) if target else "")


def only_reads(words: str) -> bool:
    """Whether an action in words has a verb that changes none of the variables that it names."""
    does_more = re.search(r"\s(?:and|then|after|before|while)\s", words)
    return bool(re.match(_ONLY_READS, words)) and not does_more


def _refuse_slip(text: Text) -> None:
    """Two things that are often typed where an action belongs."""
    if statement := re.match(r"(?:entry|exit|do)\s*/|(?:on|defer)(?=\s+[\w\"])", text.text):
        hint = f"`{statement[0]}` starts a new line"
        raise InputError(text.span, "`;` parts actions, not statements", hint)
    if re.match(r"[\w.]++\s*+(?:\[_*+\]\s*+)*+==", text.masked()):
        raise InputError(text.span, "a comparison is no action", "to assign, write `:=`")


def _assignment(text: Text, match: re.Match[str]) -> Action:
    parts = match.groupdict()
    variable = parts["variable"]
    keys = []
    rest = text.group(match, "keys") if parts.get("keys") else text[:0]
    while rest:
        end = rest.closing(0)
        if rest.text[0] != "[" or end is None:
            raise InputError(rest.span, "expected a key in `[...]`")
        keys.append(read_formula(rest[1:end]))
        rest = rest[end + 1 :]
    if parts["step"]:
        op, value = parts["step"][0], Formula(ONE, "1", text.span)
    elif created := _NEW.fullmatch(parts["value"]):
        return New(variable, unquoted(created[1]), text.span)
    else:
        op, value = parts["op"].strip(":="), read_formula(text.group(match, "value"))
    if op:
        place: Term = Var(variable)
        for key in keys:
            place = App("select", (place, key.term))
        operand = App("neg", (value.term,)) if op == "-" else value.term
        value = Formula(App("+" if op == "-" else op, (place, operand)), text.text, text.span)
    return Assign(variable, value, text.span, tuple(keys))
