"""Random scenarios that mostly follow one real run of their machines, so that they go deep."""

from typing import NamedTuple

from invcheck.model.actions import Send
from tests.brute_force.firing import Snapshot
from tests.brute_force.random_machines import block, indented


class Actor(NamedTuple):
    """Where a lifeline is on the run that is followed."""

    now: Snapshot
    owed: tuple = ()
    waiting: tuple = ()


def in_order(outcomes):
    """Sets have no order that is the same in every process, and a seed must give one model."""

    def key(outcome):
        now, outputs = outcome
        sets = map(sorted, (now.active, now.last_active, now.completed))
        return now.values, *sets, now.raised, now.deferred, outputs

    return sorted(outcomes or (), key=key)


class ScenarioWriter:
    def __init__(self, dice, steppers, *, exotic):
        self.dice, self.steppers, self.exotic = dice, steppers, exotic
        self.mode = dice.pick(["visible"] * 3 + ["complete"] + ["free"] * exotic)
        self.draws_timers = dice.chance(0.5)
        self.slips = dice.pick([0, 0.03, 0.1])
        self.shown = {
            (name, output)
            for name, stepper in steppers.items()
            for output in stepper.machine.outputs
            if dice.chance(0.5 if output in stepper.machine.sends else 0.3 * exotic)
        }
        self.actors, self.kept, self.referred = {}, {}, []
        self.depth = 0
        self.in_par = False

    def lines(self):
        dice, body = self.dice, []
        for name, stepper in self.steppers.items():
            self.actors[name] = Actor(None)
            self._step(name, stepper.start())
        if self.exotic and dice.chance(0.15):
            created = dice.pick(self.steppers)
            body += [f"user -> {created} : status"] * dice.chance(0.2) + [f"create {created}"]
        if dice.chance(0.12):
            body += self._leading_given()
        body += self._statements(dice.number(5, 12))
        if self.exotic and dice.chance(0.1):
            body += [f"destroy {dice.pick(self.steppers)}", *self._message()]
        story = block(f"{self.mode} scenario Story", [*self._lifelines(settings=True), *body])
        return [*self.referred, *story]

    def _lifelines(self, *, settings):
        lines = ["lifeline user"]
        for name, stepper in self.steppers.items():
            values = [
                f"{variable} = {formula.text}" for variable, formula in stepper.settings.items()
            ]
            given = f"({', '.join(values)})" if values and settings else ""
            lines.append(f"lifeline {name}: {name.title()}{given}")
        return lines

    def _step(self, name, outcomes):
        if not outcomes:
            return
        now, outputs = self.dice.pick(in_order(outcomes))
        owed = tuple(
            output
            for output in outputs
            if (name, output.name) in self.shown
            or (self.mode != "free" and output.target)
            or (self.mode == "complete" and output.is_send)
        )
        self.actors[name] = self.actors[name]._replace(now=now, owed=owed)
        self._settle(name)

    def _settle(self, name):
        """Machines with an `endless-completion` get no scenario, so this ends."""
        stepper, actor = self.steppers[name], self.actors[name]
        if actor.owed:
            return
        if outcomes := stepper.urgent(actor.now):
            self._step(name, outcomes)
        elif actor.waiting:
            self.actors[name] = actor._replace(waiting=actor.waiting[1:])
            self._step(name, stepper.react(actor.now, actor.waiting[0]))

    def _statements(self, count):
        dice, lines = self.dice, []
        for _ in range(count):
            if dice.chance(0.2):
                lines += self._invariant()
            if self.depth < 2 and dice.chance(0.04 if self.in_par else 0.2 / (1 + self.depth)):
                lines += self._fragment()
            elif dice.chance(0.03) and not self.in_par:
                name = dice.pick(self.steppers)
                lines.append(f"given {name}: {self._likely(name)}")
            elif dice.chance(0.03) and not self.depth and "before" not in self.kept:
                lines.append(f"var before: int in 0..4 = {dice.pick(self.steppers)}.n")
                self.kept["before"] = None
            else:
                lines += self._message()
        return lines

    def _message(self):
        dice = self.dice
        owing = [name for name, actor in self.actors.items() if actor.owed]
        idle = [name for name in self.actors if name not in owing]
        if dice.chance(self.slips):
            return self._slip()
        if self.mode != "complete" and dice.chance(0.05):
            return [f"user -> {dice.pick(self.actors)} : status"]
        if owing and (not idle or dice.chance(0.7)):
            name = dice.pick(owing)
            return self._output(name) if dice.chance(0.95) else self._trigger(name)
        name = dice.pick(idle)
        stepper, now = self.steppers[name], self.actors[name].now
        if stepper.timers(now) and dice.chance(0.4):
            self._step(name, stepper.timers(now))
            return [f"wait {name}"] if self.draws_timers else self._message()
        if stepper.optional(now) and dice.chance(0.3):
            self._step(name, stepper.optional(now))
            return self._message()
        drawn = self._trigger(name)
        hidden = self.mode == "free" and dice.chance(0.3)
        return [line for line in drawn if "?" in line or not hidden]

    def _output(self, name):
        dice, actor = self.dice, self.actors[name]
        output = actor.owed[0]
        self.actors[name] = actor._replace(owed=actor.owed[1:])
        self._settle(name)
        label = output.name + self._arguments(output.args)
        if not output.is_send:
            return [
                dice.pick([f"user -> {name}", f"{name} -> {name}", f"{name} -> user"])
                + f" : {label}"
            ]
        if peer := self.steppers.get(output.target):
            events = [e for e in peer.events([output.name]) if e.args == output.args]
            other = self.actors[output.target]
            self.actors[output.target] = other._replace(waiting=(*other.waiting, *events))
            self._settle(output.target)
        return [
            f"{name} ->> {output.target} : {label}"
            if output.target
            else f"{name} --> user : {label}"
        ]

    def _trigger(self, name):
        stepper, actor = self.steppers[name], self.actors[name]
        drawn = [t for t in stepper.machine.triggers if t not in ("slips", "echo")]
        events = [event for event in stepper.events(drawn) if stepper.react(actor.now, event)]
        if not events:
            return []
        event = self.dice.pick(events)
        self.actors[name] = actor._replace(waiting=(*actor.waiting, event))
        self._settle(name)
        return [f"user -> {name} : {event.name}{self._arguments(event.args)}"]

    def _arguments(self, args):
        if not args:
            return ""
        if not self.depth and "k" not in self.kept and self.dice.chance(0.15):
            self.kept["k"] = None
            return "(?k)"
        return self.dice.pick([f"({args[0]})", f"({args[0]})", "(...)", ""])

    def _slip(self):
        dice = self.dice
        name, stepper = dice.pick(self.steppers.items())
        machine = stepper.machine
        others = [each for each in self.steppers if each != name]
        sends = [a for a in machine.actions if isinstance(a, Send)]
        lines = [f"user -> {name} : {trigger}" for trigger in machine.triggers]
        lines += [f"{name} ->> {send.target or 'user'} : {send.name}" for send in sends[:4]]
        lines += [f"{name} -> user : gossip", f"wait {name}"]
        if self.exotic:
            lines += [f"{name} --> user : gossip", f"user -> {name} : trace"]
            lines += [f"{other} -> {name} : {dice.pick(machine.triggers)}" for other in others]
        return [dice.pick(lines)]

    def _likely(self, name, prefix=""):
        """An atom about a lifeline, which more often than not holds on the run that is followed."""
        dice, stepper = self.dice, self.steppers[name]
        now = self.actors[name].now
        variables = [variable for variable in stepper.machine.variables if variable.declared]
        if dice.chance(0.3):
            states = [s for s in stepper.machine.states if s.id in now.active or dice.chance(0.1)]
            return prefix + dice.pick(states or stepper.machine.states).name
        variable = dice.pick(variables)
        read, actual = prefix + variable.name, stepper.look_up(now, variable.name)
        if dice.chance(0.3):
            return dice.atom(read, variable.sort.high)
        if isinstance(actual, bool):
            return read if actual else f"not {read}"
        return dice.pick(
            [f"{read} {op} {actual}" for op in ("==", "<=", ">=")] + [f"{read} != {actual + 1}"]
        )

    def _invariant(self):
        dice = self.dice
        name, other = dice.pick(self.steppers), dice.pick(self.steppers)
        formula = self._likely(name)
        if self.kept and dice.chance(0.4):
            formula = f"n {dice.pick(['==', '<=', '>='])} {dice.pick(self.kept)}"
        elif dice.chance(0.5):
            second = self._likely(other, f"{other}." * (other != name))
            formula += f" {dice.pick(['or', 'or', 'and', 'implies'])} {second}"
        return [f"invariant {name}: {formula}"]

    def _leading_given(self):
        name, stepper = self.dice.pick(self.steppers.items())
        self._step(name, [(now, ()) for now in stepper.under_any_events()])
        return [f"given {name}: {self._likely(name)}"]

    def _guard(self):
        name = self.dice.pick(self.steppers)
        formula = f" [{self._likely(name, f'{name}.')}]"
        return self.dice.pick(
            ["", formula, formula, ' ["it rains"]', f' ["case {self.dice.number(1, 9)}"]']
        )

    def _operand(self, most=3, *, then_back=False):
        actors = dict(self.actors)
        self.depth += 1
        lines = self._statements(self.dice.number(1, most))
        self.depth -= 1
        if then_back:
            self.actors = actors
        return lines

    def _fragment(self):
        dice = self.dice
        kinds = ["alt"] * 4 + ["opt"] * 4 + ["loop"] * 3 + ["break"] * 2
        kinds += [] if self.in_par else ["par"] * 4 + ["neg"] * 2
        kinds += ["assert", "ignore", "consider", "ref", "seq"] * (
            2 * (self.exotic and not self.in_par)
        )
        match kind := dice.pick(kinds):
            case "alt":
                heads = [f"else{self._guard()}" for _ in range(dice.pick([0, 0, 0, 1]))]
                heads = [f"alt{self._guard()}", *[h for h in heads if h != "else"]]
                heads.append(dice.pick(["else", "else", f"else{self._guard()}"]))
                bodies = [self._operand(then_back=True) for _ in heads[1:]] + [self._operand()]
                return _joined(heads, bodies)
            case "opt" | "break":
                head = kind + self._guard()
                return block(head, self._operand(then_back=kind == "break" or dice.chance(0.4)))
            case "loop":
                turns = dice.pick(["", "", " (2)", " (3)", " (0, 2)", " (1, 3)", " (1, *)"])
                return block(f"loop{turns}{self._guard()}", self._operand())
            case "par":
                return self._par()
            case "neg":
                actors = dict(self.actors)
                self.depth += 1
                body = [line for _ in range(dice.number(1, 3)) for line in self._message()]
                self.depth -= 1
                self.actors = actors
                return block("neg", body[dice.chance(0.4) :] or self._slip())
            case "ignore" | "consider":
                return self._hiding(kind)
            case "ref":
                return self._ref()
        return block(kind, self._operand())

    def _par(self):
        dice, operands = self.dice, []
        self.in_par = True
        for _ in range(dice.pick([2, 2, 2, 3])):
            body = self._operand(2)
            operands.append(block("critical", body) if dice.chance(0.2) else body)
        self.in_par = False
        return _joined(["par", *["and"] * len(operands[1:])], dice.some(operands, len(operands)))

    def _hiding(self, kind):
        body = self._operand(4)
        messages = [line for line in body if " : " in line and not line.startswith(" ")]
        names = [line.partition(" : ")[2].partition("(")[0] for line in messages]
        if not names:
            return body
        hidden = self.dice.pick(names)
        body.remove(messages[names.index(hidden)])
        listed = [hidden] if kind == "ignore" else sorted(set(names) - {hidden}) or ["status"]
        return block(f"{kind} {', '.join(listed)}", body)

    def _ref(self):
        kept, self.kept = self.kept, {}
        body = self._operand()
        self.kept = kept
        name = f"Part{len(self.referred)}"
        self.referred += block(f"scenario {name}", [*self._lifelines(settings=False), *body])
        return [f"ref {name}"]


def _joined(heads, bodies):
    lines = []
    for head, body in zip(heads, bodies, strict=True):
        lines += [f"}} {head} {{" if lines else f"{head} {{", *indented(body)]
    return [*lines, "}"]
