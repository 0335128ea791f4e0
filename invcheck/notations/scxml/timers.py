"""Events that a chart sends to itself with a delay.

Each has a counter of the sends under way, and a timer that delivers one of them. The counter
stops at two, which stands for any number more.
"""

from typing import NamedTuple

from invcheck.model.actions import Action, Assign, Branch, Raise
from invcheck.model.machine import TOP, Transition, Trigger, Variable
from invcheck.model.source import Formula, Span
from logic.sorts import INT
from logic.terms import ONE, ZERO, App, Const, Term, Var

_MANY = Const(2)


class Timer(NamedTuple):
    event: str
    delay: str
    send_id: str

    @property
    def counter(self) -> Var:
        named = f" as {self.send_id}" if self.send_id else ""
        return Var(f"{self.event} due in {self.delay}{named}", INT)

    def variable(self, span: Span) -> Variable:
        return Variable(self.counter.name, INT._replace(low=0, high=2), span, _at(ZERO, span))

    def start(self, span: Span) -> Action:
        return self._set(App("min", (App("+", (self.counter, ONE)), _MANY)), span)

    def cancel(self, span: Span) -> Action:
        return self._set(ZERO, span)

    def delivery(self, span: Span) -> Transition:
        one_less = Branch(
            _at(App("==", (self.counter, ONE)), span),
            (self._set(ZERO, span),),
            (Branch(None, (self._set(ONE, span),), (), span),),
            span,
        )
        trigger = Trigger("after", self.counter.name)
        due = _at(App(">", (self.counter, ZERO)), span)
        return Transition(TOP, (), span, (trigger,), due, (one_less, Raise(self.event, (), span)))

    def _set(self, value: Term, span: Span) -> Action:
        return Assign(self.counter.name, _at(value, span), span)


def _at(term: Term, span: Span) -> Formula:
    return Formula(term, str(term), span)
