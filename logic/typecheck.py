"""Untyped terms to typed ones: names looked up, definitions expanded, operands checked."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, assert_never

from logic.errors import FormulaError, UnknownName, did_you_mean
from logic.fold import MOST_EXPANDED, renamed_apart, substitute
from logic.limits import MOST_DEPTH, MOST_EXPANDED_SIZE, make_room
from logic.sorts import BOOL, BUILT_IN, INT, REAL, STRING, UNTYPED, Sort
from logic.terms import CONNECTIVES, App, Const, Quant, Term, Var, variables_in
lazy from logic.inference import infer_sorts

_ON_REALS = ("<", "<=", ">", ">=", "+", "neg", "*", "/", "abs", "min", "max")
_OPERAND_SORT = dict.fromkeys(CONNECTIVES, BOOL) | dict.fromkeys(_ON_REALS, REAL)


class Definition(NamedTuple):
    parameters: tuple[Var, ...]
    body: Term


class Scope:
    """What names mean. An inner scope hides the names of its `outer` one."""

    def __init__(
        self,
        names: Mapping[str, Term],
        outer: Scope | None = None,
        *,
        sorts: Mapping[str, Sort] | None = None,
        definitions: Mapping[str, Definition] | None = None,
    ):
        self.names = names
        self.outer = outer
        self.sorts: Mapping[str, Sort] = sorts or (outer.sorts if outer else {})
        inherited = outer.definitions if outer else {}
        self.definitions: Mapping[str, Definition] = definitions or inherited

    def find(self, name: str, wanted: Sort | None = None) -> Term | None:
        """Look a name up. `wanted` picks among enum members and other things of one name."""
        if wanted and wanted.kind == "enum" and name in wanted.members:
            own = self.find(name)
            return own if own and fits(own.sort, wanted) else Const(name, wanted)
        if found := self.names.get(name):
            return found
        if self.outer:
            return self.outer.find(name, wanted)
        owner, _, member = name.rpartition(".")
        enums = (s for s in self.sorts.values() if member in s.members and owner in ("", s.name))
        return next((Const(member, sort) for sort in enums), None)

    def quoted(self, name: str, wanted: Sort | None) -> Term | None:
        """What a string names, where no string is wanted. A name with spaces is written so."""
        return self.find(name, wanted)

    def known(self) -> Iterable[str]:
        members = (member for sort in self.sorts.values() for member in sort.members)
        return [*self.names, *(self.outer.known() if self.outer else members)]

    def sort(self, sort: Sort) -> Sort:
        """Look up the names in a type."""
        if sort.kind != "named":
            return sort._replace(parts=tuple(map(self.sort, sort.parts)))
        if sort.name not in self.sorts:
            hint = did_you_mean(sort.name, [*self.sorts, *BUILT_IN])
            raise UnknownName(f"unknown type `{sort.name}`", name=sort.name, hint=hint)
        return self.sorts[sort.name]


class _BoundScope(Scope):
    """Inside a quantifier, a string names what it does outside."""

    outer: Scope

    def quoted(self, name: str, wanted: Sort | None) -> Term | None:
        return self.outer.quoted(name, wanted)


def fits(sort: Sort, wanted: Sort) -> bool:
    """Whether a value of `sort` may stand where `wanted` is. Ranges are left to run time."""
    if sort.kind != wanted.kind:
        return sort.kind == "int" and wanted.kind == "real"
    if sort.kind == "reference":
        return sort.name == wanted.name or not sort.name or not wanted.name
    return sort.name == wanted.name and sort.parts == wanted.parts


def typecheck(term: Term, scope: Scope, wanted: Sort | None = None) -> Term:
    """Return the typed term, or raise a `FormulaError` that names the part at fault."""
    typed = _typed(term, scope, wanted)
    if wanted and typed.sort is not wanted and not fits(typed.sort, wanted):
        needed = "a number" if wanted is REAL else _article(wanted.unbounded())
        hint = "`/` is real division; `div` keeps whole numbers" if _divides(typed, wanted) else ""
        message = f"`{term}` is {_article(typed.sort.unbounded())}, where {needed} is needed"
        raise FormulaError(message, name=_first_name(term), hint=hint)
    return typed


def _typed(term: Term, scope: Scope, wanted: Sort | None) -> Term:
    match term:
        case App():
            if operand := _OPERAND_SORT.get(term.op):
                return App(term.op, tuple([typecheck(arg, scope, operand) for arg in term.args]))
            return _applied(term.op, term.args, scope, wanted)
        case Var():
            name, sort = term.name, term.sort
            if found := scope.find(name, wanted):
                return found
            if sort != UNTYPED:
                return term
            if name in scope.definitions:
                return _expanded(name, (), scope)
            hint = did_you_mean(name, scope.known())
            raise UnknownName(f"unknown name `{name}`", name=name, hint=hint)
        case Const():
            quoted = (
                type(term.value) is str and term.sort == STRING and wanted not in (None, STRING)
            )
            return (quoted and scope.quoted(str(term.value), wanted)) or term
        case Quant(kind, var, body, bounds):
            bounds = tuple([typecheck(bound, scope, INT) for bound in bounds])
            sort = _sort_of_bound(term, scope)
            others = (scope.find(v.name) for v in body.variables if v.name != var.name)
            taken = {v.name for other in others if other for v in other.variables}
            taken |= {v.name for d in scope.definitions.values() for v in d.body.variables}
            bound = renamed_apart(Var(var.name, sort), taken)
            inner = _BoundScope({var.name: bound}, scope)
            return Quant(kind, bound, typecheck(body, inner, BOOL), bounds)
        case _:
            assert_never(term)


def _sort_of_bound(quantifier: Quant, scope: Scope) -> Sort:
    var = quantifier.var
    if var.sort != UNTYPED:
        return scope.sort(var.sort)
    declared = scope.find(var.name)
    if declared:
        return declared.sort
    return infer_sorts([(quantifier.body, BOOL)], scope).get(var.name, REAL)


def _applied(op: str, args: tuple[Term, ...], scope: Scope, wanted: Sort | None) -> Term:
    match op, args:
        case "call", (Var(name), *operands):
            return _expanded(name, tuple(operands), scope)
        case "==" | "!=", (left, right):
            return _compared(op, *_alike(left, right, scope, None))
        case "if", (test, then, otherwise):
            return App(op, (typecheck(test, scope, BOOL), *_alike(then, otherwise, scope, wanted)))
        case "select" | "store", (table, *rest):
            typed = _typed(table, scope, None)
            if typed.sort.kind != "map":
                raise FormulaError(f"`{table}` is not a map", name=_first_name(table))
            parts = zip(rest, typed.sort.parts, strict=False)
            return App(op, (typed, *[typecheck(arg, scope, sort) for arg, sort in parts]))
    return App(op, tuple([typecheck(arg, scope, INT) for arg in args]))


def _compared(op: str, left: Term, right: Term) -> Term:
    """Maps with few keys are compared key by key: to the solver they have further keys."""
    keys = left.sort.parts and left.sort.parts[0].values(MOST_EXPANDED)
    if not keys:
        return App(op, (left, right))
    places = [Const(key, left.sort.parts[0]) for key in keys]
    pairs = [(App("select", (left, place)), App("select", (right, place))) for place in places]
    parts = tuple([_compared(op, *pair) for pair in pairs])
    return App("and" if op == "==" else "or", parts) if len(parts) > 1 else parts[0]


def _alike(left: Term, right: Term, scope: Scope, wanted: Sort | None) -> tuple[Term, Term]:
    first = _typed(left, scope, wanted)
    second = _typed(right, scope, first.sort)
    if not (fits(first.sort, second.sort) or fits(second.sort, first.sort)):
        first = _typed(left, scope, second.sort)
        if not fits(first.sort, second.sort):
            sorts = _article(first.sort.unbounded()), _article(second.sort.unbounded())
            message = f"`{left}` is {sorts[0]}, but `{right}` is {sorts[1]}"
            raise FormulaError(message, name=_first_name(left) or _first_name(right))
    return first, second


def _expanded(name: str, args: tuple[Term, ...], scope: Scope) -> Term:
    if name not in scope.definitions:
        hint = did_you_mean(name, [*scope.definitions, "abs", "min", "max"])
        raise UnknownName(f"unknown function `{name}`", name=name, hint=hint)
    parameters, body = scope.definitions[name]
    if len(args) != len(parameters):
        count = f"{len(parameters)} argument{'' if len(parameters) == 1 else 's'}"
        raise FormulaError(f"`{name}` takes {count}, not {len(args)}", name=name)
    values = {p: typecheck(arg, scope, p.sort) for p, arg in zip(parameters, args, strict=True)}
    expanded = substitute(body, values, folding=False)
    if expanded.size > MOST_EXPANDED_SIZE or expanded.depth > MOST_DEPTH:
        raise FormulaError(f"`{name}` expands into too large a formula", name=name)
    make_room(2 * expanded.depth)
    return expanded


def _article(sort: Sort) -> str:
    if sort == BOOL:
        return "a condition"
    return f"{'an' if str(sort)[0] in 'aeiouAEIOU' else 'a'} {sort}"


def _divides(term: Term, wanted: Sort) -> bool:
    return wanted.kind == "int" and isinstance(term, App) and term.op == "/"


def _first_name(term: Term) -> str:
    return next((var.name for var in variables_in(term)), "")
