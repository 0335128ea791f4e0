"""What one machine does next: at its start, on an event, urgently, or of its own accord.

Each method lists every outcome, and notes in the `World` the faults that end a run.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial

from invcheck.model.actions import Call, Send, formulas_of
from invcheck.model.machine import TOP, Machine, state_flagged
from invcheck.model.source import Setting
from invcheck.semantics.machine import traversal
from invcheck.semantics.machine.deferral import deferring_too, recalling
from invcheck.semantics.machine.layout import Layout, conditions
from invcheck.semantics.machine.moments import (
    OPEN,
    Config,
    Fault,
    Moment,
    Occurrence,
    Outcome,
    Rewrite,
    World,
)
from invcheck.semantics.machine.orders import in_any_order
from invcheck.semantics.machine.predicates import (
    assume_predicates,
    keep_predicates,
    predicates_of,
    within_ranges,
)
from invcheck.semantics.machine.progress import READ, Progress
from invcheck.semantics.machine.routes import COMPLETION, Route, routes_of
from invcheck.semantics.machine.selection import bind, select
from logic.fold import all_of, equal, exists, negate, within
from logic.limits import make_room
from logic.sorts import REFERENCE, UNTYPED, Sort, Table
from logic.terms import FALSE, TRUE, Const, Term, Var, variables_in
from logic.typecheck import fits


class Stepper:
    """One object's machine.

    `kept` names the variables to follow, by default all. `shows` tells which sends and calls
    to list among the outputs, and for `None` whether to list `new` and `delete`.
    """

    def __init__(
        self,
        machine: Machine,
        name: str = "",
        settings: Sequence[Setting] = (),
        *,
        kept: Collection[str] | None = None,
        shows: Callable[[Send | Call | None], bool] = lambda _: True,
    ):
        self.machine = machine
        self.identity = Const(name or machine.name, REFERENCE)
        self.settings = dict(settings)
        self.shows = shows
        self.layout = Layout(machine, kept, self.settings)
        self.routes = routes_of(machine, self.layout.free)
        self.chart = self.routes.chart
        self._candidates: dict[tuple[tuple[str, ...], str], tuple[list[Route], list[str]]] = {}
        make_room(min(len(machine.vertices), 600))

    def start(self, world: World) -> list[Outcome]:
        """The start values are any that S allows, so S is at fault only if it allows none."""
        blank = Moment(Config(), (OPEN,) * len(self.layout.names))
        progress = Progress(self, blank, world)
        if not self._initialise(progress):
            return []
        traversal.read_early(progress)
        regions = self.chart.regions[TOP]
        doors = [v.id for v in self.machine.vertices if v.kind == "entrypoint" and not v.parent]
        by_door = doors and not all(self.chart.initials[region] for region in regions)
        starts = [(door,) for door in doors] if by_door else [()]
        ways = [*traversal.fill(progress.copy(), TOP, regions, at) for at in starts]
        before = len(world.faults)
        outcomes = [way.outcome("fired") for way in ways if self._finish(way)]
        if outcomes:
            unread = {*way.forgotten for way in ways}
            world.faults[before:] = [f for f in world.faults[before:] if _is_unavoidable(f, unread)]
        return outcomes

    def receive(self, moment: Moment, event: Occurrence, world: World) -> list[Outcome]:
        """Offer an event. There is no outcome for arguments outside their types."""
        progress = Progress(self, moment, world, event.name)
        admitted = self._admit(progress, event)
        return self._react(progress, admitted) if admitted else []

    def misfit(self, event: Occurrence, world: World) -> Term:
        """The condition on which the event's arguments lie outside their types."""
        given = zip(event.args, self.machine.parameters.get(event.name, ()), strict=False)
        fit = all_of(conformed(arg, sort, world)[1] for arg, (_, sort) in given if arg is not OPEN)
        known = variables_in(*event.args)
        return negate(exists((var for var in variables_in(fit) if var not in known), fit))

    def urgent(self, moment: Moment, world: World) -> list[Outcome]:
        """The next thing that must happen before any new event, or `idle`."""
        if not self.may_be_due(moment):
            return [Outcome("idle", moment)]
        if moment.config.completed:
            due = self._completions_to_try(moment.config.completed)
            return [*self._complete(moment, state, world) for state in due]
        outcomes: list[Outcome] = []
        waiting = [Progress(self, moment, world)]
        if self.machine.dialect.eventless:
            routes = [*self.routes.of(s).completions for s in moment.config.active]
            waiting = self._fire_or_keep(waiting[0], routes, outcomes)
        for progress in waiting:
            outcomes += self._next_event(progress)
        return outcomes

    def may_be_due(self, moment: Moment) -> bool:
        due = moment.config.completed or moment.raised or moment.deferred
        return bool(due) or self.machine.dialect.eventless

    def optional(
        self, moment: Moment, world: World, *, timers: bool | None = None
    ) -> list[Outcome]:
        """The steps that may happen unprompted: only `timers`, none of them, or by default all."""
        outcomes: list[Outcome] = []
        for state in self.chart.sources(moment.config.active):
            for route in self.routes.of(state).optional:
                if timers is None or timers == (route.trigger.kind == "after"):
                    self._try_optional(Progress(self, moment, world), route, outcomes)
        return outcomes if timers else outcomes + self.unseen(moment, self.machine.internal, world)

    def unseen(self, moment: Moment, names: Collection[str], world: World) -> list[Outcome]:
        """The steps that these events can set off, with any arguments."""
        wanted = (name for name in self.expected(moment.config) if name in names) if names else ()
        outcomes = (each for n in wanted for each in self.receive(moment, Occurrence(n), world))
        return [outcome for outcome in outcomes if outcome.kind == "fired"]

    def whatever(self, moment: Moment, world: World) -> list[Outcome]:
        """All that can happen next under any events. If something may be due but is not, `idle`."""

        def prompted(rest: Moment) -> list[Outcome]:
            return [*self.unseen(rest, self._external, world), *self.optional(rest, world)]

        if not self.may_be_due(moment):
            return prompted(moment)
        outcomes = [outcome._replace(urgent=True) for outcome in self.urgent(moment, world)]
        idle = [outcome for outcome in outcomes if outcome.kind == "idle"]
        return outcomes + [*world.after(rest, prompted) for rest in idle]

    @cached_property
    def _external(self) -> frozenset[str]:
        return frozenset(self.machine.triggers) - frozenset(self.machine.internal)

    def expected(self, config: Config) -> list[str]:
        """The events for which an active state has a transition."""
        states = self.chart.sources(config.active)
        return list(
            dict.fromkeys(name for state in states for name in self.routes.of(state).events)
        )

    def disturbed(self, moment: Moment, world: World) -> list[Outcome]:
        """After a method that we do not see: the free variables hold anything that S allows."""
        progress = Progress(self, moment, world)
        progress.renew()
        possible = assume_predicates(progress, predicates_of(progress))
        return [progress.outcome("idle")] if possible else []

    def rewritten(self, moment: Moment, rewrite: Rewrite) -> Moment:
        return moment.rewritten(rewrite, self.layout.sorts)

    def sender_named(self, sender: Term) -> Term:
        """A sender is worth remembering only if the machine asks for it."""
        return OPEN if self.layout.sender_slot is None else sender

    def _initialise(self, progress: Progress) -> bool:
        for variable in self.machine.variables:
            initial = self.settings.get(variable.name) or variable.initial
            slot = self.layout.slot.get(variable.name)
            if initial and slot is not None:
                if not progress.require_defined(initial.term, initial):
                    return False
                value = progress.read(initial.term)
                progress.values[slot] = _filled(variable.sort, value)
                progress.assigned = (*progress.assigned, (slot, initial.span))
        return True

    def _admit(self, progress: Progress, event: Occurrence) -> Occurrence | None:
        """The event with one argument for each parameter, unless they cannot fit their types."""
        parameters = self.machine.parameters.get(event.name, ())
        args, limits = [], []
        for at, (_, sort) in enumerate(parameters):
            given = event.args[at] if at < len(event.args) else OPEN
            value, limit = conformed(given, sort, progress.world)
            args.append(value)
            limits.append(limit)
        progress.event = Occurrence(event.name, tuple(args), self.sender_named(event.sender))
        return progress.event if not limits or progress.assume(all_of(limits)) else None

    def _react(self, progress: Progress, event: Occurrence) -> list[Outcome]:
        routes, deferring = self._routes_for(progress, event.name)
        outcomes: list[Outcome] = []
        for way in self._fire_or_keep(progress, routes, outcomes, deferring):
            way.deferred = deferring_too(way.deferred, event) if deferring else way.deferred
            outcomes.append(way.outcome("deferred" if deferring else "lost"))
        return outcomes

    def _routes_for(self, progress: Progress, event: str) -> tuple[list[Route], list[str]]:
        """The routes that may take the event, and the active states that defer it."""
        key = tuple(progress.current.values()), event
        if key not in self._candidates:
            active = key[0]
            routes = [*self._taking(state, event) for state in self.chart.sources(active)]
            deferring = [state for state in active if event in self.chart.vertex[state].defers]
            self._candidates[key] = routes, deferring
        return self._candidates[key]

    def _taking(self, state: str, event: str) -> Iterable[Route]:
        events = self.routes.of(state).events
        if not self.machine.dialect.event_prefixes:
            return events.get(event, ())
        names = (name for name in events if name == "*" or f"{event}.".startswith(f"{name}."))
        return sorted(
            (r for name in names for r in events[name]), key=lambda r: r.segments[0].arrows
        )

    def _next_event(self, progress: Progress) -> Iterator[Outcome]:
        if progress.raised:
            event, progress.raised = progress.raised[0], progress.raised[1:]
            progress.cause = event.name
            if (slot := self.layout.sender_slot) is not None:
                event = event._replace(sender=progress.values[slot])
            if admitted := self._admit(progress, event):
                yield from self._react(progress, admitted)
            else:
                progress.facts = ()
                yield progress.outcome("lost")
            return
        waiting, deferred = [progress], progress.deferred
        for at, event in enumerate(deferred):
            outcomes: list[Outcome] = []
            routes, deferring = self._routes_for(progress, event.name)
            if deferring and not routes:  # It stays, so its copies need not be counted.
                continue
            ways = [*recalling(earlier, deferred, at) for earlier in waiting]
            waiting = [*self._fire_or_keep(way, routes, outcomes, deferring) for way in ways]
            yield from outcomes
            if not deferring:
                yield from (way.outcome("lost") for way in waiting)
                return
        for way in waiting:
            way.event, way.cause, way.deferred = None, "", deferred
            yield way.outcome("idle")

    def _complete(self, moment: Moment, state: str, world: World) -> list[Outcome]:
        progress = Progress(self, moment, world)
        progress.completed = tuple(other for other in progress.completed if other != state)
        outcomes: list[Outcome] = []
        idle = self._fire_or_keep(progress, self.routes.of(state).completions, outcomes)
        return outcomes + [way.outcome("lost") for way in idle]

    def _completions_to_try(self, completed: tuple[str, ...]) -> tuple[str, ...]:
        """A completion that nothing else can notice may as well go first."""
        quiet = (s for s in completed if len(completed) > 1 and self._is_quiet(s))
        return next(((state,) for state in quiet), completed)

    def _is_quiet(self, state: str) -> bool:
        routes = self.routes.of(state).completions
        arrows = [self.chart.arrow(at) for route in routes for at in route.segments[0].arrows]
        ends = [self.chart.vertex[end] for a in arrows for end in (a.source, *a.targets)]
        plain = not any(arrow.guard or arrow.actions for arrow in arrows) and not any(
            v.entry or v.exit or v.do or v.predicates or self.chart.regions[v.id] for v in ends
        )
        return plain and self._regions_keep_apart

    @cached_property
    def _regions_keep_apart(self) -> bool:
        """No completion leaves its region, and no step of one region shows in another."""
        chart, actions = self.chart, self.machine.actions
        read = [*conditions(self.machine), *(f.term for a in actions for f in formulas_of(a))]
        return (
            not self.layout.free_slots
            and not any(state_flagged(var) for term in read for var in term.variables)
            and all(
                chart.place[end] == chart.place[a.source] and chart.vertex[end].kind != "terminate"
                for a in self.machine.transitions
                if not a.triggers
                for end in a.targets
            )
        )

    def _try_optional(self, progress: Progress, route: Route, outcomes: list[Outcome]) -> None:
        trigger = route.trigger
        if trigger is COMPLETION and not traversal.is_complete(progress, route.source):
            return
        progress.cause = (
            trigger.name if trigger.kind == "optional" else f"{trigger.kind}({trigger.name})"
        )
        if trigger.kind == "when":
            progress.renewed = True
            progress.renew()
        self._fire_or_keep(progress, [route], outcomes)

    def _fire_or_keep(
        self,
        progress: Progress,
        routes: Sequence[Route],
        outcomes: list[Outcome],
        deferring: Sequence[str] = (),
    ) -> list[Progress]:
        """Add the outcomes in which routes fire, and return the cases in which none does."""
        unmoved = []
        for way, chosen in select(progress, routes, deferring):
            if chosen:
                outcomes += self._fire(way, chosen)
            else:
                unmoved.append(way)
        return unmoved

    def _fire(self, progress: Progress, routes: tuple[Route, ...]) -> list[Outcome]:
        if progress.event and self.layout.sender_slot is not None:
            progress.values[self.layout.sender_slot] = progress.event.sender
        traversal.read_early(progress)
        if self.machine.dialect.document_order:
            ways = traversal.take_in_phases(progress, [route.segments[0] for route in routes])
        elif len(routes) == 1:
            ways = _follow(routes[0], progress)
        else:
            ways = in_any_order(progress, [partial(_follow, route) for route in routes])
        return [way.outcome("fired") for way in ways if self._finish(way)]

    def _finish(self, progress: Progress) -> bool:
        if progress.terminated:
            progress.current, progress.completed, progress.raised, progress.deferred = (
                {},
                (),
                (),
                (),
            )
        if not progress.renewed:
            progress.renew()
        return within_ranges(progress) and keep_predicates(progress)


def _follow(route: Route, progress: Progress) -> list[Progress]:
    """Take a route, unless another region's route has left its source after a choice."""
    progress.touch(f"@{route.source}", READ)
    if route.source in progress.exited or progress.terminated:
        return [progress]
    bind(progress, route.trigger.parameters)
    progress.plan = route.segments[1:]
    return traversal.take(progress, route.segments[0])


def _is_unavoidable(fault: Fault, unread: set[str]) -> bool:
    """Whether other start values would not have spared the start this fault.

    What code that cannot be read gives to a variable is no start value.
    """
    if any(name in unread for name, _ in fault.shown):
        return True
    fixed = not any(value.variables for _, value in fault.shown)
    return fault.rule == "division-by-zero" or (fault.rule == "out-of-range" and fixed)


def conformed(value: Term, sort: Sort, world: World) -> tuple[Term, Term]:
    """The value as one of the sort, and the condition on which it is one."""
    if sort == UNTYPED:
        return OPEN, TRUE
    if value is OPEN:
        return world.fresh(sort), TRUE
    if fits(value.sort, sort):
        return value, within(value, sort.low, sort.high)
    if sort.numeric and value.sort.numeric and value.variables:
        whole: Var = world.fresh(sort)
        return whole, equal(whole, value)
    return value, FALSE


def _filled(sort: Sort, value: Term) -> Term:
    """A map's start value is one constant for all its keys."""
    if sort.kind != "map" or value.sort.kind == "map":
        return value
    inner = _filled(sort.parts[1], value)
    assert isinstance(inner, Const)
    return Const(Table(inner.value), sort)
