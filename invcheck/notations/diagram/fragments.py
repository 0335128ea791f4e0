"""The frames of a sequence diagram, and the fragments that they stand for."""

import re
from dataclasses import dataclass, field
from typing import cast, get_args

from invcheck.model.scenario import Fragment, Operand, Operator, Statement
from invcheck.model.source import Else, Guard, InputError, Prose, Span
from invcheck.notations.diagram.markup import bare_name, plain, unbroken
from invcheck.notations.label import guard_or_words
from invcheck.notations.scanning import Text

PLAIN = "group"
"""The operator of a frame that only sets its contents apart."""

_COUNT = r"[0-9]{1,9}"
_TURNS = (
    rf"(?P<open>\(\s*)?(?P<least>{_COUNT})(?:\s*(?:,|\.\.|-|to)\s*(?P<most>{_COUNT}|\*|n\b))?"
    r"(?(open)\s*\)|(?:\s*(?:times|x|iterations)\b|\s*(?=\[|$)))"
    rf"|(?:up to|at most|max\.?)\s+(?P<limit>{_COUNT})\s+(?:times|attempts|tries)$"
)
_OR_FEWER = (
    r"[\s,(\[]*+(?:(?:at most|max\.?|maximum|or less|or fewer)\W*+$|(?:or )?(?:until|unless)\b)"
)
_OR_MORE = (
    r"[\s,(\[]*+(?:(?:at least|min\.?|minimum|or more)\W*+$|(?:per|each|for each|for every)\s)"
)


@dataclass
class Frame:
    """`sections` are its parts, between the rules that cross it, each with its caption."""

    operator: str
    sections: list[tuple[Text, Span, list[Statement]]] = field(default_factory=list)

    def statements(self) -> list[Statement]:
        caption, span, body = self.sections[0]
        if self.operator in ("par", "seq", "strict"):
            operands = tuple(Operand(tuple(part), place) for _, place, part in self.sections)
            return [Fragment(cast("Operator", self.operator), operands, span)]
        if self.operator == "alt" or (self.operator in ("opt", PLAIN) and self.sections[1:]):
            return [Fragment("alt", self._choices(), span)]
        if self.operator == "options":
            critical = Fragment("critical", (Operand(tuple(body), span),), span)
            options = (*self._choices()[1:], Operand((), span))
            return [critical, Fragment("alt", options, span)]
        if self.sections[1:]:
            first = Operand(tuple(body), span)
            body = [Fragment("alt", (first, *self._choices()[1:]), span)]
        return body if self.operator == PLAIN else [self._around(tuple(body), plain(caption), span)]

    def _choices(self) -> tuple[Operand, ...]:
        return tuple(
            Operand(tuple(body), span, _guard(plain(caption)) or (Else(span) if at else None))
            for at, (caption, span, body) in enumerate(self.sections)
        )

    def _around(self, body: tuple[Statement, ...], caption: Text, span: Span) -> Fragment:
        fragment = Fragment(cast("Operator", self.operator), (), span)
        if self.operator == "loop":
            turns, caption = _turns(_unbracketed(caption))
            fragment = fragment._replace(turns=turns)
        elif self.operator in ("ignore", "consider"):
            names = tuple(bare_name(name.text) for name in _unbracketed(caption, "[{").split(","))
            if not names:
                raise InputError(span, f"`{self.operator}` needs the names of messages")
            fragment = fragment._replace(names=names)
        guard = _guard(caption) if self.operator in ("opt", "loop", "break") else None
        return fragment._replace(operands=(Operand(body, span, guard),))


def operator_named(title: Text) -> tuple[str, Text]:
    """What `group neg` or `group loop [3]` is. `group Strict mode` is a plain frame."""
    word = re.match(r"[A-Za-z]*", title.text)[0]  # type: ignore[index]
    operator, rest = word.lower(), title[len(word) :]
    lists_names = operator in ("ignore", "consider")
    if operator in get_args(Operator) and operator != "ref":
        if rest.text.startswith(("[", "{", "(")) or (not rest and not lists_names):
            return operator, rest
        in_words = word.istitle() or any(" " in name.masked() for name in rest.split(","))
        if lists_names and rest and not in_words:
            return operator, rest
    return PLAIN, title


def _unbracketed(text: Text, openers: str = "[") -> Text:
    wrapped = text and text.text[0] in openers and text.closing(0) == len(text.text) - 1
    return text[1:-1] if wrapped else text


def _guard(caption: Text) -> Guard:
    if caption.text.lower() in ("true", "false"):
        return Prose(caption.text, caption.span)
    caption = _unbracketed(unbroken(caption))
    if keyword := re.match(r"(?i:if|while|when)\s(?!.*\sthen\s)", caption.text):
        condition = guard_or_words(_unbracketed(caption[keyword.end() :]))
        if condition and not isinstance(condition, Prose):
            return condition
    return guard_or_words(caption) if caption else None


def _turns(caption: Text) -> tuple[tuple[int, int | None] | None, Text]:
    found = re.match(_TURNS, caption.text, re.IGNORECASE)
    if not found:
        return None, caption
    least = int(found["least"] or min(1, int(found["limit"])))
    written = found["most"] or found["limit"] or found["least"]
    most = int(written) if written.isdigit() else None
    if most is not None and most < least:
        return None, caption
    rest = caption[found.end() :]
    if least == most and not found["open"]:
        if re.match(_OR_FEWER, rest.text, re.IGNORECASE):
            least = min(1, least)
        elif re.match(_OR_MORE, rest.text, re.IGNORECASE):
            most = None
    return (least, most), rest
