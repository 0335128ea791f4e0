"""One guarded step as inscriptions: what it asks, what it stores, and what it sends."""

from collections.abc import Iterator
from itertools import product

from invcheck.model.net import Arc, Inscription, Listed, Place, Tupled, colour_of
from invcheck.semantics.machine.moments import OPEN, Occurrence, Output
from invcheck.semantics.machine.orders import every_order
from invcheck.semantics.petri.channel import ID, IDS, Channel, errand, reference
from invcheck.semantics.petri.steps import FROM, ITSELF, ClassSteps, Rule
from invcheck.semantics.petri.values import (
    Inexpressible,
    choices,
    message,
    require_terms,
    signature,
)
from invcheck.semantics.wiring import OUTSIDE
from logic.sorts import NONE, Sort
from logic.terms import App, Const, Term, Var, variables_in
from logic.typecheck import fits


class Firing:
    """`errands` gives each list of errands that the step may leave, with the seats that leave it.

    `arcs` draw the names of new objects, and a value for each symbol that nothing else binds.
    """

    def __init__(self, steps: ClassSteps, rule: Rule, channel: Channel):
        outcome, layout = rule.outcome, steps.stepper.layout
        self._wiring = steps.wiring
        arrows = [steps.stepper.chart.arrow(at) for at in outcome.arrows]
        self._span = arrows[0].span if arrows else steps.machine.span
        self._names: dict[Term, str] = {}
        self._open = 0
        self._terms: list[Term] = []
        self.guards = tuple(map(self._term, outcome.facts))
        self.values = []
        for slot, var in steps.held.items():
            value = outcome.moment.values[slot]
            value = OUTSIDE if value is OPEN and slot == layout.sender_slot else value
            self.values.append(self._value(value, var.sort, f"`{layout.names[slot]}`"))
        for at, arg in enumerate(outcome.event.args if outcome.event else ()):
            self._names[arg] = f"argument {at + 1} of `{outcome.cause}`"
        sent = {output: self._sent(output) for output in map(_alone, outcome.outputs)}
        self.errands: dict[tuple[Inscription, ...], list[int]] = {}
        for seat in rule.seats:
            ended = self._wiring.leaves_at(seat, outcome.moment.config)
            leaving = [errand("delete", ID)] * ended
            for order in every_order(outcome.outputs):
                for errands in product(*(self._errands(seat, o, sent[_alone(o)]) for o in order)):
                    self.errands.setdefault((*filter(None, errands), *leaving), []).append(seat)
        require_terms(self._terms, self._span)
        given = {ID, FROM, *steps.held.values(), *(rule.message.args if rule.message else ())}
        given |= {output.target for output in outcome.outputs if output.kind == "new"}
        self.arcs = [*_making(outcome.outputs, channel), *self._choosing(given)]

    def message(self, event: Occurrence) -> Inscription:
        """The event as a queue holds it."""
        args = (*event.args, *[OPEN] * len(signature(self._wiring, event.name)))
        carried = [args[at] for at in signature(self._wiring, event.name) if at < len(args)]
        if OPEN in carried:
            raise Inexpressible(self._span, f"deferring `{event.name}` with an open argument")
        sender = OUTSIDE if event.sender is OPEN else _personal(event.sender)
        return message(sender, Const(self._wiring.key(event.name)), carried)

    def _term(self, term: Term) -> Term:
        self._terms.append(_personal(term))
        return self._terms[-1]

    def _value(self, value: Term, sort: Sort, name: str) -> Term:
        if value is OPEN:
            self._open += 1
            value = Var(f"any{self._open}", sort)
        self._names.setdefault(value, name)
        return self._term(value)

    def _sent(self, output: Output) -> Inscription:
        args = []
        sorts = signature(self._wiring, output.name) if output.kind in ("send", "call") else {}
        for at, sort in sorts.items():
            name = f"argument {at + 1} of `{output.name}`"
            arg = output.args[at] if at < len(output.args) else OPEN
            if arg is not OPEN and not fits(arg.sort, sort):
                raise Inexpressible(self._span, f"{name}, which is no {sort}")
            args.append(self._value(arg, sort, name))
        return message(ID, Const(self._wiring.key(output.name)), args)

    def _errands(self, seat: int, output: Output, sent: Inscription) -> list[Inscription | None]:
        """The errands of which one is left for this output."""
        wiring, aim = self._wiring, output.target
        if output.kind in ("new", "delete"):
            return [errand("create" if output.kind == "new" else "delete", self._term(aim))]
        if not isinstance(aim, Const) or aim is ITSELF or aim is OUTSIDE or aim.value == NONE:
            return [Tupled((Const("send"), self._term(aim), sent))]
        receivers = wiring.receivers(seat, output.name, None if aim is OPEN else str(aim.value))
        if not all(wiring.seats[at].filled for at in receivers):
            what = f"sending `{output.name}` to whichever object `new` made: use a reference"
            raise Inexpressible(self._span, what)
        names = (reference(wiring.seats[at].name) for at in receivers)
        return [Tupled((Const("send"), name, sent)) for name in names] or [None]

    def _choosing(self, given: set[Term]) -> Iterator[Arc]:
        """As in the paper, a value from outside is read from a place that holds them all."""
        symbols = [var for var in variables_in(*self._terms) if var not in given]
        for at, var in enumerate(symbols):
            tokens = choices(var.sort, self._span, self._names.get(var, "a value read here"))
            copy = sum(other.sort == var.sort for other in symbols[:at])
            name = f"Any {var.sort}" + f" {copy + 1}" * bool(copy)
            yield Arc(Place(name, colour_of(var.sort), tokens), var, var)


def _alone(output: Output) -> Output:
    return output._replace(group=0, turn=0)


def _making(outputs: tuple[Output, ...], channel: Channel) -> Iterator[Arc]:
    made: dict[str, list[Term]] = {}
    for output in (each for each in outputs if each.kind == "new"):
        made.setdefault(output.name, []).append(output.target)
    for at, (machine, names) in enumerate(made.items()):
        left = Var(f"free{at + 1}", IDS.sort)
        yield Arc(channel.free_ids(machine), Listed(tuple(names), left), left)


def _personal(term: Term) -> Term:
    """The term as the object `ID` reads it."""
    if isinstance(term, App):
        return App(term.op, tuple(map(_personal, term.args)))
    return ID if term is ITSELF else term
