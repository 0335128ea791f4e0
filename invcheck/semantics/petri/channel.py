"""The places that all class nets share, and the page that delivers messages.

A step leaves its outputs in `Outbox` as errands, and no other step happens until that is empty
again. So a step stays whole, as it is in the search.
"""

from invcheck.model.net import (
    Applied,
    Arc,
    Colour,
    Compared,
    Inscription,
    Listed,
    NetTransition,
    Page,
    Place,
    Tupled,
)
from invcheck.semantics.petri.values import message
from invcheck.semantics.wiring import GONE, OUTSIDE, Wiring
from logic.fold import equal, negate
from logic.sorts import NONE, REFERENCE, STRING
from logic.terms import Const, Term, Var

IDS = Colour("IDS", "list", ("REF",))
ARGS = Colour("ARGS", "list", ("VALUE",))
MSG = Colour("MSG", "product", ("REF", "STRING", "ARGS"))
MSGS = Colour("MSGS", "list", ("MSG",))
ERRANDS = Colour("ERRANDS", "list", ("ERRAND",))
COLOURS = (
    Colour("INT", "int"),
    Colour("BOOL", "bool"),
    Colour("STRING", "string"),
    Colour("REF", "alias", ("STRING",)),
    IDS,
    Colour("VALUE", "union", ("INT", "BOOL", "STRING", "REF")),
    ARGS,
    MSG,
    MSGS,
    Colour("QUEUE", "product", ("REF", "MSGS")),
    Colour("POOL", "product", ("REF", "MSGS", "MSGS")),
    Colour("ERRAND", "product", ("STRING", "REF", "MSG")),
    ERRANDS,
)

ID = Var("id", REFERENCE)
QUEUE = Var("queue", MSGS.sort)
ANY_MESSAGE = Var("msg", MSG.sort)
LATER = Var("later", ERRANDS.sort)
EMPTY = Listed()


def reference(name: str) -> Const:
    return Const(name, REFERENCE)


def errand(verb: str, to: Term, about: Term = OUTSIDE) -> Inscription:
    """One that carries no message, but may name another object."""
    return Tupled((Const(verb), to, message(about, Const(""))))


def joined(first: Inscription, second: Inscription) -> Inscription:
    return Applied("joined", (first, second))


class Channel:
    """`queues` has a token for each living object, and `absent` for every other name."""

    def __init__(self, wiring: Wiring):
        self.wiring = wiring
        alive = (Tupled((reference(seat.name), EMPTY)) for seat in wiring.seats if seat.filled)
        free = (reference(seat.name) for seat in wiring.seats if not seat.filled)
        self.outbox = Place("Outbox", "ERRANDS", (EMPTY,), shared=True)
        self.queues = Place("Queues", "QUEUE", tuple(alive), shared=True)
        self.absent = Place("Absent", "REF", (reference(NONE), GONE, OUTSIDE, *free), shared=True)

    def made_seats(self, machine: str) -> Listed:
        own = (s for s in self.wiring.seats if not s.filled and s.machine.name == machine)
        return Listed(tuple(reference(seat.name) for seat in own))

    def free_ids(self, machine: str) -> Place:
        return Place(f"Free {machine}", "IDS", (self.made_seats(machine),), shared=True)

    def doing(self, verb: Term, about: Inscription, then: Inscription | None = LATER) -> Arc:
        """The arc that takes the next errand, which is for the object `ID`."""
        return Arc(self.outbox, Listed((Tupled((verb, ID, about)),), LATER), then)

    def page(self) -> Page:
        """An overflow keeps the outbox, so that the run ends."""
        send, verb = Const("send"), Var("verb", STRING)
        before, after = Tupled((ID, QUEUE)), Tupled((ID, joined(QUEUE, Listed((ANY_MESSAGE,)))))
        length, room = Applied("length", (QUEUE,)), Const(self.wiring.system.queue)
        deliver = self.doing(send, ANY_MESSAGE), Arc(self.queues, before, after)
        overflow = (
            self.doing(send, ANY_MESSAGE, None),
            Arc(self.queues, before, before),
            Arc(Place("Overflowed", "REF"), puts=ID),
        )
        lose = self.doing(verb, ANY_MESSAGE), Arc(self.absent, ID, ID)
        transitions = (
            NetTransition("deliver", deliver, (Compared(length, "<", room),)),
            NetTransition("overflow", overflow, (Compared(length, ">=", room),)),
            NetTransition("lose", lose, (negate(equal(verb, Const("create"))),)),
        )
        return Page("Channel", transitions)
