"""One machine's variables, and what code may do to them."""

import re
from collections.abc import Iterable, Sequence

from invcheck.model.actions import Action, Forget
from invcheck.model.names import loose
from invcheck.model.source import Parameter, Span
from invcheck.notations import code
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.export import Item
from logic.errors import FormulaError
from logic.inference import infer_sorts
from logic.sorts import UNTYPED, Sort
from logic.terms import Term, Var
from logic.typecheck import Scope, typecheck

_SETTER = re.compile(r"\bset_?(\w+)\s*\(")


class Variables:
    def __init__(self, machine: Item, assigned: set[str], classes: Classes):
        self._classes = classes
        self.declared = {
            each.name: each._replace(constant=each.constant and each.name not in assigned)
            for each in classes.variables(machine)
        }
        started = (each for each in self.declared.values() if each.initial and not each.constant)
        self._held = assigned | {each.name for each in started}
        names = {
            prefix + name: each.term
            for name, each in self.declared.items()
            for prefix in ("", "self.")
        }
        enums = {v.sort.name: v.sort for v in self.declared.values() if v.sort.kind == "enum"}
        self._scope = Scope(names, sorts=enums)

    def fits(
        self,
        term: Term,
        sort: Sort | None,
        given: Sequence[Parameter] = (),
        *,
        guessing: bool = True,
    ) -> bool:
        """Whether the term can have that type, `guessing` what its undeclared names stand for."""
        scope = Scope({p.name: Var(*p) for p in given if p.sort != UNTYPED}, self._scope)
        try:
            guessed = infer_sorts([(term, sort)], scope) if guessing else {}
            typecheck(term, Scope({n: Var(n, s) for n, s in guessed.items()}, scope), sort)
        except FormulaError:
            return False
        return True

    def forgotten(self, names: Iterable[str], span: Span) -> tuple[Action, ...]:
        """A free variable is left out: any call renews it, and `Forget` would make it assigned."""
        held = tuple(dict.fromkeys(name for name in names if name in self._held))
        return (Forget(held, span),) if held else ()

    def behind_calls(self, text: str) -> list[str]:
        """The names that are assigned to in the methods and setters that the code calls."""
        targets = set(map(loose, _SETTER.findall(text)))
        return [
            *self.behind([text, *code.mentioned(text)]),
            *(name for name in (self.declared if targets else ()) if loose(name) in targets),
        ]

    def behind(self, callees: list[str]) -> list[str]:
        return self._classes.assigned_behind(callees)
