"""Terms and values as text that parses back, or with logic's symbols for reading."""

import re
from fractions import Fraction
from typing import assert_never

from logic.sorts import NONE, UNTYPED, Irrational, Sort, Table, Value, show_number
from logic.terms import COMPARISONS, App, Const, Quant, Term, Var

_LOOSEST, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = 0, 5, 6, 7, 8, 9, 10
_LEVEL = {"iff": 1, "implies": 2, "or": 3, "and": 4, "+": _SUM}
_LEVEL |= dict.fromkeys(COMPARISONS, _COMPARISON)
_LEVEL |= dict.fromkeys(("*", "/", "div", "mod"), _PRODUCT)
_SYMBOLS = {"and": "∧", "or": "∨", "not ": "¬", "implies": "→", "iff": "↔", "<=": "≤", ">=": "≥"}
_SYMBOLS |= {"!=": "≠", "==": "=", "forall ": "∀", "exists ": "∃", " in ": " ∈ "}


def show(term: Term, *, symbols: bool = False) -> str:
    def word(text: str) -> str:
        return _SYMBOLS.get(text, text) if symbols else text

    def at(level: int, term: Term) -> str:
        text, own = write(term)
        return f"({text})" if own < level else text

    def write(term: Term) -> tuple[str, int]:
        match term:
            case Const(value, sort):
                text = show_value(value, sort)
                if sort.numeric and "/" in text:
                    return text, _PRODUCT
                return text, _SIGN if text.startswith("-") else _ATOM
            case Var(name):
                return show_name(name), _ATOM
            case Quant(kind, var, body, bounds):
                domain = "..".join(at(_SUM, bound) for bound in bounds) or str(var.sort)
                typed = word(" in ") + domain if bounds or var.sort != UNTYPED else ""
                return f"{word(kind + ' ')}{var.name}{typed}: {at(_LOOSEST, body)}", _LOOSEST
            case App(op, args):
                return write_operator(op, args)
            case _:
                assert_never(term)

    def write_operator(op: str, args: tuple[Term, ...]) -> tuple[str, int]:
        match op:
            case "not":
                return word("not ") + at(_SUM if symbols else _NOT, args[0]), _NOT
            case "neg":
                return "-" + at(_ATOM, args[0]), _SIGN
            case "if":
                return "if {} then {} else {}".format(*[at(1, arg) for arg in args]), _LOOSEST
            case "select":
                return f"{at(_ATOM, args[0])}[{at(_LOOSEST, args[1])}]", _ATOM
            case "+":
                return " ".join([at(_SUM, args[0]), *map(signed, args[1:])]), _SUM
            case "call":
                op, args = at(_ATOM, args[0]), args[1:]
        if op not in _LEVEL:
            return f"{op}({', '.join([at(_LOOSEST, arg) for arg in args])})", _ATOM
        level = _LEVEL[op]
        # `and` inside `or` needs no brackets, but is easier to read with them.
        inner = _NOT if op == "or" else level + 1
        first = at(level if level == _PRODUCT else inner, args[0])
        return f" {word(op)} ".join([first, *[at(inner, arg) for arg in args[1:]]]), level

    def signed(term: Term) -> str:
        if isinstance(term, App) and term.op == "neg":
            return "- " + at(_PRODUCT, term.args[0])
        text = at(_PRODUCT, term)
        return f"- {text[1:]}" if isinstance(term, Const) and text[0] == "-" else f"+ {text}"

    return at(_LOOSEST, term)


def show_name(name: str) -> str:
    parts = name.split(".")
    return ".".join(part if re.fullmatch(r"[^\W\d]\w*", part) else _quoted(part) for part in parts)


def show_value(value: Value, sort: Sort = UNTYPED) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case int() | Fraction():
            return show_number(value)
        case Irrational():
            return value.decimal
        case Table(default, entries):
            listed = sorted(entries, key=lambda entry: entry[0])
            pairs = [f"{show_value(key)}: {show_value(item)}" for key, item in listed]
            return "{" + ", ".join([*pairs, f"else: {show_value(default)}"]) + "}"
    if sort.kind == "string":
        return _quoted(value)
    return "none" if value == NONE else value


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
