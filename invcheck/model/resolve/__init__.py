"""Name and type resolution: the documents that readers give, joined into one model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from invcheck.model.document import Document, Model
from invcheck.model.machine import Machine
from invcheck.model.resolve.assembly import Assembler, extended
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.resolve.drawn import as_meant
from invcheck.model.resolve.machines import typed_machine
from invcheck.model.resolve.scenarios import ScenarioResolver
from invcheck.model.resolve.systems import typed_system
from invcheck.model.resolve.unread import warn_of_unread_guards, with_unread_assignments
from invcheck.model.resolve.wellformed import faults_of_shape
from invcheck.model.scenario import Scenario
from invcheck.model.source import InputError


def resolve(documents: Sequence[Document]) -> Model:
    """Whatever has an input error is left out, with what depends on it. The rest is kept."""
    catalog = Catalog(documents)
    for extension in (each for document in documents for each in document.extensions):
        with _reporting(catalog):
            name = catalog.machines.find(extension.name, extension.span)
            catalog.machines.unique[name] = extended(catalog.machines.unique[name], extension)
    machines = _machines(catalog)
    scenarios = _scenarios(catalog, machines)
    systems = {}
    for name, system in catalog.systems.unique.items():
        with _reporting(catalog):
            systems[name] = typed_system(system._replace(name=name), catalog, machines)
    findings = {(found.rule, found.span, found.message): found for found in catalog.findings}
    sources = {document.file: document.text for document in documents if _matters(document)}
    included = frozenset(file for document in documents for file in document.included)
    return Model(machines, scenarios, systems, tuple(findings.values()), sources, included)


def _machines(catalog: Catalog) -> dict[str, Machine]:
    assembler = Assembler(catalog)
    machines = {}
    for name in catalog.machines.unique:
        if (name, catalog.machines.unique[name].span.file) in catalog.broken:
            continue
        with _reporting(catalog) as errors:
            machine = with_unread_assignments(assembler.assembled(name), catalog)
            if machine.lenient:
                machine = as_meant(machine)
            else:
                errors += faults_of_shape(machine)
            faults: list[InputError] = []
            machine = typed_machine(machine, catalog, faults)
            errors += faults
            if machine.lenient:
                warn_of_unread_guards(machine, catalog)
            if not errors:
                machines[name] = machine
    return machines


def _scenarios(catalog: Catalog, machines: dict[str, Machine]) -> dict[str, Scenario]:
    resolver = ScenarioResolver(catalog, machines)
    scenarios = {}
    for name in catalog.scenarios.unique:
        with _reporting(catalog) as errors:
            scenario = resolver.resolved(name, errors)
            if not errors:
                scenarios[name] = scenario
    resolver.binder.finish()
    return {n: s._replace(referenced=n in resolver.referenced) for n, s in scenarios.items()}


@contextmanager
def _reporting(catalog: Catalog) -> Iterator[list[InputError]]:
    """Report the error that ends the block, and those that it adds to the list."""
    errors: list[InputError] = []
    try:
        yield errors
    except InputError as error:
        errors.append(error)
    except AlreadyReported:
        pass
    for each in errors:
        catalog.report(each)


def _matters(document: Document) -> bool:
    return any(isinstance(field, list) and field for field in vars(document).values())
