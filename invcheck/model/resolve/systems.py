"""Resolving a system."""

from collections.abc import Mapping

from invcheck.model.actions import New
from invcheck.model.machine import Machine
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.resolve.formulas import typed
from invcheck.model.resolve.machines import machine_scope
from invcheck.model.resolve.objects import ObjectScope, typed_settings
from invcheck.model.source import InputError, Span
from invcheck.model.system import Object, System
from logic.graphs import reachable
from logic.sorts import BOOL


def typed_system(system: System, catalog: Catalog, machines: Mapping[str, Machine]) -> System:
    def machine_named(name: str, span: Span) -> str:
        unique = catalog.machines.find(name, span)
        if unique not in machines:
            raise AlreadyReported
        return unique

    def made_by(maker: str) -> list[str]:
        made = (action for action in machines[maker].actions if isinstance(action, New))
        return [machine_named(action.machine, action.span) for action in made]

    if not system.objects:
        raise InputError(system.span, f"system {system.name} has no object")
    objects: dict[str, Object] = {}
    for each in system.objects:
        if each.name in objects:
            raise InputError(each.span, f"object `{each.name}` is already declared")
        objects[each.name] = each._replace(machine=machine_named(each.machine, each.span))
    reachable((each.machine for each in objects.values()), made_by)
    outer = catalog.scope(system.span.file)
    scopes = {n: (n, machine_scope(machines[o.machine], outer)) for n, o in objects.items()}
    scope = ObjectScope({}, scopes, outer)
    return system._replace(
        objects=tuple(
            each._replace(settings=typed_settings(each.settings, machines[each.machine], scope))
            for each in objects.values()
        ),
        instances=tuple((machine_named(n, system.span), most) for n, most in system.instances),
        invariants=tuple(typed(invariant, scope, BOOL) for invariant in system.invariants),
    )
