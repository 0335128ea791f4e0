"""Declarations, which read the same in `.inv` and in a diagram's annotations.

Each function takes the text after its keyword, and raises `InputError`.
"""

import re

from invcheck.model.document import Definition, Enum, Synonym
from invcheck.model.machine import Event, Variable
from invcheck.model.scenario import Let, Lifeline, Mode
from invcheck.model.source import Formula, InputError, Parameter, Setting
from invcheck.notations.scanning import NAME, Text, read_formula, read_sort, unquoted
from logic.sorts import UNTYPED

PATH = rf"{NAME}(?:\.{NAME})*"

_PATH = re.compile(PATH)
_WHERE = re.compile(
    rf"(?P<head>(?:(?>{NAME})|[\s,.:])+?)\swhere\b(?P<predicate>.*)", re.DOTALL | re.IGNORECASE
)


def read_name(text: Text, what: str = "a name") -> str:
    if text.text.isidentifier():
        return text.text
    if not _PATH.fullmatch(text.text) or not unquoted(text.text):
        found = f", not `{text.text}`" if text else ""
        hint = "a name with spaces or signs is quoted" if text else ""
        raise InputError(text.span, f"expected {what}{found}", hint)
    return unquoted(text.text)


def read_names(text: Text, what: str = "a name") -> tuple[str, ...]:
    return tuple([read_name(part, what) for part in text.split(",\n") or [text]])


def read_variables(text: Text, *, constant: bool = False) -> list[Variable]:
    """`x, y: type = value`, where the type or the value may be left out."""
    declared, value = text.partition("=")
    names, sort_text = declared.partition(":")
    if not sort_text and not value:
        raise InputError(text.span, "a variable needs a type", "write it as `var n: int`")
    sort = read_sort(sort_text) if sort_text else UNTYPED
    initial = read_formula(value) if value or text.text.endswith("=") else None
    return [
        Variable(_identifier(name), sort, name.span, initial, constant)
        for name in names.split(",") or [names]
    ]


def read_lets(text: Text) -> list[Let]:
    return [Let(v.name, v.sort, v.initial, v.span) for v in read_variables(text)]


def read_signature(text: Text) -> tuple[str, tuple[Parameter, ...]]:
    """`name(p: type, ...)`, where the parentheses may be left out."""
    name, listed = _with_parentheses(text)
    parameters = []
    for part in _outside_angles(listed):
        parameter, sort = part.partition(":")
        if not sort:
            raise InputError(part.span, "a parameter needs a type", f"write `{part.text}: int`")
        parameters.append(Parameter(_identifier(parameter), read_sort(sort)))
    return read_name(name), tuple(parameters)


def read_event(text: Text) -> Event:
    return Event(*read_signature(text), text.span)


def read_enum(text: Text) -> Enum:
    """`Name { a, b }`."""
    name, members = text.partition("{")
    if not members.text.endswith("}"):
        raise InputError(text.span, "an enum lists its members in `{ }`")
    return Enum(read_name(name), read_names(members[:-1], "a member's name"), name.span)


def read_definition(text: Text) -> Definition:
    signature, body = text.partition("=")
    if not body:
        raise InputError(text.span, "a definition needs `=` and a formula")
    return Definition(*read_signature(signature), read_formula(body), signature.span)


def read_where(text: Text) -> tuple[Text, tuple[Formula, ...]]:
    """Part `Hot where x > 30` into its head and its predicate, if it has one."""
    if "where" in text.text.lower() and (match := _WHERE.fullmatch(text.text)):
        return text.group(match, "head"), (read_formula(text.group(match, "predicate")),)
    return text, ()


def read_instance(text: Text) -> tuple[str, tuple[Setting, ...]]:
    """`Machine(variable = value, ...)`."""
    machine, listed = _with_parentheses(text)
    pairs = [part.partition("=") for part in listed.split(",")]
    for name, value in pairs:
        if not value:
            raise InputError(name.span, "expected `variable = value`")
    settings = tuple(Setting(_identifier(name), read_formula(value)) for name, value in pairs)
    return read_name(machine, "a machine's name"), settings


def read_lifelines(text: Text, mode: Mode | None = None) -> list[Lifeline]:
    """`a, b` or `a, b: Machine(variable = value)`."""
    names, instance = text.partition(":")
    machine, settings = read_instance(instance) if instance else ("", ())
    return [
        Lifeline(read_name(name), name.span, machine, settings=settings, mode=mode)
        for name in names.split(",") or [names]
    ]


def read_synonym(text: Text) -> Synonym:
    written, meant = text.partition("=")
    if not meant:
        raise InputError(text.span, "expected two names with `=` between them")
    return Synonym(read_name(written), read_name(meant), text.span)


def _identifier(text: Text) -> str:
    if not text.text.isidentifier():
        raise InputError(text.span, f"`{text.text}` cannot name a variable")
    return text.text


def _with_parentheses(text: Text) -> tuple[Text, Text]:
    name, rest = text.partition("(", keep=True)
    if rest and rest.closing(0) != len(rest.text) - 1:
        raise InputError(rest.span, "nothing may follow the `)` here")
    return name, rest[1:-1]


def _outside_angles(text: Text) -> list[Text]:
    """Cut at the commas that are not inside `map<K, V>`."""
    parts, start, depth = [], 0, 0
    for at, character in enumerate(text.text + ","):
        depth += (character == "<") - (character == ">")
        if character == "," and (depth <= 0 or at == len(text.text)):
            parts.append(text[start:at])
            start = at + 1
    return [part for part in parts if part]
