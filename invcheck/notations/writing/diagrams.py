"""A plain model as state and sequence diagrams, with annotations for what they cannot draw."""

from invcheck.model.document import Model
from invcheck.model.machine import TOP
from invcheck.model.source import InputError
from invcheck.notations.writing.layout import Layout
from invcheck.notations.writing.phrasing import enum_declaration
from invcheck.notations.writing.plain import enums_of
from invcheck.notations.writing.sequence_diagrams import SequenceWriter
from invcheck.notations.writing.state_diagrams import StateWriter
from invcheck.notations.writing.style import Style


def diagrams_of(model: Model, style: Style) -> str:
    for system in model.systems.values():
        message = f"a diagram cannot hold the system {system.name}"
        raise InputError(system.span, message, "keep it in an `.inv` file that is not exported")
    for machine in model.machines.values():
        if len(Layout(machine).regions[TOP]) > 1:
            message = f"{machine.name} has orthogonal regions that are in no state"
            raise InputError(machine.span, message, "put a state around them")
    diagrams = [StateWriter(machine, style).diagram() for machine in model.machines.values()]
    diagrams += [SequenceWriter(each, model, style).diagram() for each in model.scenarios.values()]
    diagrams[0].lines[:0] = [style.annotation(enum_declaration(enum)) for enum in enums_of(model)]
    return style.file([style.text(diagram) for diagram in diagrams])
