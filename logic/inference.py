"""Types for undeclared names, from how they are used."""

from collections.abc import Iterable

from logic.sorts import BOOL, INT, REAL, UNTYPED, Sort
from logic.terms import COMPARISONS, CONNECTIVES, App, Quant, Term, Var
from logic.typecheck import Scope


def infer_sorts(
    uses: Iterable[tuple[Term, Sort | None]], scope: Scope, otherwise: Sort = REAL
) -> dict[str, Sort]:
    """Give a sort to each name that `scope` lacks, given what each term is used as.

    A number is `real` unless it is used as a whole number, since that never proves too much.
    A name that is only ever compared with others of its kind gets the sort `otherwise`.
    """
    inference = _Inference(scope)
    uses = list(uses)
    while True:
        inference.again = False
        before = dict(inference.found)
        for term, wanted in uses:
            inference.visit(term, wanted, {})
        if not inference.again or before == inference.found:
            return {name: sort or otherwise for name, sort in inference.found.items()}


class _Inference:
    def __init__(self, scope: Scope):
        self.scope = scope
        self.found: dict[str, Sort | None] = {}
        self.again = False

    def visit(self, term: Term, wanted: Sort | None, bound: dict[str, Sort]) -> Sort | None:
        """Note what `term` says of its names, and return its sort if that is known."""
        if isinstance(term, App):
            return self._operator(term.op, term.args, wanted, bound)
        if isinstance(term, Var) and term.sort is UNTYPED:
            return self._name(term.name, wanted, bound)
        if isinstance(term, Quant):
            for end in term.bounds:
                self.visit(end, INT, bound)
            sort = self.scope.sorts.get(term.var.sort.name, term.var.sort)
            self.visit(term.body, BOOL, {**bound, term.var.name: sort})
        return term.sort

    def _name(self, name: str, wanted: Sort | None, bound: dict[str, Sort]) -> Sort | None:
        if name in bound:
            return None if bound[name] == UNTYPED else bound[name]
        so_far = self.found.get(name)
        if so_far is None:
            if declared := self.scope.find(name, wanted):
                return declared.sort
            if definition := self.scope.definitions.get(name):
                return definition.body.sort
        self.found[name] = sort = _narrower(so_far, wanted)
        self.again |= sort is None
        return sort

    def _operator(
        self, op: str, args: tuple[Term, ...], wanted: Sort | None, bound: dict[str, Sort]
    ) -> Sort | None:
        match op:
            case "==" | "!=":
                self._alike(args, None, bound)
                return BOOL
            case "if":
                self.visit(args[0], BOOL, bound)
                return self._alike(args[1:], wanted, bound)
            case "select":
                known = self._map_sort(args[0], bound)
                key = self.visit(args[1], known and known.parts[0], bound)
                key = key or self.visit(args[1], INT, bound)
                guess = Sort("map", parts=((key or INT).unbounded(), wanted or REAL))
                table = self.visit(args[0], guess, bound)
                return table.parts[1] if table and table.parts else None
            case "call":
                definition = self.scope.definitions.get(str(args[0]))
                sorts = [p.sort for p in definition.parameters] if definition else []
                for arg, sort in zip(args[1:], sorts, strict=False):
                    self.visit(arg, sort, bound)
                return definition.body.sort if definition else None
        whole = op in ("div", "mod") or (wanted is not None and wanted.kind == "int" and op != "/")
        operand = BOOL if op in CONNECTIVES else INT if whole else REAL
        for arg in args:
            self.visit(arg, operand, bound)
        return BOOL if op in COMPARISONS else operand

    def _map_sort(self, term: Term, bound: dict[str, Sort]) -> Sort | None:
        """The sort of a term that is already known to be a map."""
        sort: Sort | None = term.sort
        if isinstance(term, App) and term.op == "select":
            outer = self._map_sort(term.args[0], bound)
            sort = outer and outer.parts[1]
        elif isinstance(term, Var) and term.sort is UNTYPED:
            sort = self._name(term.name, None, bound)
        return sort if sort and sort.kind == "map" else None

    def _alike(
        self, sides: tuple[Term, ...], wanted: Sort | None, bound: dict[str, Sort]
    ) -> Sort | None:
        sorts = [self.visit(side, wanted, bound) for side in sides]
        shared = sorts[0] or sorts[1]
        if shared and shared.numeric:
            shared = REAL
        for side, sort in zip(sides, sorts, strict=True):
            if shared and not sort:
                self.visit(side, shared, bound)
        return shared


def _narrower(first: Sort | None, second: Sort | None) -> Sort | None:
    if first is None or second is None:
        return first or (second and second.unbounded())
    if first.kind == second.kind == "map":
        return first._replace(parts=(first.parts[0], _narrower(first.parts[1], second.parts[1])))  # type: ignore[arg-type]
    return INT if first == REAL and second.kind == "int" else first
