"""The names that a scenario or a system gives: objects, their variables, and their settings."""

from collections.abc import Iterable, Mapping

from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.resolve.formulas import typed
from invcheck.model.resolve.states import MachineScope
from invcheck.model.source import InputError, Setting
from logic.errors import FormulaError, did_you_mean
from logic.sorts import REFERENCE, Sort
from logic.terms import CONNECTIVES, App, Const, Term, Var
from logic.typecheck import Scope


class ObjectScope(Scope):
    """`objects` maps a name as written to the object's true name and its machine's names.

    Inside a `carrier`, that object's own names need no prefix.
    """

    def __init__(
        self,
        names: Mapping[str, Term],
        objects: Mapping[str, tuple[str, MachineScope | None]],
        outer: Scope,
        carrier: str = "",
        *,
        lenient: bool = False,
    ):
        super().__init__(names, outer)
        self.objects = objects
        self.carrier = carrier
        self.lenient = lenient

    def find(self, name: str, wanted: Sort | None = None) -> Term | None:
        if wanted and name in wanted.members:
            return super().find(name, wanted)
        found = self._member(self.carrier, name) if self.carrier else None
        at = len(name)
        while not found and (at := name.rfind(".", 0, at)) > 0:
            found = self._member(self._object(name[:at]), name[at + 1 :])
        if not found and name not in self.names and name in self.objects:
            wants_object = not self.lenient or (wanted and wanted.kind == "reference")
            return Const(self.objects[name][0], REFERENCE) if wants_object else None
        return found or super().find(name, wanted)

    def known(self) -> Iterable[str]:
        names = list(super().known())
        for written, (_, machine) in self.objects.items():
            own = [*machine.names, *machine.states.names()] if machine else []
            names += own if written == self.carrier else [f"{written}.{name}" for name in own]
        return names

    def _object(self, written: str) -> str:
        if written in self.objects or not self.lenient:
            return written
        return next((name for name in self.objects if loose(name) == loose(written)), written)

    def _member(self, written: str, member: str) -> Term | None:
        name, machine = self.objects.get(written, ("", None))
        own = machine.own(member) if machine else None
        return Var(f"{name}.{own.name}", own.sort) if isinstance(own, Var) else own


def with_states_as_flags(term: Term, scope: Scope) -> Term:
    """`state == Closed` is `Closed`, and `door.state != Open` is `not door.Open`, unless there is
    such a variable."""
    if not isinstance(term, App):
        return term
    if term.op in CONNECTIVES:
        return App(term.op, tuple([with_states_as_flags(arg, scope) for arg in term.args]))
    match term.op, term.args:
        case "==" | "!=", (Var(subject), Var(name) | Const(str(name))):
            owner, dot, word = subject.rpartition(".")
            if loose(word) in ("state", "currentstate") and not _is_known(subject, scope):
                flag = Var(f"{owner}{dot}{name}")
                return flag if term.op == "==" else App("not", (flag,))
    return term


def _is_known(name: str, scope: Scope) -> bool:
    try:
        return scope.find(name) is not None
    except FormulaError:
        return True


def typed_settings(
    settings: tuple[Setting, ...], machine: Machine, scope: Scope
) -> tuple[Setting, ...]:
    sorts = {variable.name: variable.sort for variable in machine.variables}
    resolved = []
    for name, value in settings:
        if name not in sorts:
            message = f"{machine.name} has no variable `{name}`"
            raise InputError(value.span, message, did_you_mean(name, sorts))
        value = typed(value, scope, sorts[name])
        if value.term.variables:
            raise InputError(value.span, f"the start value of `{name}` must be a constant")
        resolved.append(Setting(name, value))
    return tuple(resolved)
