"""Types from use: for parameters that no `event` declares, and for a diagram's variables."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from invcheck.model.actions import Action, Assign, Branch, flattened, formulas_of, written_by
from invcheck.model.machine import Event, Machine, Transition, Trigger, Variable
from invcheck.model.names import loose
from invcheck.model.resolve.states import MachineScope
from invcheck.model.source import Formula, Parameter, Span
from logic.errors import FormulaError
from logic.fold import substitute
from logic.inference import infer_sorts
from logic.sorts import BOOL, INT, REAL, STRING, UNTYPED, Sort
from logic.terms import ONE, App, Term, Var, subterms, variables_in


class Inferred(NamedTuple):
    """`words` are names such as `AUTO` in `mode == AUTO`, which stand for themselves.

    `spellings` gives the declared variable that a name such as `Count` or `COUNT` means.
    """

    variables: list[Variable]
    events: list[Event]
    words: list[str]
    spellings: dict[str, str]


class _Use(NamedTuple):
    term: Term
    wanted: Sort | None
    span: Span
    assigns: bool = False
    """Whether the term is `variable == value`, and stands for an assignment."""


def infer(
    machine: Machine,
    scope: MachineScope,
    declared: Mapping[str, Event],
    triggers_of: Callable[[Transition], list[Trigger]],
) -> Inferred:
    signatures: dict[str, tuple[tuple[str, ...], Span]] = {}
    uses: list[_Use] = []
    for arrow in machine.transitions:
        parameters: dict[Var, Term] = {}
        for trigger in triggers_of(arrow):
            known = declared[trigger.name].parameters if trigger.name in declared else None
            names = trigger.parameters or tuple(parameter.name for parameter in known or ())
            if known is None and len(names) > len(signatures.get(trigger.name, ((),))[0]):
                signatures[trigger.name] = names, arrow.span
            for at, name in enumerate(names):
                sort = known[at].sort if known and at < len(known) else UNTYPED
                parameters[Var(name)] = Var(f"{trigger.name}#{at}", sort)
        if parameters or machine.lenient:
            uses += [
                use._replace(term=substitute(use.term, parameters, folding=False))
                if parameters
                else use
                for use in _uses_in_transition(arrow, machine, scope)
            ]
    if machine.lenient:
        uses += _uses_in_states(machine, scope)
    elif not signatures:
        return Inferred([], [], [], {})
    uses = [use for use in uses if _may_be_formula(use.term, scope)]
    sorts: dict[str, Sort] = {}
    with suppress(FormulaError):
        sorts = infer_sorts([(use.term, use.wanted) for use in uses], scope, UNTYPED)
    sorts |= dict.fromkeys(_counted_parameters(uses, sorts), INT)
    events = [
        Event(name, tuple(_parameters(name, names, sorts, machine)), span)
        for name, (names, span) in signatures.items()
    ]
    variables, words = _variables(machine, uses, sorts) if machine.lenient else ([], [])
    spellings = dict(_spellings(variables, machine, uses))
    return Inferred([v for v in variables if v.name not in spellings], events, words, spellings)


def _spellings(
    found: list[Variable], machine: Machine, uses: list[_Use]
) -> Iterator[tuple[str, str]]:
    """In `tries < TRIES` the two are different things."""
    declared = {loose(variable.name): variable.name for variable in machine.variables}
    for variable in found:
        if meant := declared.get(loose(variable.name)):
            read = ({var.name for var in use.term.variables} for use in uses)
            if not any({meant, variable.name} <= names for names in read):
                yield variable.name, meant


def _counted_parameters(uses: list[_Use], sorts: dict[str, Sort]) -> Iterator[str]:
    """`print(n) / left = n` needs a whole `n`, where `left--` has made `left` whole."""
    for use in uses:
        match use.term:
            case App(_, (Var(name), Var(value))) if use.assigns and "#" in value:
                if (sorts.get(name), sorts.get(value)) == (INT, REAL):
                    yield value


def _parameters(
    event: str, names: tuple[str, ...], sorts: dict[str, Sort], machine: Machine
) -> Iterator[Parameter]:
    """A parameter that nothing reads stays untyped, and so takes any argument."""
    for at, name in enumerate(names):
        sort = sorts.get(f"{event}#{at}")
        undecided = STRING if machine.lenient else REAL
        yield Parameter(name, undecided if sort == UNTYPED else sort or UNTYPED)


def _variables(
    machine: Machine, uses: list[_Use], sorts: dict[str, Sort]
) -> tuple[list[Variable], list[str]]:
    assigned = {*written_by(action) for action in machine.actions}
    first_use = {var.name: use.span for use in reversed(uses) for var in variables_in(use.term)}
    variables, words = [], []
    for name, sort in sorts.items():
        if "#" in name:
            continue
        if sort == UNTYPED and name.rpartition(".")[2][0].isupper() and name not in assigned:
            words.append(name)
        else:
            sort = STRING if sort == UNTYPED else sort
            variables.append(Variable(name, sort, first_use[name], declared=False))
    return variables, words


def _may_be_formula(term: Term, scope: MachineScope) -> bool:
    calls = (t.args[0] for t in subterms(term) if isinstance(t, App) and t.op == "call")
    return all(str(name) in scope.definitions for name in calls)


def _uses_in_transition(arrow: Transition, machine: Machine, scope: MachineScope) -> Iterator[_Use]:
    for condition in (arrow.guard, *(trigger.condition for trigger in arrow.triggers)):
        if isinstance(condition, Formula):
            yield _Use(condition.term, BOOL, condition.span)
    yield from _uses_in_actions(arrow.actions, machine, scope)


def _uses_in_states(machine: Machine, scope: MachineScope) -> Iterator[_Use]:
    for predicate in (*machine.predicates, *(p for v in machine.vertices for p in v.predicates)):
        yield _Use(predicate.term, BOOL, predicate.span)
    for vertex in machine.vertices:
        yield from _uses_in_actions((*vertex.entry, *vertex.exit, *vertex.do), machine, scope)


def _uses_in_actions(
    actions: Iterable[Action], machine: Machine, scope: MachineScope
) -> Iterator[_Use]:
    for action in flattened(actions):
        if isinstance(action, Assign):
            yield from _uses_in_assignment(action, scope)
        elif isinstance(action, Branch) or not machine.lenient:
            wanted = BOOL if isinstance(action, Branch) else None
            yield from (_Use(each.term, wanted, each.span) for each in formulas_of(action))


def _uses_in_assignment(action: Assign, scope: MachineScope) -> Iterator[_Use]:
    place: Term = Var(action.variable)
    for key in action.keys:
        place = App("select", (place, key.term))
    value = action.value.term
    known = scope.names.get(action.variable)
    sort = known and known.sort
    for _ in action.keys:
        sort = sort.parts[1] if sort and sort.kind == "map" else None
    if sort:
        yield _Use(place, None, action.span)
        yield _Use(value, sort, action.span)
    else:
        counts = value in (App("+", (place, ONE)), App("+", (place, App("neg", (ONE,)))))
        if counts and action.value.text.strip().endswith(("++", "--")):
            yield _Use(place, INT, action.span)
        yield _Use(App("==", (place, value)), BOOL, action.span, assigns=True)
