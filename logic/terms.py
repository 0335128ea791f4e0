"""Terms: frozen and shared, so that equal terms are one object and compare at once."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, Literal, NoReturn
from weakref import _remove_dead_weakref as _drop_if_dead  # type: ignore[attr-defined]
from weakref import ref

from logic.graphs import groups
from logic.sorts import BOOL, INT, REAL, STRING, UNTYPED, Irrational, Sort, Value, exact
lazy from logic.printing import show

CONNECTIVES = frozenset({"not", "and", "or", "implies", "iff"})
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
DIVISIONS = frozenset({"/", "div", "mod"})
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

_shared: dict[Any, Any] = {}
_NO_VARIABLES: frozenset[Var] = frozenset()


class _Node:
    __slots__ = ("__weakref__", "sort")
    __match_args__: tuple[str, ...]
    sort: Sort
    size = 1
    depth = 1
    divides = False
    """Whether there is a division anywhere in it."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a term cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field) for field in self.__match_args__)

    def __str__(self) -> str:
        return show(self)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<{self}>"


_set = object.__setattr__


class _Reference(ref[Any]):
    __slots__ = ("key",)
    key: object


def _forget(dead: _Reference, shared: dict[Any, Any] = _shared, drop: Any = _drop_if_dead) -> None:
    drop(shared, dead.key)


def _share[N: _Node](node: N, key: object) -> N:
    """The one node for this key: the given one, unless another thread has just made its twin."""
    reference = _Reference(node, _forget)
    reference.key = key
    while (known := _shared.setdefault(key, reference)) is not reference:
        if twin := known():
            return twin  # type: ignore[no-any-return]
        _forget(known)
    return node


class Const(_Node):
    """A value. Only enum members, references and maps need their sort stated."""

    __slots__ = ("value",)
    __match_args__ = ("value", "sort")
    value: Value
    variables = _NO_VARIABLES

    def __new__(cls, value: Value, sort: Sort = STRING) -> Const:
        if type(value) is Fraction:
            value = exact(value)
        sort = _SORT_OF_TYPE.get(type(value), sort)
        key = (value, sort)
        if (reference := _shared.get(key)) and (twin := reference()):
            return twin  # type: ignore[no-any-return]
        node = object.__new__(cls)
        _set(node, "value", value)
        _set(node, "sort", sort)
        return _share(node, key)


class Var(_Node):
    __slots__ = ("name",)
    __match_args__ = ("name", "sort")
    name: str

    def __new__(cls, name: str, sort: Sort = UNTYPED) -> Var:
        key = (name, sort, cls)
        if (reference := _shared.get(key)) and (twin := reference()):
            return twin  # type: ignore[no-any-return]
        node = object.__new__(cls)
        _set(node, "name", name)
        _set(node, "sort", sort)
        return _share(node, key)

    @property
    def variables(self) -> frozenset[Var]:
        return frozenset((self,))


class App(_Node):
    """An operator applied to operands.

    Beside the connectives, comparisons and divisions there are `+`, `*`, `neg`, `abs`, `min`,
    `max`, `if`, `select` and `store`. `call` names a definition, and is gone once types are known.
    """

    __slots__ = ("_variables", "args", "depth", "divides", "op", "size")
    __match_args__ = ("op", "args")
    op: str
    args: tuple[Term, ...]
    _variables: frozenset[Var]

    def __new__(cls, op: str, args: tuple[Term, ...]) -> App:
        key = (op, args)
        if (reference := _shared.get(key)) and (twin := reference()):
            return twin  # type: ignore[no-any-return]
        size, depth, divides = 1, 0, op in DIVISIONS
        for arg in args:
            size += arg.size
            divides |= arg.divides
            if arg.depth > depth:
                depth = arg.depth
        node: Any = object.__new__(_UnfrozenApp)
        node.op, node.args, node.sort = op, args, _FIXED_SORT.get(op) or _result_sort(op, args)
        node.size, node.depth, node.divides = size, depth + 1, divides
        node.__class__ = cls
        return _share(node, key)  # type: ignore[no-any-return]

    @property
    def variables(self) -> frozenset[Var]:
        try:
            return self._variables
        except AttributeError:
            _set(self, "_variables", _NO_VARIABLES.union(*[arg.variables for arg in self.args]))
            return self._variables


class _UnfrozenApp(App):
    """An `App` while its fields are set, which is several times as fast as going through `_set`."""

    __slots__ = ()
    __setattr__ = object.__setattr__  # type: ignore[assignment]


class Quant(_Node):
    """`forall` or `exists`, over the variable's sort or the whole numbers within two `bounds`."""

    __slots__ = ("_variables", "body", "bounds", "depth", "divides", "kind", "size", "var")
    __match_args__ = ("kind", "var", "body", "bounds")
    kind: Literal["forall", "exists"]
    var: Var
    body: Term
    bounds: tuple[Term, ...]
    _variables: frozenset[Var]

    def __new__(cls, kind: str, var: Var, body: Term, bounds: tuple[Term, ...] = ()) -> Quant:
        node = object.__new__(cls)
        for field, value in zip(cls.__match_args__, (kind, var, body, bounds), strict=True):
            _set(node, field, value)
        _set(node, "sort", BOOL)
        _set(node, "size", 1 + sum(part.size for part in (body, *bounds)))
        _set(node, "depth", 1 + max(part.depth for part in (body, *bounds)))
        _set(node, "divides", any(part.divides for part in (body, *bounds)))
        return _share(node, (kind, var, body, bounds))

    @property
    def variables(self) -> frozenset[Var]:
        if not hasattr(self, "_variables"):
            # A set for each level of a long prefix would take quadratic memory.
            bound, body = [self.var], self.body
            while isinstance(body, Quant) and not body.bounds:
                bound.append(body.var)
                body = body.body
            ends = [end.variables for end in self.bounds]
            _set(self, "_variables", body.variables.difference(bound).union(*ends))
        return self._variables


Term = Const | Var | App | Quant

_SORT_OF_TYPE = {bool: BOOL, int: INT, Fraction: REAL, Irrational: REAL}
_FIXED_SORT = dict.fromkeys(CONNECTIVES | COMPARISONS, BOOL) | {"/": REAL, "div": INT, "mod": INT}

TRUE = Const(True)
FALSE = Const(False)
ZERO = Const(0)
ONE = Const(1)


def _result_sort(op: str, args: tuple[Term, ...]) -> Sort:
    first = args[1 if op == "if" else 0].sort
    if op == "select":
        return first.parts[1] if first.parts else UNTYPED
    if not first.numeric:
        return first
    for arg in args:
        if arg.sort.kind == "real":
            return REAL
    return INT


def children(term: Term) -> tuple[Term, ...]:
    if isinstance(term, App):
        return term.args
    return (*term.bounds, term.body) if isinstance(term, Quant) else ()


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, in reading order."""
    seen: set[Term] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending += reversed(children(term))


def variables_in(*terms: Term) -> list[Var]:
    """The free variables in reading order, which unlike a set's is the same on every run."""
    free = _NO_VARIABLES.union(*[term.variables for term in terms])
    if len(free) < 2:
        return list(free)
    return [term for term in subterms(*terms) if isinstance(term, Var) and term in free]


def conjuncts(term: Term) -> tuple[Term, ...]:
    if isinstance(term, App) and term.op == "and":
        return tuple([*conjuncts(arg) for arg in term.args])
    return () if term is TRUE else (term,)


def is_connective(term: Term) -> bool:
    """Whether the term is an operator that joins formulas, as opposed to an atom."""
    return isinstance(term, App) and (
        term.op in CONNECTIVES or (term.op in ("if", "==", "!=") and term.args[1].sort == BOOL)
    )


def independent_parts(facts: Iterable[Term]) -> list[list[Term]]:
    """Group the conjuncts of the facts so that no two groups share a variable."""
    parts = [*conjuncts(fact) for fact in facts]
    if len(parts) < 2:
        return [parts] if parts else []
    if all(not part.variables.isdisjoint(parts[-1].variables) for part in parts):
        return [parts]
    ties = ((part, *part.variables) for part in parts)
    group_of = {member: at for at, group in enumerate(groups(ties)) for member in group}
    grouped: dict[int, list[Term]] = {}
    for part in parts:
        grouped.setdefault(group_of[part], []).append(part)
    return list(grouped.values())
