"""The text of constraints and values, and the formulas among them."""

import re
from collections.abc import Container
from contextlib import suppress

from invcheck.model.source import Else, Formula, Guard, Prose, Span
from invcheck.notations.code import STRING, without_comments
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmltree import composed, one_line
from logic.errors import FormulaError
from logic.syntax import parse

_UNSET_LITERALS = {
    "LiteralBoolean": "false",
    **dict.fromkeys(("LiteralInteger", "LiteralReal", "LiteralUnlimitedNatural"), "0"),
}
_MOST_LEVELS = 16
_DEFAULT_NAME = re.compile(
    r"\w*(constraint|guard|invariant|rule|specification)[\s_\d]*", re.IGNORECASE
)
_ROUNDING_LANGUAGE = re.compile(r"c(\+\+|pp|#)?|java|r?alf|spel", re.IGNORECASE)
_DIVISION = re.compile(rf"{STRING}|([/%])")
_PASCAL_VALUE = re.compile(r"(?<=:=)[^;\n]*")
_LONE_EQUALS = re.compile(rf"({STRING})|(?<![-+*/%:<>!=])=(?![=>])")
_OCL_COMMENT = re.compile(rf"({STRING})|(?<!\S)--\s[^\n]*")
_WRAPPERS = re.compile(r"\Areturn\s|\A(?:context\s+[\w:]+\s+)?inv(?:\s+\w+)?\s*:|;\Z")
_FOREIGN = re.compile(
    rf"{STRING}"
    r"|(?:\bself\.)?\bocl(?:Is)?InState\s*\(\s*(?P<state>\w+(?:::\w+)*)\s*\)"
    r"|\b(?:self|this)(?:\.|->)(?=(?P<member>\w+))"
    r"|(?P<dot>::|(?<=\w)->(?=\w))"
    r"|\b(?P<keyword>if|endif)\b"
)


def text_of(item: Item | None, level: int = 0) -> str:
    """What a constraint or a value specification says."""
    if not item or level > _MOST_LEVELS:
        return ""
    if item.is_reference:
        return item.name
    if body := body_of(item) or composed(item.get("value")):
        return body
    if symbol := item.get("symbol"):
        operands = [f"({text_of(each, level + 1)})" for each in item.owned_as("operand")]
        return f" {symbol} ".join(operands) if len(operands) > 1 else " ".join([symbol, *operands])
    if inner := item.owned_as("specification", "expr", "defaultValue"):
        return text_of(inner[0], level + 1)
    if named := item.one("instance") or item.one("behavior"):
        return body_of(named) or (f"{named.name}()" if item.get("behavior") else named.name)
    return composed(item.get("specification")) or _UNSET_LITERALS.get(item.kind, "")


def wording_of(constraint: Item | None) -> str:
    """What a constraint says. Where it says nothing, people have typed it as its name."""
    text = unwrapped(text_of(constraint))
    if not constraint or text.lower() not in ("", "undefined"):
        return text
    return "" if _DEFAULT_NAME.fullmatch(constraint.name) else unwrapped(constraint.name)


def body_of(item: Item) -> str:
    """Of bodies in several languages, the one in OCL, or else the first."""
    bodies = [composed(body.text) for body in item.element.iterchildren("body")]
    if len(bodies) == 1 and bodies[0]:
        return bodies[0]
    in_ocl = (b for b, name in zip(bodies, _languages(item), strict=False) if "OCL" in name.upper())
    return next(filter(None, (*in_ocl, *bodies)), composed(item.get("body")))


def code_of(behavior: Item) -> str:
    """Some tools keep the code in the behavior's name. To the right of `:=`, a `=` compares."""
    code = body_of(behavior) or behavior.name
    return _PASCAL_VALUE.sub(lambda value: _LONE_EQUALS.sub(_doubled, value[0]), code)


def rounds(item: Item, text: str) -> bool:
    """Whether the text divides in a language whose division is not that of our formulas."""
    if not any(_DIVISION.findall(text)):
        return False
    languages = [*_languages(each) for each in (item, *item.owned_as("specification"))]
    return bool(languages) and all(map(_ROUNDING_LANGUAGE.fullmatch, languages))


def formula(text: str, span: Span, declared: Container[str] = ()) -> Formula | None:
    """Read OCL, or an expression of Java's kind, if it lies within our formulas."""
    text = _OCL_COMMENT.sub(r"\1", without_comments(text))
    text = one_line(_WRAPPERS.sub("", text.strip()))

    def ours(match: re.Match[str]) -> str:
        match match.lastgroup:
            case "state":
                return match["state"].replace("::", ".")
            case "member":
                return "self." if match["member"] in declared else ""
            case "dot":
                return "."
            case "keyword" if "endif" in text:
                return "(if" if match["keyword"] == "if" else ")"
        return match[0]

    with suppress(FormulaError):
        return Formula(parse(_FOREIGN.sub(ours, text)), text, span)
    return None


def unwrapped(text: str) -> str:
    """Without the braces or brackets that some tools keep around a constraint."""
    wrapped = text[:1] + text[-1:] in ("{}", "[]") and text[0] not in text[1:]
    return text[1:-1].strip() if wrapped else text


def guard_of(constraint: Item | None, span: Span, declared: Container[str] = ()) -> Guard:
    if constraint and constraint.is_reference:
        constraint.warn("this constraint is in a file that is not at hand", "it may hold or not")
        return Prose(constraint.name or constraint.get("href"), span)
    if not constraint or not (text := wording_of(constraint)):
        return None
    if text.lower() == "else":
        return Else(span)
    exact = None if rounds(constraint, text) else formula(text, span, declared)
    return exact or Prose(one_line(text), span)


def _doubled(equals: re.Match[str]) -> str:
    return equals[1] or "=="


def _languages(item: Item) -> list[str]:
    children = [composed(each.text) for each in item.element.iterchildren("language")]
    return children or item.get("language").split()
