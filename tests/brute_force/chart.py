"""The shape of a machine: its regions, and its transitions by source and cause."""

from collections import defaultdict

from invcheck.model.machine import TOP, prose_flag
from invcheck.model.source import Else, Formula, Prose
from tests.brute_force.values import memoise, names_in

COMPLETION = ("completion", "")


class Arrow:
    """A transition with one of its triggers. `cause` is that trigger's kind and name."""

    def __init__(self, transition, trigger):
        self.source = transition.source
        self.target = transition.targets[0] if transition.targets else None
        self.actions = transition.actions
        self.line = transition.span.line
        self.cause = (trigger.kind, trigger.name) if trigger else COMPLETION
        self.parameters = trigger.parameters if trigger else ()
        self.when = trigger.condition if trigger else None
        guard = transition.guard
        self.is_else = isinstance(guard, Else)
        self.is_prose = isinstance(guard, Prose)
        if self.is_prose:
            guard = Formula(prose_flag(guard), guard.text, guard.span)
        self.guard = None if self.is_else else guard
        if self.when:
            self.cause = ("when", str(self.when.term))


class Chart:
    """A region is a pair: the id of its state, and its own name."""

    def __init__(self, machine, free):
        self.machine = machine
        self.vertex = machine.vertex
        self.arrows = [Arrow(t, g) for t in machine.transitions for g in t.triggers or [None]]
        self.leaving = defaultdict(list)
        for arrow in self.arrows:
            self.leaving[arrow.source].append(arrow)
        self.above = {v: [each.id for each in machine.lineage(v)] for v in [TOP, *self.vertex]}
        self.members = defaultdict(list)
        for vertex in machine.vertices:
            if vertex.kind not in ("entrypoint", "exitpoint"):
                self.members[vertex.parent, vertex.region].append(vertex.id)
        self.regions = {v: [r for r in self.members if r[0] == v] for v in self.above}
        for arrow in [arrow for arrow in self.arrows if self._means_when(arrow, free)]:
            arrow.when, arrow.guard = arrow.guard, None
            arrow.cause = ("when", str(arrow.when.term))
        memoise(self, "caused", "within", "has_history")

    def _means_when(self, arrow, free):
        return (
            arrow.cause == COMPLETION
            and self.kind(arrow.source) == "state"
            and not self.regions[arrow.source]
            and all(rival.guard for rival in self.rivals(arrow))
            and not free.isdisjoint(names_in(arrow.guard.term))
        )

    def kind(self, vertex):
        return self.vertex[vertex].kind if vertex else None

    def caused(self, source, cause):
        return [arrow for arrow in self.leaving[source] if arrow.cause == cause]

    def rivals(self, arrow):
        """The transitions with the same source and trigger, itself among them."""
        return self.caused(arrow.source, arrow.cause)

    def entering(self, vertex):
        return [arrow for arrow in self.arrows if arrow.target == vertex]

    def region_of(self, vertex):
        return self.vertex[vertex].parent, self.vertex[vertex].region

    def strictly_inside(self, inner, outer):
        return inner != outer and (outer == TOP or outer in self.above[inner])

    def within(self, vertex, region):
        return region in map(self.region_of, self.above[vertex])

    def scope(self, source, targets):
        """The innermost region that holds all the ends: what is active there is left."""
        around = map(self.region_of, self.above[source])
        return next(region for region in around if all(self.within(t, region) for t in targets))

    def has_history(self, region):
        """Whether some history vertex can ask what was last active in the region."""
        return any(
            (vertex.kind == "history" and self.region_of(vertex.id) == region)
            or (
                vertex.kind == "deep history"
                and self.within(self.members[region][0], self.region_of(vertex.id))
            )
            for vertex in self.machine.vertices
        )

    def predicates(self, active):
        inner = [p for state in sorted(active) for p in self.vertex[state].predicates]
        return [*self.machine.predicates, *inner]
