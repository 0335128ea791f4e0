"""A coloured Petri net, with a page for each class."""

from typing import Literal, NamedTuple

from logic.sorts import Sort
from logic.terms import Term


class Colour(NamedTuple):
    """A colour set. The `parts` of a `union` are colour sets, each tagged by its first letter."""

    name: str
    kind: Literal["int", "bool", "string", "alias", "product", "list", "union"]
    parts: tuple[str, ...] = ()

    @property
    def sort(self) -> Sort:
        """The type of a variable that stands for a whole token, or for a list."""
        return Sort("named", name=self.name)


class Tupled(NamedTuple):
    parts: tuple[Inscription, ...]


class Listed(NamedTuple):
    """These items, and then those of the `rest`."""

    items: tuple[Inscription, ...] = ()
    rest: Inscription | None = None


class Applied(NamedTuple):
    """`I`, `B`, `S` and `R` tag a value. The others are:

    - `length(list)` and `joined(list, list)`;
    - `forget(dead, gone, reference)`: `gone` if the reference is `dead`, and else the reference;
    - `forgetAll(dead, gone, messages)`: the same for each sender and argument;
    - `release(all, free, id)`: those of `all` that are `free` or the `id`.
    """

    function: str
    args: tuple[Inscription, ...]


class Compared(NamedTuple):
    left: Inscription
    op: Literal["<", ">="]
    right: Inscription


type Inscription = Term | Tupled | Listed | Applied | Compared


class Place(NamedTuple):
    """All `shared` places of one name are one place: a fusion set."""

    name: str
    colour: str
    tokens: tuple[Inscription, ...] = ()
    shared: bool = False


class Arc(NamedTuple):
    """It `takes` a token that fits one pattern, `puts` a token, or both."""

    place: Place
    takes: Inscription | None = None
    puts: Inscription | None = None


class NetTransition(NamedTuple):
    """The guards are read in order, and all must hold."""

    name: str
    arcs: tuple[Arc, ...]
    guards: tuple[Inscription, ...] = ()


class Page(NamedTuple):
    name: str
    transitions: tuple[NetTransition, ...]

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(arc.place for each in self.transitions for arc in each.arcs))


class Net(NamedTuple):
    colours: tuple[Colour, ...]
    pages: tuple[Page, ...]


def colour_of(sort: Sort) -> str:
    """References and enum members are their names."""
    kinds = {"int": "INT", "bool": "BOOL", "reference": "REF", "named": sort.name}
    return kinds.get(sort.kind, "STRING")
