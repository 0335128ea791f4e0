"""What is looked at in a run as it goes by: zones, broken invariants, and operands taken."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from invcheck.model.scenario import Invariant, owner_of
from invcheck.model.source import Span
from invcheck.search.machine_runs import Broken
from invcheck.search.matching.walks import Sighting
from invcheck.semantics.machine.moments import World
from invcheck.semantics.scenario.advancing import Reader
from invcheck.semantics.scenario.program import Node
from invcheck.semantics.scenario.runs import Cast, Run
from invcheck.semantics.scenario.turns import Way
from logic.definedness import defined
from logic.fold import all_of, negate
from logic.terms import TRUE, Term, Var, variables_in

Configs = tuple[tuple[int, tuple[str, ...]], ...]
"""The active states of each lifeline in question."""


class InZone(NamedTuple):
    """The goal that a run rests at an invariant in these configurations."""

    node: Node
    configs: Configs


class Breaks(NamedTuple):
    node: Node
    configs: Configs


class InBand(NamedTuple):
    """The goal that a lifeline rests in this configuration after a node, or at its start."""

    node: Node | None
    who: int
    active: tuple[str, ...]


class Takes(NamedTuple):
    """The goal that a run enters an operand, or passes a statement."""

    span: Span


def lifelines_in(invariant: Invariant, cast: Cast) -> list[int]:
    return [cast.index[m] for m in dict.fromkeys(cast.ties.members(invariant)) if m in cast.index]


def invariant_at(way: Way) -> Invariant | None:
    statement = way.node and way.node.statement
    return statement if isinstance(statement, Invariant) else None


def zones(
    cast: Cast, bands: bool, ways: bool, way: Way, run: Run, world: World
) -> Iterator[Sighting]:
    if way.node and (invariant := invariant_at(way)):
        if (configs := _configs(cast, invariant, way, run)) is not None:
            yield Sighting(InZone(way.node, configs), cast.index.get(invariant.lifeline), run)
    elif bands and (way.node or way.begins):
        for who in banded(cast, way.node):
            if (part := run.parts[who]) and _is_settled(cast, who, part.moment.config.active):
                yield Sighting(InBand(way.node, who, part.moment.config.active), who, run)
    if ways and way.operand:
        yield Sighting(Takes(way.operand), None, run)


def banded(cast: Cast, node: Node | None) -> list[int]:
    """The lifelines whose zone is worth showing after this node, or at the start."""
    if node is None:
        return list(cast.index.values())
    statement = node.statement
    if (
        node.kind not in ("do", "leave")
        or node.context.forbidding
        or isinstance(statement, Invariant)
    ):
        return []
    members = dict.fromkeys(cast.ties.members(statement)) if statement else ()
    return [cast.index[name] for name in members if name in cast.index]


def breaks(
    cast: Cast, nodes: Collection[Node], way: Way, run: Run, world: World
) -> Iterator[Sighting]:
    invariant = invariant_at(way)
    if way.node not in nodes or not way.node or not invariant:
        return
    if (configs := _configs(cast, invariant, way, run)) is None:
        return
    reader, formula = Reader(cast, run, world), invariant.formula
    shown = tuple((var.name, reader.read(var)) for var in shown_for(invariant, cast, configs))
    has_value = reader.read(defined(formula.term))
    cases: list[tuple[object, Term]] = [
        (Breaks(way.node, configs), all_of((has_value, negate(reader.read(formula.term))))),
        *((goal, negate(has_value)) for goal in divisions([invariant])),
    ]
    for goal, condition in cases:
        if world.possible([condition]):
            facts = () if condition is TRUE else (condition,)
            yield Sighting(goal, cast.index.get(invariant.lifeline), reader.run, facts, shown)


def divisions(invariants: Iterable[Invariant]) -> list[Broken]:
    """The goal that it divides by zero, for each invariant that has a divisor."""
    formulas = (each.formula for each in invariants if defined(each.formula.term) is not TRUE)
    return [Broken("division-by-zero", formula.span, formula.text) for formula in formulas]


def shown_for(invariant: Invariant, cast: Cast, configs: Configs) -> list[Var]:
    """The variables of I, those of S, and then the others that are followed."""
    variables = variables_in(invariant.formula.term)
    for who, active in configs:
        machine, name = cast.machines[who], cast.lifelines[who].name
        predicates = (
            *machine.predicates,
            *(p for s in active for p in machine.vertex[s].predicates),
        )
        own = variables_in(*(predicate.term for predicate in predicates))
        variables += [Var(f"{name}.{var.name}", var.sort) for var in own]
    for who, _ in configs:
        layout, name = cast.steppers[who].layout, cast.lifelines[who].name
        own = [var.term for var in cast.machines[who].variables if var.name[0] != "["]
        variables += [Var(f"{name}.{v.name}", v.sort) for v in own if v.name in layout.slot]
    names = ((var, owner_of(var.name, cast.index)[1]) for var in dict.fromkeys(variables))
    return [var for var, name in names if name[0] != "@" and name not in ("self", "sender")]


def _configs(cast: Cast, invariant: Invariant, way: Way, run: Run) -> Configs | None:
    """Nothing if the invariant reads what has refused, or is not alive."""
    muted = way.target.muted if way.target else frozenset()
    if muted and not muted.isdisjoint(cast.ties.members(invariant)):
        return None
    configs = []
    for who in lifelines_in(invariant, cast):
        part = run.parts[who]
        if part is None or not _is_settled(cast, who, part.moment.config.active):
            return None
        configs.append((who, part.moment.config.active))
    return tuple(configs)


def _is_settled(cast: Cast, who: int, active: tuple[str, ...]) -> bool:
    """A diagram's machine may wait at its `[*]` for the label drawn there. That is no zone."""
    vertex = cast.machines[who].vertex
    return not any(vertex[s].name == "[*]" and vertex[s].kind == "state" for s in active)
