"""Firing one transition: exits, effect and entries, in every order that is allowed.

Each method takes a step in progress, and gives the set of those that it can become.
"""

from itertools import permutations, product
from typing import NamedTuple

from invcheck.model.actions import Assign, Call, Raise, Send
from invcheck.model.machine import TOP
from logic.errors import DivisionByZero
from tests.brute_force.chart import COMPLETION, Chart
from tests.brute_force.values import TooLarge, domain, memoise, value


class Event(NamedTuple):
    name: str
    args: tuple = ()


class Output(NamedTuple):
    name: str
    args: tuple
    target: str
    is_send: bool


class Snapshot(NamedTuple):
    """A machine between two steps. `last_active` pairs regions with states, for history."""

    values: tuple
    active: frozenset = frozenset()
    last_active: frozenset = frozenset()
    completed: frozenset = frozenset()
    raised: tuple = ()
    deferred: tuple = ()


class Progress(NamedTuple):
    """`bound` holds the trigger's parameters, and `fired` the lines of the transitions so far.
    A variable that is `out_of_range` for now is paired with the line that assigned it."""

    now: Snapshot
    bound: tuple = ()
    outputs: tuple = ()
    fired: frozenset = frozenset()
    renewed: bool = False
    out_of_range: frozenset = frozenset()

    def having(self, **changes):
        return self._replace(now=self.now._replace(**changes))


def then(progresses, action, *args):
    return {after for progress in progresses for after in action(progress, *args)}


def in_any_order(progresses, action, items, *args):
    ends = set()
    for order in permutations(items):
        reached = progresses
        for item in order:
            reached = then(reached, action, item, *args)
        ends |= reached
    return ends


class Firing:
    """A run that meets a fault ends there, and `faults` gains its rule and possible lines."""

    def __init__(self, machine, fixed=()):
        self.machine = machine
        self.free = machine.free - set(fixed)
        self.chart = Chart(machine, self.free)
        self.place = {variable.name: at for at, variable in enumerate(machine.variables)}
        self.faults = set()
        memoise(self, "renewals", "_run")

    def fault(self, rule, *lines):
        self.faults.add((rule, frozenset(lines)))

    def look_up(self, now, name):
        return name[1:] in now.active if name[0] == "@" else now.values[self.place[name]]

    def read(self, progress, formula):
        bound = dict(progress.bound)
        try:
            return value(
                formula,
                lambda name: bound[name] if name in bound else self.look_up(progress.now, name),
            )
        except DivisionByZero:
            self.fault("division-by-zero", formula.span.line)
            raise

    def renewals(self, values):
        pairs = zip(self.machine.variables, values, strict=True)
        return list(
            product(*[domain(v.sort) if v.name in self.free else [old] for v, old in pairs])
        )

    def renew(self, progress):
        return {progress.having(values=values) for values in self.renewals(progress.now.values)}

    def renew_once(self, progress):
        return {progress} if progress.renewed else self.renew(progress._replace(renewed=True))

    def routes(self, progress, arrows):
        """Each enabled one of these rival transitions, with its way on through any junctions."""
        holding = [
            arrow
            for arrow in arrows
            if not arrow.is_else
            and all(self.read(progress, f) for f in (arrow.when, arrow.guard) if f)
        ]
        routes = []
        for arrow in holding or [arrow for arrow in arrows if arrow.is_else]:
            kind = self.chart.kind(arrow.target)
            onward = self.chart.leaving[arrow.target]
            if kind == "join" and any(
                other.source not in progress.now.active
                for other in self.chart.entering(arrow.target)
            ):
                continue
            if kind in ("junction", "join", "entrypoint", "exitpoint") and onward:
                routes += [(arrow, *rest) for rest in self.routes(progress, onward)]
            else:
                routes.append((arrow,))
        return routes

    def take(self, progress, route):
        chart, arrow, rest = self.chart, route[0], route[1:]
        together = [arrow]
        if chart.kind(arrow.source) == "fork":
            together = chart.leaving[arrow.source]
        elif chart.kind(arrow.target) == "join":
            together = chart.entering(arrow.target)
        started = {progress._replace(fired=progress.fired | {each.line for each in together})}
        if arrow.target is None:
            return then(started, self._run, arrow.actions)
        if chart.kind(arrow.target) == "exitpoint" and rest:
            left = in_any_order(
                started, self._leave, chart.regions[chart.vertex[arrow.target].parent]
            )
            return then(then(left, self._run, arrow.actions), self.take, rest)
        targets = [each.target for each in together]
        effects = [each.actions for each in together]
        if chart.kind(arrow.source) == "entrypoint":
            regions = chart.regions[chart.vertex[arrow.source].parent]
            done = in_any_order(started, self._run, effects)
            return in_any_order(done, self.enter, regions, targets, rest)
        region = chart.scope(arrow.source, targets)
        done = in_any_order(then(started, self._leave, region), self._run, effects)
        return then(done, self.enter, region, targets, rest)

    def _leave(self, progress, region):
        state = next((v for v in self.chart.members[region] if v in progress.now.active), None)
        if state is None:
            return {progress}
        inside_left = in_any_order({progress}, self._leave, self.chart.regions[state])
        exited = then(inside_left, self._run, self.chart.vertex[state].exit)
        return {self._deactivated(each, region, state) for each in exited}

    def _deactivated(self, progress, region, state):
        now = progress.now
        last = dict(now.last_active) | ({region: state} if self.chart.has_history(region) else {})
        return progress.having(
            active=now.active - {state},
            completed=now.completed - {state},
            last_active=frozenset(last.items()),
        )

    def enter(self, progress, region, targets=(), rest=()):
        """Enter a region towards the targets that lie in it, or else by its `[*]`."""
        chart, members = self.chart, self.chart.members[region]
        if region[0] != TOP and region[0] not in progress.now.active:
            return {progress}
        towards = [v for target in targets for v in chart.above[target] if v in members]
        vertex = (towards or [v for v in members if chart.kind(v) == "initial"])[0]
        match chart.kind(vertex):
            case "state" | "final":
                return self._enter_state(progress, vertex, targets, rest)
            case "junction" | "join":
                return self.take(progress, rest)
            case "fork":
                return self.take(progress, chart.leaving[vertex][:1])
            case "choice":
                return then(self.renew_once(progress), self._branch, vertex)
            case "initial":
                return self._branch(progress, vertex)
            case "terminate":
                return {progress._replace(now=Snapshot(progress.now.values))}
            case _:
                return self._recall(progress, vertex)

    def _branch(self, progress, vertex):
        try:
            routes = self.routes(progress, self.chart.leaving[vertex])
        except DivisionByZero:
            return set()
        if not routes and not any(arrow.is_prose for arrow in self.chart.leaving[vertex]):
            self.fault("choice-gap", self.chart.vertex[vertex].span.line)
        return {after for route in routes for after in self.take(progress, route)}

    def _recall(self, progress, history):
        chart, last = self.chart, dict(progress.now.last_active)
        region = chart.region_of(history)
        if chart.kind(last.get(region)) != "state":
            has_default = chart.leaving[history]
            return self._branch(progress, history) if has_default else self.enter(progress, region)
        targets = [last[region]]
        if chart.kind(history) == "deep history":
            for state in targets:
                targets += [last[inner] for inner in chart.regions[state] if inner in last]
        return self.enter(progress, region, targets)

    def _enter_state(self, progress, state, targets, rest):
        vertex = self.chart.vertex[state]
        active = progress.having(active=progress.now.active | {state})
        entered = self._run(active, (*vertex.entry, *vertex.do))
        passed = self.chart.vertex[rest[0].source] if rest else vertex
        if passed.kind == "entrypoint" and passed.parent == state:
            return then(entered, self.take, rest)
        inside = in_any_order(entered, self.enter, self.chart.regions[state], targets, rest)
        if vertex.kind == "final":
            return {self._noting_completion(each, vertex.parent) for each in inside}
        if self.chart.regions[state]:
            return inside
        return {self._noting_completion(each, state) for each in inside}

    def is_complete(self, now, state):
        finals = {self.chart.region_of(v) for v in now.active if self.chart.kind(v) == "final"}
        return finals.issuperset(self.chart.regions[state])

    def _noting_completion(self, progress, state):
        now = progress.now
        is_urgent = self.chart.caused(state, COMPLETION) and not self.chart.vertex[state].do
        if is_urgent and self.is_complete(now, state):
            return progress.having(completed=now.completed | {state})
        return progress

    def _run(self, progress, actions):
        reached = {progress}
        for action in actions:
            reached = then(reached, self._act, action)
        return reached

    def _act(self, progress, action):
        try:
            if isinstance(action, Assign):
                return self._assign(progress, action)
            if not isinstance(action, Send | Call | Raise):
                raise TooLarge(f"the action {type(action).__name__}")
            args = tuple(self.read(progress, argument) for argument in action.args)
        except DivisionByZero:
            return set()
        if isinstance(action, Raise):
            return {progress.having(raised=(*progress.now.raised, Event(action.name, args)))}
        is_send = isinstance(action, Send)
        output = Output(action.name, args, action.target if is_send else "", is_send)
        progress = progress._replace(outputs=(*progress.outputs, output))
        return {progress} if is_send else self.renew(progress)

    def _assign(self, progress, action):
        at, values = self.place[action.variable], progress.now.values
        new, sort = self.read(progress, action.value), self.machine.variables[at].sort
        broken = {pair for pair in progress.out_of_range if pair[0] != action.variable}
        if sort.numeric and not sort.admits(new):
            broken.add((action.variable, action.span.line))
        progress = progress._replace(out_of_range=frozenset(broken))
        return {progress.having(values=(*values[:at], new, *values[at + 1 :]))}
