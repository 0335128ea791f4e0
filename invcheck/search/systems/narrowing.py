"""Open values that shut an object out of a step.

A state with open values stands for many, and has the steps of them all. That some of them are stuck
shows only in a state of their own, so the search may go there without any step.
"""

from collections.abc import Iterator, Sequence

from invcheck.semantics.machine.layout import Layout
from invcheck.semantics.machine.moments import Moment, Outcome, World
from logic.fold import all_of, any_of, exists, negate
from logic.terms import TRUE, Term, Var, variables_in


def narrowings(
    layout: Layout, moment: Moment, steps: Sequence[Outcome], world: World
) -> Iterator[Term]:
    """Facts under which no step is enabled, or some step is not and no other step tells so.

    A guard in words is taken to come true in the end. A free variable matters only if it stops
    every step, as any step renews it.
    """
    if not any(step.facts for step in steps):
        return
    values = list(zip(layout.names, moment.values, strict=True))
    arguments = [*event.args for event in (*moment.raised, *moment.deferred)]
    lasting = set(variables_in(*arguments, *(v for n, v in values if n not in layout.free)))
    present = lasting.union(variables_in(*(v for n, v in values if not n.startswith("["))))
    stuck = negate(any_of(_condition(step, present, world) for step in steps))
    if world.possible([stuck]):
        yield stuck
    conditions = dict.fromkeys(_condition(step, lasting, world) for step in steps)
    for condition in (each for each in conditions if each is not TRUE):
        telling = (other for other in conditions if not world.possible([condition, other]))
        untold = negate(any_of([condition, *telling]))
        if world.possible([untold, negate(stuck)]):
            yield untold


def _condition(step: Outcome, held: set[Var], world: World) -> Term:
    """What the step asks of these symbols."""
    known = [fact for fact in world.facts if not fact.variables <= held]
    asked = all_of((*known, *step.facts)) if step.facts else TRUE
    chosen = [var for var in variables_in(asked) if var not in held]
    return exists(chosen, asked) if len(chosen) < len(asked.variables) else TRUE
