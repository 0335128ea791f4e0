"""Which values a net can hold, and how a message carries them."""

from collections.abc import Iterable

from invcheck.model.net import Applied, Inscription, Listed, Tupled, colour_of
from invcheck.model.source import Span
from invcheck.semantics.wiring import Wiring
from logic.sorts import Sort
from logic.terms import App, Const, Quant, Term, subterms

_MOST_CHOICES = 256
_LARGEST = 2**30 - 1


class Inexpressible(Exception):
    """Something in the model that the net cannot say."""

    def __init__(self, span: Span, what: str):
        super().__init__(f"{span}: a Petri net cannot express {what}")


def require_sort(sort: Sort, span: Span, name: str) -> None:
    if sort.kind in ("real", "map"):
        raise Inexpressible(span, f"{name}, of type {sort}")


def require_terms(terms: Iterable[Term], span: Span) -> None:
    for term in subterms(*terms):
        if isinstance(term, Quant):
            raise Inexpressible(span, "a quantifier over many values")
        if term.sort.kind in ("real", "map") or (isinstance(term, App) and term.op == "select"):
            raise Inexpressible(span, f"a value of type {term.sort}")
        if isinstance(term, Const) and isinstance(term.value, int) and abs(term.value) > _LARGEST:
            raise Inexpressible(span, f"{term.value}, which needs more than 31 bits")


def choices(sort: Sort, span: Span, name: str) -> tuple[Const, ...]:
    values = sort.values(_MOST_CHOICES)
    if not values:
        limit = f"give it a type of at most {_MOST_CHOICES} values"
        raise Inexpressible(span, f"that {name} is any {sort}: {limit}")
    return tuple(Const(value, sort) for value in values)


def message(sender: Term, name: Term, args: Iterable[Term] = ()) -> Inscription:
    tagged = (Applied(colour_of(arg.sort)[0], (arg,)) for arg in args)
    return Tupled((sender, name, Listed(tuple(tagged))))


def signature(wiring: Wiring, name: str) -> dict[int, Sort]:
    """The arguments of a message that matter to some receiver, by position."""
    sorts: dict[int, Sort] = {}
    for seat, (_, machine, _, _) in enumerate(wiring.seats):
        for at, sort in enumerate(wiring.role(seat).parameters(wiring.trigger(seat, name))):
            if sort:
                require_sort(sort, machine.span, f"argument {at + 1} of `{name}`")
                if colour_of(sorts.setdefault(at, sort)) != colour_of(sort):
                    raise Inexpressible(machine.span, f"`{name}` with two types of argument")
    return dict(sorted(sorts.items()))
