"""Resolved formulas, labels and declarations as text, in the grammar that all notations share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from invcheck.model.actions import Action, Assign, Call, Delete, Forget, New, Raise, Send
from invcheck.model.machine import Machine, Transition, Trigger, Variable, Vertex, state_flagged
from invcheck.model.scenario import Fragment, Let, Lifeline, owner_of
from invcheck.model.source import AnyValue, Argument, Else, Formula, Guard, Prose, Setting
from invcheck.notations.writing.naming import identifier, one_line, quoted
from logic.errors import FormulaError
from logic.fold import substitute
from logic.sorts import UNTYPED, Sort
from logic.syntax import parse
from logic.terms import App, Term, Var, subterms

StateNames = Mapping[str, str]
"""For each vertex id of a machine, the name or dotted path that means it."""


class Phrasing:
    """`rename` gives a resolved variable's name as it is to be written.

    A formula keeps the user's own text where that still says the same, unless `canonical`.
    In a label that is `drawn`, commas part the actions and every call has its parentheses.
    """

    def __init__(
        self, rename: Callable[[str], str], *, canonical: bool = False, drawn: bool = False
    ):
        self._rename = rename
        self._canonical = canonical
        self._drawn = drawn

    def formula(self, formula: Formula) -> str:
        names: dict[Var, Term] = {v: Var(self._rename(v.name)) for v in formula.term.variables}
        text = str(substitute(formula.term, names, folding=False))
        if not self._canonical and "\n" not in formula.text:
            with suppress(FormulaError):
                if _leaves(formula.text) == _leaves(text):
                    return formula.text
        return text

    def guard(self, guard: Guard) -> str:
        match guard:
            case Formula():
                return f"[{self.formula(guard)}]"
            case Prose(text):
                return f'["{one_line(text)}"]'
            case Else():
                return "[else]"
        return ""

    def label(self, arrow: Transition) -> str:
        triggers = ", ".join(filter(None, map(self._trigger, arrow.triggers)))
        effect = self.actions(arrow.actions)
        return " ".join(filter(None, (triggers, self.guard(arrow.guard), effect and f"/ {effect}")))

    def actions(self, actions: Iterable[Action]) -> str:
        return (", " if self._drawn else "; ").join(map(self._action, actions))

    def call(self, name: str, arguments: Iterable[Argument]) -> str:
        listed = ", ".join(map(self._argument, arguments))
        return f"{quoted(name)}({listed})" if listed else quoted(name)

    def behaviour(self, state: Vertex) -> Iterator[str]:
        """A state's `entry`, `exit`, `do` and `defer` lines."""
        for keyword, actions in (("entry", state.entry), ("exit", state.exit), ("do", state.do)):
            if actions:
                yield f"{keyword} / {self.actions(actions)}"
        if state.defers:
            yield f"defer {', '.join(map(quoted, state.defers))}"

    def declarations(self, machine: Machine, variables: Iterable[Variable]) -> Iterator[str]:
        for variable in variables:
            keyword = "const" if variable.constant else "var"
            initial = f" = {self.formula(variable.initial)}" if variable.initial else ""
            yield f"{keyword} {identifier(variable.name)}: {variable.sort}{initial}"
        for event in machine.events:
            if event.parameters and all(sort != UNTYPED for _, sort in event.parameters):
                names = _parameter_names(parameter.name for parameter in event.parameters)
                listed = (f"{n}: {p.sort}" for n, p in zip(names, event.parameters, strict=True))
                yield f"event {quoted(event.name)}({', '.join(listed)})"
        if machine.internal:
            yield f"internal {', '.join(map(quoted, dict.fromkeys(machine.internal)))}"
        for predicate in machine.predicates:
            yield f"where {self.formula(predicate)}"

    def instance(self, machine: str, settings: Iterable[Setting]) -> str:
        listed = ", ".join(f"{identifier(name)} = {self.formula(v)}" for name, v in settings)
        return f"{quoted(machine)}({listed})" if listed else quoted(machine)

    def lifeline(self, name: str, lifeline: Lifeline) -> str:
        keyword = "gate" if lifeline.gate else f"{lifeline.mode or ''} lifeline".lstrip()
        machine = lifeline.machine and f": {self.instance(lifeline.machine, lifeline.settings)}"
        return f"{keyword} {quoted(name)}{machine}"

    def let(self, let: Let) -> str:
        value = f" = {self.formula(let.value)}" if let.value else ""
        return f"var {identifier(let.name)}: {let.sort}{value}"

    def head(self, fragment: Fragment) -> str:
        """What follows the operator: a loop's bounds, or the names of messages, and a guard."""
        parts = [self.guard(fragment.operands[0].guard)]
        if fragment.turns:
            least, most = fragment.turns
            parts.insert(0, f"({least}, {'*' if most is None else most})")
        if fragment.operator in ("ignore", "consider"):
            parts.insert(0, ", ".join(map(quoted, fragment.names)))
        return " ".join(filter(None, parts))

    def _trigger(self, trigger: Trigger) -> str:
        if trigger.condition:
            return f"when({self.formula(trigger.condition)})"
        if trigger.kind == "after":
            return f"after({one_line(trigger.name)})"
        if trigger.kind == "optional":
            return ""
        listed = ", ".join(_parameter_names(trigger.parameters))
        return f"{quoted(trigger.name)}({listed})" if listed else quoted(trigger.name)

    def _action(self, action: Action) -> str:
        match action:
            case Assign(variable, value, _, keys):
                place = identifier(variable) + "".join(f"[{self.formula(key)}]" for key in keys)
                return f"{place} := {self.formula(value)}"
            case Send(name, args, _, target):
                return f"send {quoted(target) + '.' if target else ''}{self.call(name, args)}"
            case Raise(name, args):
                return f"raise {self.call(name, args)}"
            case Call(name, args):
                return self.call(name, args) + "()" * (self._drawn and not args)
            case New(variable, machine):
                return f"{identifier(variable)} := new {quoted(machine)}"
            case Delete(variable):
                return f"delete {identifier(variable)}"
            case Forget(variables):
                return ", ".join(f"{identifier(variable)} := ?" for variable in variables)
        raise AssertionError(f"{action} should have been refused")

    def _argument(self, argument: Argument) -> str:
        if isinstance(argument, AnyValue):
            return f"?{identifier(argument.name)}" if argument.name else "..."
        return self.formula(argument)


def enum_declaration(enum: Sort) -> str:
    return f"enum {quoted(enum.name)} {{ {', '.join(map(quoted, enum.members))} }}"


def was_ref(fragment: Fragment) -> str:
    """A remark for a `seq` that stands where a `ref` stood."""
    return (
        f"ref {one_line(fragment.names[0])}"
        if fragment.operator == "seq" and fragment.names
        else ""
    )


def indented(lines: Iterable[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


def inside_machine(states: StateNames) -> Callable[[str], str]:
    def rename(name: str) -> str:
        written = _member(name, states)
        # Alone, a quoted name would be a string.
        return written if written.partition(".")[0].isidentifier() else f"self.{written}"

    return rename


def among_objects(
    objects: Mapping[str, tuple[str, StateNames]], carrier: str = ""
) -> Callable[[str], str]:
    """`objects` gives each one's name as written, and its machine's states."""

    def rename(name: str) -> str:
        owner, member = owner_of(name, objects)
        if not owner:
            return identifier(name)
        written = _member(member, objects[owner][1])
        plain = owner == carrier and written.isidentifier()
        return written if plain else f"{objects[owner][0]}.{written}"

    return rename


def _member(name: str, states: StateNames) -> str:
    state = state_flagged(Var(name))
    return identifier(name) if state is None else states[state]


def _parameter_names(names: Iterable[str]) -> list[str]:
    return [identifier(name) if name else f"_{at}" for at, name in enumerate(names, 1)]


def _leaves(text: str) -> set[Term]:
    return {term for term in subterms(parse(text)) if not isinstance(term, App)}
