"""Which searches a system gets, and in which order."""

from collections.abc import Collection
from typing import NamedTuple

from invcheck.search.reach import scaled
from invcheck.search.systems.bounds import may_overflow
from invcheck.search.systems.foremost import searched_foremost
from invcheck.search.systems.graph import Graph
from invcheck.search.systems.stepping import Stepping
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver
lazy from invcheck.search.systems.arguing import Argued, argued_about

type _Answers = Argued | None

MOST_STATES = 2_000_000
_FEW_STATES = 1_500
_FIRST_SHARE = 16
_MANY_OWN_STATES = 64


class Survey(NamedTuple):
    """`gap` says why the graph may miss runs. `argued` is what the solver made of the system."""

    graph: Graph
    gap: str
    argued: _Answers = None


def surveyed(wiring: Wiring, solver: Solver) -> Survey:
    """Data that outgrows a short listing goes to the solver, before a long listing is tried."""
    if wiring.dynamic or not any(role.has_wide_data for role in wiring.roles.values()):
        return _listed(wiring, solver)
    survey = with_proofs(_listed(wiring, solver, _FIRST_SHARE), solver)
    if survey.gap and not (survey.argued and survey.argued.settles_all):
        return _listed(wiring, solver)._replace(argued=survey.argued)
    return survey


def with_proofs(survey: Survey, solver: Solver) -> Survey:
    """Ask the solver too, if it was the data that the listing could not follow."""
    graph = survey.graph
    largest = max(len(own.locals.points) for own in graph.stepping.stations)
    outgrown = graph.blur or graph.cut or (survey.gap and largest > _MANY_OWN_STATES)
    if not (outgrown and graph.states) or graph.stepping.wiring.dynamic:
        return survey
    return survey._replace(argued=argued_about(graph, solver))


def survey_of(graph: Graph) -> Survey:
    waiting = len(graph.states) - len(graph.steppers)
    limit = f"{waiting:,} more were waiting at the limit" if waiting else ""
    crowded = (
        f"`new` can make more of {incident.name} than `instances` has room for"
        for incident in graph.incidents
        if incident.kind == "full" and not graph.stepping.wiring.assumes_room(incident.name)
    )
    return Survey(graph, graph.cut or next(crowded, limit))


def searched(stepping: Stepping, most: int) -> Graph:
    graph = Graph(stepping)
    graph.search(most)
    return graph


def _listed(wiring: Wiring, solver: Solver, share: int = 1) -> Survey:
    """A small system is searched in full, as that gives the shortest runs and needs no solver."""
    most, full = scaled(MOST_STATES, solver) // share, Stepping.of(wiring, solver, share)
    begun = searched(full, most if wiring.dynamic else _FEW_STATES)
    if begun.finished or begun.cut or wiring.dynamic:
        return survey_of(begun)
    reduced = _reduced(begun, most)
    if reduced.cut:  # Data that keeps growing may do so only past a hidden overflow.
        return survey_of(searched(Stepping.of(wiring, solver, share), most))
    if not (reduced.finished and (doubtful := may_overflow(reduced, solver))):
        return survey_of(reduced)
    graph = _reduced(reduced, most, doubtful)
    if graph.finished or graph.overflows:
        return survey_of(graph)
    return Survey(reduced, "there were too many more to rule out an overflow")


def _reduced(begun: Graph, most: int, measured: Collection[int] = ()) -> Graph:
    graph = None if begun.overflows else searched_foremost(begun, most, measured)
    return graph or searched(begun.stepping.reduced(but=measured), most)
