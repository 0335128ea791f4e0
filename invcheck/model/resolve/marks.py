"""Notes that name states."""

from invcheck.model.findings import Finding, finding
from invcheck.model.machine import Machine
from invcheck.model.resolve.states import VertexIndex
from invcheck.model.scenario import Mark
from logic.errors import did_you_mean


def marked_states(
    mark: Mark, machine: Machine, states: VertexIndex, findings: list[Finding]
) -> list[str]:
    """The ids of the states of which the mark says that one is active; none if it only describes."""
    found = [states.find(name) for name in mark.names]
    if mark.explicit or any(found):
        for name, vertex in zip(mark.names, found, strict=True):
            if not vertex:
                message = f"{machine.name} has no state `{name}`"
                hint = did_you_mean(name, states.names())
                findings.append(finding("unknown-state", mark.span, message, help=hint))
    return [vertex.id for vertex in found if vertex and len(found) == 1]
