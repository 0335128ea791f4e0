"""Typing a formula, with errors placed where the user wrote the part at fault."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from invcheck.model.source import Formula, InputError, Span
from logic.errors import FormulaError
from logic.sorts import Sort
from logic.typecheck import Scope, typecheck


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
        raise InputError(span, error.message, error.hint) from None


def _place_of(name: str, formula: Formula) -> Span:
    found = name and re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", formula.text)
    if not found or formula.span.element:
        return formula.span
    before = formula.text[: found.start()]
    if "\n" not in before:
        return formula.span.part(found.start(), len(name))
    line = formula.span.line + before.count("\n")
    return Span(formula.span.file, line, len(before) - before.rindex("\n"), len(name))
