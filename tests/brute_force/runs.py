"""All the lifelines together: what one statement does to a set of runs."""

from collections import defaultdict
from itertools import product, zip_longest
from typing import NamedTuple

from invcheck.model.scenario import Given, Lifecycle, Message, owner_of, walk
from invcheck.model.source import AnyValue, Formula
from tests.brute_force.lifelines import Player, State, Stuck
from tests.brute_force.values import domain, names_in, value

MUTED = "refused a message, and is now as if it had no machine"
ABSENT = "not created yet, or destroyed"


class Run(NamedTuple):
    """A state for each lifeline that has a machine, and the scenario's own variables."""

    states: tuple
    kept: frozenset = frozenset()

    def having(self, at, state):
        return Run((*self.states[:at], state, *self.states[at + 1 :]), self.kept)

    def keeping(self, pairs):
        return Run(self.states, frozenset((dict(self.kept) | dict(pairs)).items()))


class Refusal(Exception):
    """No run goes on. `line` is that of the message, which may be one that waited."""

    def __init__(self, lifeline, line, *, sending=False):
        self.lifeline = lifeline
        self.line = line
        self.sending = sending


class Cast:
    """A method that moves runs gives a dictionary from each run to the set that it becomes."""

    def __init__(self, scenario, stepper_of):
        self.scenario = scenario
        bound = [line for line in scenario.lifelines if line.machine]
        self.players = {line.name: Player(line, scenario, stepper_of(line)) for line in bound}
        self.place = {name: at for at, name in enumerate(self.players)}
        self.sorts = dict(scenario.variables)
        self.leading = set(_leading_givens(scenario))

    def start(self, leeway):
        statements = [each for each in walk(self.scenario.body) if isinstance(each, Lifecycle)]
        created = {each.lifeline for each in statements if each.kind == "create"}
        starts = [[ABSENT] if n in created else p.start(leeway) for n, p in self.players.items()]
        return frozenset(map(Run, product(*starts)))

    def state(self, run, lifeline):
        return run.states[self.place[lifeline]] if lifeline in self.place else MUTED

    def is_live(self, runs, lifeline):
        """All the runs of one path agree on which lifelines are muted or absent."""
        return isinstance(self.state(next(iter(runs)), lifeline), State)

    def read_by(self, formula):
        return {owner_of(name, self.place)[0] for name in names_in(formula.term)} - {""}

    def can_read(self, runs, formula):
        kept = dict(next(iter(runs)).kept)
        return all(self.is_live(runs, lifeline) for lifeline in self.read_by(formula)) and all(
            kept.get(name) is not MUTED for name in names_in(formula.term)
        )

    def read(self, run, formula):
        def look_up(name):
            lifeline, own = owner_of(name, self.place)
            if not lifeline:
                return dict(run.kept)[name]
            return self.players[lifeline].stepper.look_up(self.state(run, lifeline).now, own)

        return value(formula, look_up)

    def each(self, runs, lifeline, move, line=0):
        """Move one lifeline by a function from its state to states. It refuses if none is left."""
        at = self.place[lifeline]
        moves = {state: move(state) for state in {run.states[at] for run in runs}}
        onward = {
            run: {run.having(at, s) for s in moves[run.states[at]] if not isinstance(s, Stuck)}
            for run in runs
        }
        if not any(onward.values()):
            raise Refusal(lifeline, _stuck_at(s for each in moves.values() for s in each) or line)
        return onward

    def mute(self, runs, lifeline):
        return self.each(runs, lifeline, lambda _: [MUTED])

    def let(self, runs, let):
        if let.value and self.can_read(runs, let.value):
            return {run: {run.keeping([(let.name, self.read(run, let.value))])} for run in runs}
        values = [MUTED] if let.value else domain(let.sort)
        return {run: {run.keeping([(let.name, each)]) for each in values} for run in runs}

    def given(self, runs, given, leeway):
        """Nothing is left of any run if it is impossible."""
        player = self.players[given.lifeline]
        anywhere = player.anywhere(leeway) if given in self.leading else set()
        onward = self.each(runs, given.lifeline, lambda s: anywhere | player.drifting([s], leeway))
        holding = {run for run in set().union(*onward.values()) if self.read(run, given.formula)}
        return {run: after & holding for run, after in onward.items()}

    def shower(self, runs, message):
        """The live lifeline that has the message as its output, if there is one."""
        if message.sent_as and self.is_live(runs, message.sender):
            return message.sender
        receiver = message.receiver
        if self.is_live(runs, receiver) and self.players[receiver].is_called(message):
            return receiver
        return None

    def drawn(self, run, message):
        """The arguments as drawn, with `None` for those that are left open."""
        return tuple(
            self.read(run, arg) if isinstance(arg, Formula) and self.can_read([run], arg) else None
            for arg in message.args
        )

    def sent(self, run, message, leeway):
        """Each way for the sender to do its part: the arguments, and its state afterwards."""
        state, drawn = self.state(run, message.sender), self.drawn(run, message)
        if state is MUTED:
            return [(drawn, state)]
        if state is ABSENT:
            return []
        player = self.players[message.sender]
        if message.sent_as:
            return _agreeing(player.send(state, message.sent_as, message.receiver, leeway), drawn)
        to_another = message.receiver not in ("", message.sender)
        if player.is_complete(leeway) and (to_another or not message.received_as):
            return []
        return (
            []
            if to_another and message.kind != "reply" and player.machine.sends
            else [(drawn, state)]
        )

    def _received(self, run, message, args, produced, leeway):
        """Each way for the receiver to do its part: the arguments, and its states afterwards."""
        state = self.state(run, message.receiver)
        if state is ABSENT:
            return []
        player = self.players.get(message.receiver)
        to_itself = message.sender == message.receiver and message.sent_as
        if state is MUTED or (to_itself and message.name not in player.machine.triggers):
            return [(args, [state])]
        if not message.received_as:
            return [] if player.is_complete(leeway) else [(args, player.inquire(state, leeway))]
        if player.is_called(message):
            ready = [*player.silent(state, leeway), *player.after_a_trigger(state, leeway)]
            ways = _agreeing(player.showing(ready, message.name, message.sender, leeway), args)
            return [(args, player.rest(after, leeway)) for args, after in ways]
        events = [(event.args, event) for event in player.stepper.events([message.received_as])]
        line = message.span.line
        return [
            (args, player.receive(state, event, line, message.sender, produced, leeway))
            for args, event in _agreeing(events, args)
        ]

    def message(self, runs, message, leeway):
        """Also gives the runs in which the sender's part is done and the receiver's is not."""
        sender, receiver, line = message.sender, message.receiver, message.span.line
        produced = bool(message.sent_as) and self.is_live(runs, sender)
        halfway, stuck, lost = defaultdict(set), [], set()
        for run in runs:
            for args, state in self.sent(run, message, leeway):
                for resting in self.players[sender].rest(state, leeway) if produced else [state]:
                    if isinstance(resting, Stuck):
                        stuck.append(resting)
                        lost.add(run)
                    else:
                        after = run.having(self.place[sender], resting) if produced else run
                        halfway[after, args].add(run)
        if not halfway:
            raise Refusal(sender, _stuck_at(stuck) or line, sending=not stuck)
        onward, stuck = {run: set() for run in runs}, []
        for (run, args), origins in halfway.items():
            reached = set()
            for known, states in self._received(run, message, args, produced, leeway):
                stuck += [state for state in states if isinstance(state, Stuck)]
                for named in self._naming(run, message, known):
                    reached.update(
                        named.having(self.place[receiver], s) if receiver in self.place else named
                        for s in states
                        if not isinstance(s, Stuck)
                    )
            for origin in origins:
                onward[origin] |= reached
            if not reached:
                lost |= origins
        if not any(onward.values()):
            raise Refusal(receiver, _stuck_at(stuck) or line)
        return onward, lost

    def _naming(self, run, message, args):
        """The run with a value for each `?n` of the message."""
        choices = [
            [(arg.name, v) for v in (domain(self.sorts[arg.name]) if known is None else [known])]
            for arg, known in zip(message.args, args, strict=False)
            if isinstance(arg, AnyValue) and arg.name
        ]
        return [run.keeping(pairs) for pairs in product(*choices)] if choices else [run]

    def optionally_shown(self, runs, message, lifeline, leeway):
        """Whether an optional step or an undrawn trigger can produce the output on some run."""
        player, other = self.players[lifeline], _other_end(message, lifeline)
        for state, drawn in {(self.state(run, lifeline), self.drawn(run, message)) for run in runs}:
            ready = player.after_an_option(state, leeway)
            if player.is_called(message) and lifeline != message.sender:
                ready = [*ready, *player.after_a_trigger(state, leeway)]
            if _agreeing(player.showing(ready, message.name, other, leeway), drawn):
                return True
        return False

    def bound_to(self, runs, lifeline, leeway):
        """Its states after the urgent steps that are due, with the run that each comes from."""
        forced = self.players[lifeline].forced
        return [(run, state) for run in runs for state in forced(self.state(run, lifeline), leeway)]

    def owes_now(self, runs, lifeline, leeway):
        owes = self.players[lifeline].owes
        return self.is_live(runs, lifeline) and any(
            owes(state, leeway) for _, state in self.bound_to(runs, lifeline, leeway)
        )

    def can_show(self, runs, message, leeway):
        if self.shower(runs, message) == message.sender:
            return any(self.sent(run, message, leeway) for run in runs)
        return any(
            self._received(run, message, self.drawn(run, message), False, leeway) for run in runs
        )

    def all_owe(self, runs, message, leeway):
        lifeline = self.shower(runs, message)
        player, other = self.players[lifeline], _other_end(message, lifeline)
        return all(
            player.owes(state, leeway)
            and _agreeing(
                player.showing([state], message.name, other, leeway),
                self.drawn(run, message),
            )
            for run, state in self.bound_to(runs, lifeline, leeway)
        )


def _other_end(message, lifeline):
    return message.receiver if lifeline == message.sender else message.sender


def _agreeing(ways, drawn):
    """The ways whose arguments agree with the drawn ones, each with what either side gives."""
    return [
        (tuple(b if a is None else a for a, b in zip_longest(args, drawn)), rest)
        for args, rest in ways
        if all(a is None or b is None or a == b for a, b in zip_longest(args, drawn))
    ]


def _stuck_at(states):
    """Of the waiting messages that did not match, the one that the longest match got to."""
    stuck = [state for state in states if isinstance(state, Stuck)]
    return min(stuck, key=lambda state: state.waiting).line if stuck else 0


def _leading_givens(scenario):
    touched = set()
    for statement in walk(scenario.body):
        match statement:
            case Given(lifeline) if lifeline not in touched:
                touched.add(lifeline)
                yield statement
            case Message(sender, receiver):
                touched |= {sender, receiver}
            case Lifecycle("wait", lifeline):
                touched.add(lifeline)
