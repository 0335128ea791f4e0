"""Typing a formula, with errors placed where the user wrote the part at fault."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from invcheck.model.source import Formula, InputError, Span
from logic.errors import FormulaError, UnknownName
from logic.sorts import Sort
from logic.typecheck import Scope, typecheck

_TYPES = {
    **dict.fromkeys(("float", "double", "decimal", "number"), "real"),
    **dict.fromkeys(("long", "short", "byte", "nat", "uint", "integer"), "int"),
    **dict.fromkeys(("str", "text", "char"), "string"),
}


class Unknown(InputError):
    """A name that nothing declares, which stands at `span` or later on its line."""

    def __init__(self, span: Span, message: str, hint: str, name: str):
        super().__init__(span, message, hint)
        self.name = name

    def pinpointed(self, lines: Sequence[str]) -> InputError:
        span = self.span
        line = "" if span.element or span.line > len(lines) else lines[span.line - 1]
        found = _whole(self.name).search(line, span.column - 1)
        place = span._replace(column=found.start() + 1, length=len(found[0])) if found else span
        return InputError(place, self.message, self.hint)


def typed(formula: Formula, scope: Scope, wanted: Sort | None = None) -> Formula:
    try:
        return Formula(typecheck(formula.term, scope, wanted), formula.text, formula.span)
    except FormulaError as error:
        raise InputError(_place_of(error.name, formula), error.message, error.hint) from None


@contextmanager
def located(span: Span) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        if isinstance(error, UnknownName) and error.name:
            ours = error.message.startswith("unknown type") and _TYPES.get(error.name.lower())
            hint = f"did you mean `{ours}`?" if ours else error.hint
            raise Unknown(span, error.message, hint, error.name) from None
        raise InputError(span, error.message, error.hint) from None


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){re.escape(name)}(?![\w.])")


def _place_of(name: str, formula: Formula) -> Span:
    found = name and _whole(name).search(formula.text)
    if not found or formula.span.element:
        return formula.span
    before = formula.text[: found.start()]
    if "\n" not in before:
        return formula.span.part(found.start(), len(name))
    line = formula.span.line + before.count("\n")
    return Span(formula.span.file, line, len(before) - before.rindex("\n"), len(name))
