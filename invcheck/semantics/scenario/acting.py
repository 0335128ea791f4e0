"""What a phase does to one lifeline's machine."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal

from invcheck.model.findings import Step
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Moment,
    Occurrence,
    Outcome,
    Output,
    TooComplex,
    World,
)
from invcheck.semantics.machine.orders import with_a_first
from invcheck.semantics.machine.stepper import conformed
from invcheck.semantics.notes import Note, note_of
from invcheck.semantics.scenario.phases import Act, Advance, Arrive, Rules, Show
from invcheck.semantics.scenario.runs import Cast, Part, Run, Waiting
from logic.fold import all_of, equal
from logic.sorts import REFERENCE
from logic.terms import FALSE, TRUE, Const, Term
from logic.typecheck import fits

_LEAST_REMEMBERED = 64
"""Outputs that need not be shown are kept in case they are: this many, or as many as are drawn."""

_LEAST_WAITING = 64
"""So many messages may wait behind an output, or as many as are drawn. A loop can add more."""


def act(cast: Cast, phase: Act | Arrive | Show, run: Run, world: World) -> Iterable[Advance]:
    kind = phase.kind if isinstance(phase, Act) else "message"
    if kind == "start":
        unborn = Actor(cast, run, phase.who, Part(Moment(Config(), ())), phase.rules, world)
        return unborn.start()
    if kind == "stop":
        return [Advance(run.with_part(phase.who, None), True)]
    actor = Actor.of(cast, run, phase.who, phase.rules, world)
    if actor is None or kind == "refuse":
        return [] if kind in ("message", "wait", "disturb", "refuse") else [Advance(run, True)]
    if isinstance(phase, Act):
        return actor.do(kind)
    return actor.show(phase) if isinstance(phase, Show) else actor.arrive(phase)


class Actor:
    """One living lifeline of one run, at one phase."""

    def __init__(self, cast: Cast, run: Run, who: int, part: Part, rules: Rules, world: World):
        self.cast = cast
        self.run = run
        self.who = who
        self.part = part
        self.rules = rules
        self.world = world
        self.stepper = cast.steppers[who]

    @classmethod
    def of(cls, cast: Cast, run: Run, who: int, rules: Rules, world: World) -> Actor | None:
        part = run.parts[who]
        return part and cls(cast, run, who, part, rules, world)

    def start(self) -> Iterator[Advance]:
        return self._steps(self.stepper.start(self.world), self.part, done=True)

    def do(self, kind: str) -> Iterable[Advance]:
        part = self.part
        if kind in ("settle", "drift"):
            return self._settle(drifting=kind == "drift")
        if kind == "flush":
            return self._flush()
        if kind == "roam":
            return self._roam()
        if kind == "wait":
            return self._wait()
        if kind == "lapse":
            return self._lapse()
        outcomes = self.stepper.disturbed(part.moment, self.world)
        return [self._moved(part._replace(moment=o.moment), True, o.facts) for o in outcomes]

    def arrive(self, phase: Arrive) -> list[Advance]:
        part = self.part
        crosses = phase.crosses or phase.sender in part.told
        if not crosses:
            if self.is_busy():
                return []
            part = Part(part.moment)
        typed = zip(
            self.run.carried, self.stepper.machine.parameters.get(phase.name, ()), strict=False
        )
        known = (
            (arg, sort) for arg, (_, sort) in typed if isinstance(arg, Const) and arg is not OPEN
        )
        if any(conformed(arg, sort, self.world)[1] is FALSE for arg, sort in known):
            return []
        sender = Const(phase.sender, REFERENCE) if phase.sender else OPEN
        event = Occurrence(phase.name, self.run.carried, self.stepper.sender_named(sender))
        if len(part.waiting) >= max(_LEAST_WAITING, len(self.cast.statements)):
            raise TooComplex
        waiting = (*part.waiting, Waiting(phase.span, phase.sender, event))
        part = part._replace(waiting=waiting)
        self.run = self.run._replace(carried=())
        if part.stance != "due":
            return [self._moved(part, True)]
        due = (o for o in self.stepper.urgent(part.moment, self.world) if self._owes(o.outputs))
        return list(self._steps(due, part._replace(stance=""), done=True))

    def show(self, phase: Show) -> Iterator[Advance]:
        part = self.part
        if part.owed:
            yield from self._match(phase, part.owed[0])
            if part.owed[0].name in self.rules.outputs:
                for owed in with_a_first(part.owed[1:]):
                    yield self._moved(part._replace(owed=owed), False)
            return

        def unprompted(rest: Moment) -> list[Outcome]:
            outcomes = self._optional(rest)
            if phase.call:
                undrawn = self.stepper.unseen(rest, self.stepper.machine.triggers, self.world)
                outcomes += [o for o in undrawn if any(out.name == phase.name for out in o.outputs)]
            return outcomes

        for outcome in self.stepper.urgent(part.moment, self.world):
            if part.stance == "due" and not self._owes(outcome.outputs):
                continue
            if outcome.kind != "idle":
                yield from self._steps([outcome], part._replace(stance=self._still_seeking()))
            elif part.waiting:
                yield from self._deliver(outcome)
            else:
                yield from self._seek(outcome, unprompted)

    def is_busy(self) -> bool:
        return self.part.stance == "due" or self._owes(self.part.owed)

    def next_outputs(self) -> list[tuple[Output | None, tuple[Term, ...]]]:
        """What the lifeline owes first, with the facts under which it does."""
        if self.part.owed or self.part.stance != "due":
            return [(next(iter(self.part.owed), None), ())]
        due = [
            o for o in self.stepper.urgent(self.part.moment, self.world) if self._owes(o.outputs)
        ]
        return [(owed[0], o.facts) for o in due for owed in with_a_first(o.outputs)]

    def fit(self, phase: Show, output: Output) -> Term:
        """The condition on which the output is the message under way."""
        target = output.target
        if output.name != phase.name:
            return FALSE
        named = isinstance(target, Const) and target is not OPEN and str(target.value)
        if named and phase.receiver and not self.cast.addresses(named, phase.receiver):
            return FALSE
        return all_of(map(_same, output.args, self.run.carried, strict=False))

    def _match(self, phase: Show, output: Output) -> Iterator[Advance]:
        condition = self.fit(phase, output)
        if condition is FALSE or (condition is not TRUE and not self.world.possible([condition])):
            return
        part, carried = self.part, self.run.carried
        if phase.flows:
            given = (*carried, *[OPEN] * (len(output.args) - len(carried)))
            own = (*output.args, *[OPEN] * (len(carried) - len(output.args)))
            carried = tuple(b if a is OPEN else a for a, b in zip(given, own, strict=True))
        told = tuple(sorted({*part.told, phase.receiver})) if phase.receiver else part.told
        facts = () if condition is TRUE else (condition,)
        notes: tuple[Note, ...] = ()
        if self.world.tracing:
            own_name = str(self.stepper.identity.value)
            ends = (own_name, phase.receiver) if phase.call else (phase.receiver, own_name)
            notes = (Note(Step("message", ends[0], phase.name, ends[1]), output.args),)
        for owed in with_a_first(part.owed[1:]):
            run = self.run.with_part(self.who, Part(part.moment, owed, told, part.waiting))
            yield Advance(
                run._replace(carried=carried), True, facts, notes, (), part.stance == "seeking"
            )

    def _settle(self, *, drifting: bool) -> Iterator[Advance]:
        part, seeking = self.part, self.part.stance == "seeking"
        if self._owes(part.owed):
            if not seeking:
                yield Advance(self.run, True)
            return
        if self.stepper.may_be_due(part.moment):
            part = self.part = part._replace(moment=self._opened(part.moment))
        for outcome in self.stepper.urgent(part.moment, self.world):
            if self._owes(outcome.outputs):
                if not seeking:
                    yield self._moved(part._replace(stance="due"), True, outcome.facts)
                if drifting and not seeking:
                    yield from self._steps([outcome], part._replace(stance=""), done=True)
            elif outcome.kind != "idle":
                yield from self._steps([outcome], part._replace(stance=self._still_seeking()))
            elif part.waiting:
                yield from self._deliver(outcome)
            else:
                told = part.told if part.owed else ()
                yield self._moved(Part(outcome.moment, part.owed, told), True, outcome.facts)
                if drifting:
                    steps = self.world.after(outcome, self._optional)
                    yield from self._steps(steps, Part(outcome.moment), silent=True)

    def _deliver(self, idle: Outcome) -> Iterator[Advance]:
        """Take the oldest waiting message, now or after optional steps that owe nothing."""
        part = self.part
        span, sender, event = part.waiting[0]
        outcomes = self.world.after(
            idle, lambda rest: self.stepper.receive(rest, event, self.world)
        )
        for outcome in outcomes:
            if outcome.kind != "lost":
                told = part.told if outcome.kind == "deferred" else ()
                unshown = () if part.stance == "seeking" else part.owed
                after = Part(part.moment, unshown, told, part.waiting[1:])
                yield from self._steps([outcome], after, kind="event", sender=sender, span=span)
                if unshown and told != part.told:
                    # The earlier outputs may yet be shown, and more messages may cross them.
                    owes = self._owes(outcome.outputs)
                    step = outcome if owes else outcome._replace(outputs=())
                    after = after._replace(told=part.told, stance="ahead" if owes else "")
                    yield from self._steps([step], after, kind="event", sender=sender, span=span)
        steps = self.world.after(idle, self._optional)
        quiet = [outcome for outcome in steps if not self._owes(outcome.outputs)]
        if quiet:
            seeking = Part(part.moment, (), (), part.waiting, "seeking")
            yield from self._steps([o._replace(outputs=()) for o in quiet], seeking, silent=True)

    def _seek(self, idle: Outcome, steps: Callable[[Moment], list[Outcome]]) -> Iterator[Advance]:
        seeking = Part(self.part.moment, stance="seeking")
        return self._steps(self.world.after(idle, steps), seeking, silent=True)

    def _wait(self) -> Iterator[Advance]:
        part = self.part
        if self.is_busy():
            return
        for outcome in self.stepper.urgent(part.moment, self.world):
            if outcome.kind != "idle":
                if not self._owes(outcome.outputs):
                    yield from self._steps([outcome], part)
                continue
            timers = self.world.after(
                outcome, lambda m: self.stepper.optional(m, self.world, timers=True)
            )
            yield from self._steps(timers, Part(part.moment), done=True, kind="event")
            yield from self._seek(outcome, self._optional)

    def _roam(self) -> Iterator[Advance]:
        part = self.part
        yield self._moved(part._replace(stance="") if part.stance == "roaming" else part, True)
        if part.owed or part.moment.deferred:
            yield self._moved(Part(part.moment._replace(deferred=())), True)
        whatever = partial(self.stepper.whatever, part.moment, self.world)
        outcomes = self.world.recalled(self.cast.memory, (self.who, part.moment), whatever)
        steps = [outcome._replace(outputs=()) for outcome in outcomes if outcome.kind != "idle"]
        yield from self._steps(steps, Part(part.moment, stance="roaming"))

    def _lapse(self) -> Iterator[Advance]:
        part = self.part
        yield Advance(self.run, True)
        if part.owed and part.owed[0].name in self.rules.outputs:
            if part.stance == "ahead":
                part = part._replace(told=(), stance="")
            for owed in with_a_first(part.owed[1:]):
                yield self._moved(part._replace(owed=owed), False)

    def _flush(self) -> Iterator[Advance]:
        part = self.part = self.part._replace(owed=(), stance="")
        if not part.waiting:
            yield Advance(self.run.with_part(self.who, None), True)
            return
        for outcome in self.stepper.urgent(part.moment, self.world):
            if outcome.kind == "idle":
                yield from self._deliver(outcome)
            else:
                yield from self._steps([outcome._replace(outputs=())], part)

    def _optional(self, rest: Moment) -> list[Outcome]:
        outcomes = self.stepper.optional(
            rest, self.world, timers=None if self.rules.timers else False
        )
        if not (names := self.rules.triggers):
            return outcomes
        unseen = partial(self.stepper.unseen, rest, names, self.world)
        return outcomes + self.world.recalled(self.cast.memory, (self.who, rest, names), unseen)

    def _steps(
        self,
        outcomes: Iterable[Outcome],
        part: Part,
        *,
        done: bool = False,
        silent: bool = False,
        **story: object,
    ) -> Iterator[Advance]:
        """The runs after each of these steps. `part` has all but the moment and the new outputs."""
        for outcome in outcomes:
            notes: tuple[Note, ...] = ()
            if self.world.tracing and (outcome.kind != "lost" or outcome.event):
                notes = (note_of(self.stepper, part.moment, outcome, **story),)
            earlier = part.owed[-max(_LEAST_REMEMBERED, self.cast.outputs_drawn[self.who]) :]
            for owed in with_a_first((*earlier, *outcome.outputs)):
                after = Part(outcome.moment, owed, part.told, part.waiting, part.stance)
                run = self.run.with_part(self.who, after)
                cause = (outcome.cause or "a bare arrow") if silent else ""
                yield Advance(run, done, outcome.facts, notes, outcome.arrows, False, cause)

    def _moved(self, part: Part, done: bool, facts: tuple[Term, ...] = ()) -> Advance:
        return Advance(self.run.with_part(self.who, part), done, facts)

    def _owes(self, outputs: tuple[Output, ...]) -> bool:
        return bool(outputs) and any(output.name not in self.rules.outputs for output in outputs)

    def _still_seeking(self) -> Literal["seeking", ""]:
        return "seeking" if self.part.stance == "seeking" else ""

    def _opened(self, moment: Moment) -> Moment:
        """A run that rests before a step keeps what that step's guards said of its values."""
        pairs = zip(moment.values, self.stepper.layout.sorts, strict=True)
        fresh = self.world.fresh
        values = (fresh(sort) if v is OPEN and sort.kind != "reference" else v for v, sort in pairs)
        return moment._replace(values=tuple(values))


def _same(own: Term, given: Term) -> Term:
    if OPEN in (own, given):
        return TRUE
    return equal(own, given) if fits(own.sort, given.sort) or fits(given.sort, own.sort) else FALSE
