"""A machine's steps. Each is given as a set of outcomes: the next snapshot and the outputs."""

from itertools import combinations, product

from invcheck.model.machine import TOP
from logic.errors import DivisionByZero
from tests.brute_force.chart import COMPLETION
from tests.brute_force.firing import Event, Firing, Progress, Snapshot, in_any_order, then
from tests.brute_force.values import TooLarge, closure, domain, memoise, value

MOST_QUEUED = 6


class Stepper(Firing):
    def __init__(self, machine, settings=()):
        self.settings = dict(settings)
        super().__init__(machine, self.settings)
        memoise(self, "react", "urgent", "optional", "timers", "under_any_events")
        memoise(self, "_last_values")

    def start(self):
        starts = [{}]
        for variable in self.machine.variables:
            formula = self.settings.get(variable.name, variable.initial)
            starts = [
                values | {variable.name: each}
                for values in starts
                for each in ([value(formula, values.get)] if formula else domain(variable.sort))
            ]
        begun = {Progress(Snapshot(tuple(values.values()))) for values in starts}
        ends = in_any_order(begun, self.enter, self.chart.regions[TOP])
        outcomes = {outcome for end in ends for outcome in self._ended(end)}
        return outcomes or self._outcomes(ends)

    def events(self, names):
        """The events of these names, with all the arguments that their types allow."""
        return [
            Event(name, args)
            for name in names
            for args in product(*[domain(p.sort) for p in self.machine.parameters.get(name, ())])
        ]

    def react(self, now, event):
        """What an event does, which may be that it is deferred. `None` if it is dropped."""
        try:
            enabled = self._enabled(now, event)
        except DivisionByZero:
            return set()
        if self._is_deferred(now, event, enabled):
            if len(now.deferred) == MOST_QUEUED:
                raise TooLarge("the queue of deferred events")
            return {(now._replace(deferred=(*now.deferred, event)), ())}
        return self._fire(now, enabled) if enabled else None

    def urgent(self, now):
        """What the urgent step that is due does, or losing its event. `None` if none is due."""
        if now.completed:
            return {outcome for state in now.completed for outcome in self._complete(now, state)}
        if len(now.raised) > MOST_QUEUED:
            raise TooLarge("the queue of raised events")
        if now.raised:
            return self._dispatch(now._replace(raised=now.raised[1:]), now.raised[0])
        for at, event in enumerate(now.deferred):
            others = now._replace(deferred=now.deferred[:at] + now.deferred[at + 1 :])
            if self.react(others, event) != {
                (others._replace(deferred=(*others.deferred, event)), ())
            }:
                return self._dispatch(others, event)
        return None

    def optional(self, now):
        """The optional steps other than timers."""
        outcomes = self.undrawn(now, self.machine.internal)
        for state in now.active:
            for arrow in self.chart.leaving[state]:
                if arrow.when:
                    outcomes |= self._alone(self.renew_once(Progress(now)), [arrow])
            if self.chart.vertex[state].do and self.is_complete(now, state):
                outcomes |= self._alone({Progress(now)}, self.chart.caused(state, COMPLETION))
        return outcomes

    def timers(self, now):
        outcomes = set()
        for state in now.active:
            for cause in {a.cause for a in self.chart.leaving[state] if a.cause[0] == "after"}:
                outcomes |= self._alone({Progress(now)}, self.chart.caused(state, cause))
        return outcomes

    def undrawn(self, now, names):
        """The steps that events of these names cause. Being deferred is no step."""
        return {
            (after, outputs)
            for event in self.events(names)
            for after, outputs in self.react(now, event) or ()
            if after.deferred == now.deferred
        }

    def under_any_events(self):
        """Every snapshot that can be reached, with nothing deferred."""

        def following(now):
            outcomes = self.urgent(now)
            if outcomes is None:
                outcomes = self.undrawn(now, self.machine.triggers)
                outcomes |= self.optional(now) | self.timers(now)
            return [now._replace(deferred=()) if now.deferred else now for now, _ in outcomes]

        return closure([now for now, _ in self.start()], following, most=5000)

    def within_predicate(self, now):
        """The snapshot with its free variables renewed in every way that its predicate allows."""
        return self._last_values(now._replace(values=self.renewals(now.values)[0]))

    def _last_values(self, now):
        renewed = self.renewals(now.values)
        return [now._replace(values=each) for each in renewed if self._allowed(now.active, each)]

    def _allowed(self, active, values):
        progress = Progress(Snapshot(values, active))
        try:
            return all(self.read(progress, formula) for formula in self.chart.predicates(active))
        except DivisionByZero:
            return False

    def _enabled(self, now, event):
        """The routes that the event enables, each with the values of its parameters."""
        running = any(self.chart.kind(v) == "state" for v in now.active)
        enabled = []
        for source in [TOP, *now.active] if running else ():
            if arrows := self.chart.caused(source, ("event", event.name)):
                named = (zip(a.parameters, event.args, strict=False) for a in arrows)
                bound = tuple(dict(pair for pairs in named for pair in pairs).items())
                enabled += [(route, bound) for route in self.routes(Progress(now, bound), arrows)]
        return enabled

    def _is_deferred(self, now, event, enabled):
        return any(
            event.name in self.chart.vertex[state].defers
            and all(self.chart.strictly_inside(state, route[0].source) for route, _ in enabled)
            for state in now.active
        )

    def _dispatch(self, now, event):
        outcomes = self.react(now, event)
        return {(now, ())} if outcomes is None else outcomes

    def _complete(self, now, state):
        progress = Progress(now._replace(completed=now.completed - {state}))
        arrows = self.chart.caused(state, COMPLETION)
        try:
            enabled = self.routes(progress, arrows)
        except DivisionByZero:
            return set()
        return self._alone({progress}, arrows) if enabled else {(progress.now, ())}

    def _alone(self, progresses, arrows):
        ends = set()
        for progress in progresses:
            try:
                routes = self.routes(progress, arrows)
            except DivisionByZero:
                continue
            ends.update(*[self.take(progress, route) for route in routes])
        return self._outcomes(ends)

    def _fire(self, now, enabled):
        sources = [route[0].source for route, _ in enabled]
        unbeaten = [
            (route, bound)
            for route, bound in enabled
            if not any(self.chart.strictly_inside(other, route[0].source) for other in sources)
        ]
        compatible = [
            set(chosen)
            for size in range(1, len(unbeaten) + 1)
            for chosen in combinations(unbeaten, size)
            if not any(self._conflict(a[0], b[0]) for a, b in combinations(chosen, 2))
        ]
        ends = set()
        for chosen in compatible:
            if not any(chosen < larger for larger in compatible):
                ends |= in_any_order({Progress(now)}, self._take_if_active, chosen)
        return self._outcomes(ends)

    def _take_if_active(self, progress, enabled):
        route, bound = enabled
        if route[0].source not in (TOP, *progress.now.active):
            return {progress}
        return then({progress._replace(bound=bound)}, self.take, route)

    def _conflict(self, one, other):
        def leaves(route, state):
            scopes = [self.chart.scope(a.source, [a.target]) for a in route if a.target]
            return any(self.chart.within(state, region) for region in scopes)

        first, second = one[0].source, other[0].source
        return first == second or leaves(one, second) or leaves(other, first)

    def _ended(self, end):
        """The outcomes of a step that has done its actions: the last value must satisfy S."""
        allowed = [] if end.out_of_range else self.within_predicate(end.now)
        return [(now, end.outputs) for now in allowed if now == end.now or not end.renewed]

    def _outcomes(self, ends):
        for end in ends:
            for _, line in end.out_of_range:
                self.fault("out-of-range", line)
            if not (end.out_of_range or self.within_predicate(end.now)):
                self.fault("state-predicate", *end.fired)
        return {outcome for end in ends for outcome in self._ended(end)}
