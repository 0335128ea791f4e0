"""Everything that the files declare, for looking up by name from a given file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from invcheck.model.document import Definition, Document, Enum
from invcheck.model.findings import Finding, bad_input, finding
from invcheck.model.machine import Machine
from invcheck.model.names import loose, nearest
from invcheck.model.resolve.formulas import Unknown, located, typed
from invcheck.model.scenario import Scenario
from invcheck.model.source import InputError, Span
from invcheck.model.system import System
from logic import typecheck
from logic.errors import did_you_mean
from logic.sorts import Sort
from logic.terms import Var


class AlreadyReported(Exception):
    """What is needed could not be read, and a finding already says so."""


class Register[Named: (Machine, Scenario, System, Enum, Definition)]:
    """Things of one kind, each under a name made unique, and findable by the name as written."""

    def __init__(self, kind: str, things: Iterable[Named], catalog: Catalog):
        self.kind: str = kind
        self.unique: dict[str, Named] = {}
        self._written: dict[str, str] = {}
        self._by_loose_name: dict[str, list[str]] = defaultdict(list)
        self._broken: set[tuple[str, str]] = catalog.broken
        uses: dict[str, int] = defaultdict(int)
        strict: dict[tuple[str, str], Span] = {}
        for thing in things:
            if not getattr(thing, "lenient", False):
                earlier = strict.setdefault((thing.name, thing.span.file), thing.span)
                if earlier is not thing.span:
                    message = f"{kind} `{thing.name}` is already declared on line {earlier.line}"
                    catalog.report(InputError(thing.span, message))
                    continue
            name = thing.name
            while name in self.unique:
                uses[thing.name] += 1
                name = f"{thing.name} ({uses[thing.name] + 1})"
            self.unique[name] = thing
            self._written[name] = thing.name
            aliases: tuple[str, ...] = getattr(thing, "aliases", ())
            for spelling in set(map(loose, (name, thing.name, *aliases))):
                self._by_loose_name[spelling].append(name)

    def candidates(self, name: str, file: str, *, lenient: bool = False) -> list[str]:
        """The unique names of the nearest things that `name` may mean."""
        if name.endswith(" (1)") and name[:-4] in self.unique:
            return [name[:-4]]
        similar = self._by_loose_name.get(loose(name), [])
        exact = [each for each in similar if name in (each, self._written[each])]
        drawn = [e for e in similar if lenient or getattr(self.unique[e], "lenient", False)]
        found = similar if lenient else exact or drawn
        found = nearest(found, file, lambda each: self.unique[each].span.file)
        return [each for each in found if each in exact] or found

    def find(self, name: str, span: Span, *, lenient: bool = False) -> str:
        """The unique name of the one thing that `name` means at `span`."""
        if (name, span.file) in self._broken:
            raise AlreadyReported
        found = self.candidates(name, span.file, lenient=lenient)
        if len(found) > 1:
            places = " and ".join(str(self.unique[each].span) for each in found[:3])
            raise InputError(span, f"`{name}` could be the {self.kind} at {places}")
        if not found:
            if any(name == broken for broken, _ in self._broken):
                raise AlreadyReported
            hint = did_you_mean(name, self._written.values())
            raise Unknown(span, f"unknown {self.kind} `{name}`", hint, name)
        return found[0]

    def visible_from(self, file: str) -> dict[str, Named]:
        """For each written name, the nearest thing that has it."""
        names = dict.fromkeys(self._written.values())
        return {name: self.unique[self.candidates(name, file)[0]] for name in names}


class Catalog:
    def __init__(self, documents: Sequence[Document]):
        self.findings: list[Finding] = [*d.findings for d in documents]
        texts = {document.file: document.text for document in documents}
        self._lines = cache(lambda file: texts.get(file, "").split("\n"))
        self.broken = {(name, d.file) for d in documents for name in d.broken}
        self.machines = Register("machine", (m for d in documents for m in d.machines), self)
        self.scenarios = Register("scenario", (s for d in documents for s in d.scenarios), self)
        self.systems = Register("system", (s for d in documents for s in d.systems), self)
        self.binds = [*d.binds for d in documents]
        self.aliases = [*d.aliases for d in documents]
        self._enums = Register("enum", (e for d in documents for e in d.enums), self)
        self._definitions = Register("def", (f for d in documents for f in d.definitions), self)
        self._references = {
            machine.name: Sort("reference", name=machine.name)
            for machine in self.machines.unique.values()
        }
        self._scopes: dict[str, typecheck.Scope] = {}
        for name, machine in self.machines.unique.items():
            if name != machine.name:
                self.machines.unique[name] = replace(machine, name=name)
        for document in documents:
            if document.enums or document.definitions:
                self.scope(document.file)

    def report(self, error: InputError) -> None:
        if isinstance(error, Unknown):
            error = error.pinpointed(self._lines(error.span.file))
        self.findings.append(bad_input(error))

    def warn(self, span: Span, message: str, hint: str = "") -> None:
        self.findings.append(finding("not-understood", span, message, help=hint))

    def scope(self, file: str) -> typecheck.Scope:
        """The types, enum members and definitions that formulas in `file` may use."""
        if not self._enums.unique and not self._definitions.unique:
            file = ""
        if file not in self._scopes:
            self._scopes[file] = self._new_scope(file)
        return self._scopes[file]

    def _new_scope(self, file: str) -> typecheck.Scope:
        enums = self._enums.visible_from(file).values()
        sorts = {enum.name: self._enum_sort(enum) for enum in _own_first(enums, file)}
        scope = typecheck.Scope({}, sorts={**sorts, **self._references, **sorts})
        definitions: dict[str, typecheck.Definition] = {}
        scope.definitions = definitions
        written = self._definitions.visible_from(file)
        started: set[str] = set()

        def define(definition: Definition) -> None:
            if definition.name in started:
                if definition.name in definitions:
                    return
                raise InputError(definition.span, f"`{definition.name}` is defined by itself")
            started.add(definition.name)
            used = {v.name for v in definition.body.term.variables}
            for name in sorted(used - {p.name for p in definition.parameters}):
                if name in written:
                    define(written[name])
            with located(definition.span):
                parameters = {n: Var(n, scope.sort(sort)) for n, sort in definition.parameters}
            body = typed(definition.body, typecheck.Scope(parameters, scope)).term
            definitions[definition.name] = typecheck.Definition(tuple(parameters.values()), body)

        for definition in written.values():
            try:
                if definition.name not in started:
                    define(definition)
            except InputError as error:
                if error.span.file == file:
                    self.report(error)
        return scope

    def _enum_sort(self, enum: Enum) -> Sort:
        members = tuple(dict.fromkeys(enum.members))
        if not members or members != enum.members:
            self.report(InputError(enum.span, f"`{enum.name}` needs members, each named once"))
        return Sort("enum", name=enum.name, members=members or ("",))


def _own_first(enums: Iterable[Enum], file: str) -> list[Enum]:
    return sorted(enums, key=lambda enum: enum.span.file != file)
