"""A message's label: its name, its arguments, and what else it may be called."""

import re
from typing import NamedTuple

from invcheck.model.source import AnyValue, Argument, Formula, InputError, Prose
from invcheck.notations.diagram.markup import (
    LINE_BREAK,
    bare_name,
    one_line,
    plain,
    unbroken,
    unnumbered,
)
from invcheck.notations.label import read_arguments
from invcheck.notations.scanning import Text, read_formula
from logic.terms import App, Var

_PREFIXES = re.compile(r"(?:(?:\[[^\[\]]*+\]|<<[^<>]*+>>|«[^»]*+»)\s*+(?=\S))++")
_RESULT = re.compile(r"[\w.]++(?:\s*+,\s*+[\w.]++)*+\s*+:?=\s*+(?=[\w.:]++\()")
_CONSTANT = re.compile(r"(?:\w++(?:::|\.))++(\w++)|([A-Z]\w*+)|[\"']([^\"']++)[\"']")
_DETAILS = re.compile(r"\s[{\[]|(?<=\w)[\[{]|:\s|\?\w|\s[-–—]\s")
_SENDING = re.compile(r"(?i:await|async|calls?|invokes?|sends?|snd|tx|emits?):?\s++|!(?=\w)")
_ITERATION = re.compile(r"\*\s*+\[([^\[\]]*+)\]\s*+:?(?=.)")


class Wording(NamedTuple):
    """`repeated` is the clause of UML's `*[for each item] add()`."""

    name: str
    args: tuple[Argument, ...]
    text: str
    other_names: tuple[str, ...]
    repeated: Prose | None = None


def read_wording(label: Text) -> Wording:
    if not label or label.text.isidentifier():
        return Wording(label.text, (), label.text, ())
    label = plain(label)
    iteration = _ITERATION.match(unnumbered(label).text)
    said = unnumbered(label)[iteration.end() :] if iteration else label
    name, listed = _call(said)
    lines = said.cut(LINE_BREAK)
    calls = [(name, listed), *(map(_call, lines) if len(lines) > 1 else ())]
    others = [each for called, _ in calls for each in (called, *_shorter(called))]
    verbless = [called[verb.end() :] for called in others if (verb := _SENDING.match(called))]
    others += [each for called in verbless for each in (called, *_shorter(called))]
    others += [*_lone_constant(inside) for _, inside in calls]
    return Wording(
        name,
        tuple(map(_argument, unbroken(listed).split(","))),
        one_line(label.text),
        tuple([other for other in dict.fromkeys(others) if other and other != name]),
        Prose(one_line(iteration[1]) or "*", label.span) if iteration else None,
    )


def _argument(text: Text) -> Argument:
    """`copies: 2` is read as `copies = 2` is, and resolution takes the name off both."""
    name, value = text.partition(":")
    if not value or not name.text.isidentifier():
        return read_arguments(text, lenient=True)[0]
    try:
        return Formula(App("==", (Var(name.text), read_formula(value).term)), text.text, text.span)
    except InputError:
        return AnyValue()


def _call(text: Text) -> tuple[str, Text]:
    """The name, and what stands in the parentheses after it."""
    text = unnumbered(text)
    for prefix in (_PREFIXES, _RESULT):
        if found := prefix.match(text.text):
            text = unnumbered(text[found.end() :])
    name, rest = text.partition("(", keep=True)
    end = rest.closing(0) if name and rest else None
    if end is None:
        return bare_name(text.text), text[:0]
    called = not text.text[len(name.text)].isspace() and " " not in bare_name(name.text)
    if called or end == len(rest.text) - 1:
        return bare_name(name.text), rest[1:end]
    return bare_name(text.text), text[:0]


def _shorter(name: str) -> list[str]:
    """`pay` for `order.pay`, `3 pay`, `pay: 5 euros` or `pay {"sum": 5}`."""
    if re.fullmatch(r"\w++(?:(?:\.|->)\w++)++", name):
        return [re.split(r"[.>]", name)[-1]]
    if numbered := re.fullmatch(r"\d++ (.+)", name):
        return [numbered[1]]
    details = _DETAILS.search(name)
    return [bare_name(name[: details.start()])] if details else [name.rstrip(".!?;:")]


def _lone_constant(listed: Text) -> list[str]:
    """The event that `dispatch(Type::ACK)` carries."""
    constant = _CONSTANT.fullmatch(listed.text)
    return [name for name in constant.groups() if name] if constant else []
