"""The pages of a system's net."""

from invcheck.model.net import Net
from invcheck.semantics.machine.moments import TooComplex
from invcheck.semantics.petri.channel import COLOURS, Channel
from invcheck.semantics.petri.classes import ClassNet
from invcheck.semantics.petri.steps import ClassSteps
from invcheck.semantics.petri.values import Inexpressible
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver


def net_of(wiring: Wiring, solver: Solver) -> Net:
    """Objects of one machine share a page, unless they differ in what is free or is sent."""
    classes: dict[tuple[str, frozenset[str], frozenset[str]], list[int]] = {}
    for at, (_, machine, settings, _) in enumerate(wiring.seats):
        fixed = machine.free.intersection(setting.name for setting in settings)
        classes.setdefault((machine.name, fixed, frozenset(wiring.said[at])), []).append(at)
    channel = Channel(wiring)
    nets: list[ClassNet] = []
    try:
        for (name, *_), seats in classes.items():
            shared = any(net.name == name for net in nets)
            title = f"{name} {wiring.seats[seats[0]].name}" if shared else name
            nets.append(ClassNet(title, ClassSteps(wiring, tuple(seats), solver), channel))
        pages = (channel.page(), *(net.page() for net in nets))
    except TooComplex:
        what = "a step with so many outcomes, or so many raised events"
        raise Inexpressible(wiring.system.span, what) from None
    return Net((*COLOURS, *(colour for net in nets for colour in net.colours)), pages)
