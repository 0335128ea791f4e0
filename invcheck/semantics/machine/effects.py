"""Running actions."""

from collections.abc import Iterable

from invcheck.model.actions import Action, Assign, Branch, Call, Delete, Forget, New, Raise, Send
from invcheck.model.machine import SELF
from invcheck.model.source import Formula
from invcheck.semantics.machine.layout import Layout
from invcheck.semantics.machine.moments import OPEN, Occurrence, Output, TooComplex
from invcheck.semantics.machine.progress import BRANCHING, READ, Progress
from logic.definedness import defined
from logic.fold import all_of, fold, negate, within
from logic.sorts import NONE, REFERENCE
from logic.terms import TRUE, App, Const, Term, Var

NOBODY = Const(NONE, REFERENCE)

_MOST_RAISED = 100


def perform(progress: Progress, actions: Iterable[Action]) -> list[Progress]:
    ways = [progress]
    for action in actions:
        ways = [*_perform(way, action) for way in ways]
    return ways


def _perform(progress: Progress, action: Action) -> list[Progress]:
    match action:
        case Assign():
            return [progress] if _assign(progress, action) else []
        case Send() | Call() | Raise():
            return [progress] if _emit(progress, action) else []
        case Branch():
            return _branch(progress, action)
        case New():
            return [progress] if _create(progress, action) else []
        case Delete(variable):
            _output(progress, Output("delete", "", target=progress.read(Var(variable, REFERENCE))))
            _store(progress, variable, NOBODY)
        case Forget(variables):
            progress.forgotten += tuple(variables)
            for variable in variables:
                _store(progress, variable, OPEN)
    return [progress]


def _store(progress: Progress, variable: str, value: Term, kind: object = None) -> None:
    if (slot := progress.stepper.layout.slot.get(variable)) is not None:
        progress.values[slot] = value
        progress.touch(variable, kind)


def _assign(progress: Progress, action: Assign) -> bool:
    for formula in (*action.keys, action.value):
        if not progress.require_defined(formula.term, formula):
            progress.touch(action.variable, None)
            return False
    layout = progress.stepper.layout
    slot = layout.slot.get(action.variable)
    if slot is None:
        return True
    if action.keys:
        return _assign_entry(progress, action, Var(action.variable, layout.sorts[slot]))
    term = action.value.term
    _store(
        progress,
        action.variable,
        progress.read(term, quietly=action.variable),
        _kind(action, layout),
    )
    if layout.sorts[slot].low is not None:
        progress.assigned = (*progress.assigned, (slot, action.span))
    return True


def _kind(action: Assign, layout: Layout) -> object:
    """Additions to a variable commute, and so do assignments of one and the same formula.

    Of those that divide, whichever comes first may be the one that fails.
    """
    term = action.value.term
    if term.divides and defined(term) is not TRUE:
        return None
    if isinstance(term, App) and term.op == "+":
        own = [a for a in term.args if any(var.name == action.variable for var in a.variables)]
        if len(own) == 1 and isinstance(own[0], Var):
            return "addition"
    return term if all(var.name in layout.slot for var in term.variables) else None


def _assign_entry(progress: Progress, action: Assign, table: Var) -> bool:
    keys = [progress.read(key.term) for key in action.keys]
    value = progress.read(action.value.term)
    tables, sort, limits = [progress.read(table)], table.sort, []
    for key in keys:
        limits.append(within(key, sort.parts[0].low, sort.parts[0].high))
        tables.append(fold("select", (tables[-1], key)))
        sort = sort.parts[1]
    inside = all_of((*limits, within(value, sort.low, sort.high)))
    about = [formula.term for formula in (*action.keys, action.value)]
    if not progress.require(inside, "out-of-range", action.span, table.name, *about):
        return False
    for outer, key in zip(tables[-2::-1], keys[::-1], strict=True):
        value = fold("store", (outer, key, value))
    _store(progress, table.name, value)
    return True


def _emit(progress: Progress, action: Send | Call | Raise) -> bool:
    stepper = progress.stepper
    formulas = [arg for arg in action.args if isinstance(arg, Formula)]
    if not all(progress.require_defined(formula.term, formula) for formula in formulas):
        return False
    if isinstance(action, Raise):
        args = _arguments(progress, action)
        raise_event(progress, Occurrence(action.name, args, queued=action.queued))
    elif stepper.shows(action):
        output = Output("call", action.name, _arguments(progress, action))
        if isinstance(action, Send):
            output = output._replace(kind="send", target=_target(progress, action))
        _output(progress, output)
    if isinstance(action, Call):
        progress.renew()
    return True


def raise_event(progress: Progress, event: Occurrence) -> None:
    if len(progress.raised) > _MOST_RAISED:
        raise TooComplex
    progress.raised = tuple(sorted((*progress.raised, event), key=lambda each: each.queued))
    progress.touch("raised events", None)


def _output(progress: Progress, output: Output) -> None:
    if output.kind in ("send", "call") or progress.stepper.shows(None):
        progress.outputs = (*progress.outputs, output)


def _arguments(progress: Progress, action: Send | Call | Raise) -> tuple[Term, ...]:
    dropped = progress.stepper.layout.dropped
    return tuple(
        progress.read(arg.term)
        if isinstance(arg, Formula) and not any(v.name in dropped for v in arg.term.variables)
        else OPEN
        for arg in action.args
    )


def _target(progress: Progress, action: Send) -> Term:
    layout = progress.stepper.layout
    argument = progress.arguments.get(action.target)
    if argument is not None and argument.sort.kind == "reference":
        return argument
    slot = layout.slot.get(action.target)
    if slot is not None and layout.sorts[slot].kind == "reference":
        progress.touch(action.target, READ)
        outside = slot == layout.sender_slot and progress.values[slot] is OPEN
        return progress.world.unknown_sender if outside else progress.values[slot]
    if action.target == SELF.name:
        return progress.stepper.identity
    return Const(action.target, REFERENCE) if action.target else OPEN


def _create(progress: Progress, action: New) -> bool:
    earlier = sum(output[:2] == ("new", action.machine) for output in progress.outputs)
    created = progress.world.create(action.machine, earlier)
    if created is None:
        return False
    if created is OPEN and action.variable in progress.stepper.layout.slot:
        created = progress.world.fresh(REFERENCE)
        held = (value for value in progress.values if value.sort.kind == "reference")
        others = (NOBODY, progress.stepper.identity, *held)
        progress.assume(all_of(App("!=", (created, other)) for other in others))
    _store(progress, action.variable, created)
    _output(progress, Output("new", action.machine, target=created))
    progress.touch("new objects", None)
    return True


def _branch(progress: Progress, action: Branch) -> list[Progress]:
    progress.touch(BRANCHING, READ)
    cases: list[Progress | None] = [progress.copy(), progress]
    if action.condition:
        if not progress.require_defined(action.condition.term, action.condition):
            return []
        condition = progress.read(action.condition.term)
        cases = [progress.where(condition), progress.where(negate(condition))]
    branches = zip(cases, (action.then, action.otherwise), strict=True)
    return [*perform(case, actions) for case, actions in branches if case]
