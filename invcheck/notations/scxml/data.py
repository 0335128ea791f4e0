"""The data model. ECMAScript has no declared types, so they come from the values and their use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from invcheck.model.source import Formula, Span
from invcheck.notations import code
from invcheck.notations.scxml.chart import STATES, Chart, attribute
from invcheck.notations.scxml.expressions import Typer, Unreadable, is_malformed, parsed
from invcheck.notations.xmltree import Element, composed
from logic.inference import infer_sorts
from logic.sorts import BOOL, INT, REAL, UNTYPED, Sort
from logic.terms import App, Const, Term, Var, variables_in
from logic.typecheck import Scope, fits

_READ_LANGUAGES = ("", "ecmascript", "null")
_DECLARATION = re.compile(r"(?:var|let|const)\s+")
_CALL = re.compile(r"(?<![\w$.])(?!In\b|Math\.)[\w$.]++\s*\(|[)\]]\s*\(")
_DEFINES_FUNCTION = re.compile(r"\bfunction\b|=>")


class DataModel:
    """`sorts` has the variables that we follow. A formula that reads any other is unreadable.

    Those that are `free` change where we cannot follow them, so a scenario finds any value there.
    """

    def __init__(self, chart: Chart):
        self._chart = chart
        self._is_read = attribute(chart.root, "datamodel").lower() in _READ_LANGUAGES
        scripts = [script_of(each) for each in chart.all("script")]
        self.declared = dict.fromkeys(attribute(each, "id") for each in chart.all("data"))
        self.declared |= dict.fromkeys(name for text in scripts for name in code.assigned(text))
        self.declared |= dict.fromkeys(
            name for text in scripts for name in _bare_declarations(text)
        )
        self.declared |= dict.fromkeys(
            name for each in chart.all("foreach") for name in loop_variables(each)
        )
        self.has_unseen_script = any(each.get("src") for each in chart.all("script"))
        texts = [*scripts, *map(value_of, chart.all("data", "assign"))]
        functions = (text for text in texts if _DEFINES_FUNCTION.search(text))
        self._behind_calls = [*code.assigned(text) for text in functions]
        self.sorts: dict[str, Sort] = {}
        self.free: dict[str, Sort] = {}
        self._typer = Typer(self.sorts, {chart.id_of[state] for state in chart.all(*STATES)})
        self._infer(list(self._values(scripts)))

    def condition(self, text: str, span: Span) -> Formula | None:
        with suppress(Unreadable):
            return Formula(self._typer.condition(self._term(text)), text, span)
        return None

    def value(self, text: str, span: Span, variable: str = "") -> Formula | None:
        """Nothing, if we cannot read it or the variable's type cannot hold it."""
        with suppress(Unreadable):
            term = self._typer.value(self._term(text))
            if not variable or fits(term.sort, self.sorts.get(variable, UNTYPED)):
                return Formula(term, text, span)
        return None

    def is_malformed(self, text: str) -> bool:
        return self._is_read and is_malformed(text)

    def touched_by(self, text: str) -> list[str]:
        """The variables that running this code may change."""
        calls = _CALL.search(text)
        if calls and (self.has_unseen_script or "eval" in code.mentioned(text)):
            return list(self.declared)
        return [*code.assigned(text), *(self._behind_calls if calls else ())]

    def _term(self, text: str) -> Term:
        term = parsed(text)
        if not term or not (self._is_read or all(v.sort == BOOL for v in term.variables)):
            raise Unreadable
        return term

    def _values(self, scripts: list[str]) -> Iterator[tuple[str, str]]:
        """Each variable with each value that it is given. One that we cannot read is empty."""
        chart = self._chart
        pairs = [
            (attribute(e, "id"), value_of(e))
            for e in chart.all("data")
            if value_of(e) or e.get("src")
        ]
        pairs += [(attribute(e, "location"), value_of(e)) for e in chart.all("assign")]
        for name, value in pairs:
            yield name, value
            yield from ((touched, "") for touched in self.touched_by(value))
        for statement in _flattened(each for text in scripts for each in script_statements(text)):
            if isinstance(statement, code.Assignment):
                yield statement.variable, statement.value
                statement = statement.value
            yield from ((touched, "") for touched in self.touched_by(statement))
        for loop in chart.all("foreach"):
            yield from ((name, "") for name in self.written_in(loop))
        yield from ((name, "") for name in self.declared if self.has_unseen_script)

    def written_in(self, block: Element) -> list[str]:
        """The variables that executable content may change."""
        names = []
        for element in self._chart.within(block):
            kind = self._chart.kind(element)
            names += loop_variables(element) if kind == "foreach" else []
            names += [attribute(element, "location")] if kind == "assign" else []
            names += [
                attribute(element, "idlocation"),
                *self.touched_by(attribute(element, "expr")),
            ]
            if kind == "script":
                names += (
                    self.declared if element.get("src") else self.touched_by(script_of(element))
                )
        return list(filter(None, names))

    def _infer(self, values: list[tuple[str, str]]) -> None:
        chart = self._chart
        tests = [attribute(each, "cond") for each in chart.all("transition", "if", "elseif")]
        # These change outside any step that we could put the change in.
        unfollowed = {*self.touched_by(test) for test in tests}
        unfollowed.update(name for each in chart.all("invoke") for name in self.written_in(each))
        terms = [(name, parsed(text)) for name, text in values if name in self.declared]
        self.free = {
            name: REAL if term.sort.numeric else term.sort
            for name, term in terms[::-1]
            if name in unfollowed and isinstance(term, Const)
        }
        terms = [(name, term) for name, term in terms if name not in unfollowed]
        self._spread(terms)
        tests += [
            each.condition
            for script in chart.all("script")
            for each in _conditionals(script_statements(script_of(script)))
        ]
        uses = [term for term in map(parsed, tests) if term]
        uses += [App("==", (Var(name), term)) for name, term in terms if term]
        known = Scope({name: Var(name, sort) for name, sort in self.sorts.items()})
        guessed = infer_sorts([(use, BOOL) for use in uses], known, UNTYPED)
        self.sorts |= {n: s for n, s in guessed.items() if s != UNTYPED and n not in unfollowed}
        self._spread(terms, widening=True)

    def _spread(self, terms: list[tuple[str, Term | None]], *, widening: bool = False) -> None:
        """Give each variable the type of its first value, and `real` if it may hold a fraction."""
        readers = defaultdict(list)
        for pair in terms:
            for var in variables_in(pair[1]) if pair[1] else ():
                readers[var.name].append(pair)
        pending = terms[::-1]
        while pending:
            name, term = pending.pop()
            sort = REAL if widening and name in self.sorts else None
            with suppress(Unreadable):
                sort = self._typer.value(term).sort if term else sort
            if sort and (name not in self.sorts or (self.sorts[name], sort) == (INT, REAL)):
                self.sorts[name] = sort
                pending += readers[name]


def value_of(element: Element) -> str:
    return attribute(element, "expr") or composed(element.text) or ("<xml>" if len(element) else "")


def script_of(script: Element) -> str:
    return code.without_comments(composed(script.text))


def loop_variables(loop: Element) -> list[str]:
    return list(filter(None, (attribute(loop, "item"), attribute(loop, "index"))))


def script_statements(text: str) -> tuple[code.Statement, ...]:
    """A `var` at the top of a script declares a variable of the data model."""
    return tuple(
        code.assignment(each[declared.end() :]) or each
        if isinstance(each, str)
        and (declared := _DECLARATION.match(each))
        and "function" not in each
        else each
        for each in code.statements(text)
    )


def _bare_declarations(script: str) -> list[str]:
    return re.findall(rf"\b{_DECLARATION.pattern}([\w$]+)", script)


def _conditionals(statements: Iterable[code.Statement]) -> Iterator[code.Conditional]:
    for statement in statements:
        if isinstance(statement, code.Conditional):
            yield statement
            yield from _conditionals((*statement.then, *statement.otherwise))


def _flattened(statements: Iterable[code.Statement]) -> Iterator[code.Assignment | str]:
    for statement in statements:
        if isinstance(statement, code.Conditional):
            yield statement.condition
            yield from _flattened((*statement.then, *statement.otherwise))
        else:
            yield statement
