"""What a scenario's runs refuse or allow: `message-order`, `impossible-given`, `forbidden-scenario`
and `dead-operand`. Each finding comes with the lifelines that it blames."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from invcheck.checks.faults import fault_finding
from invcheck.checks.guards import is_vague
from invcheck.checks.phrases import listed, quoted, undecided
from invcheck.model.findings import Finding, finding
from invcheck.model.machine import Transition
from invcheck.model.scenario import Given, Lifecycle, Message, Statement
from invcheck.model.source import Formula, Span
from invcheck.search.matching import mending
from invcheck.search.matching.matcher import Matcher
from invcheck.search.matching.sets import Attempt
from invcheck.search.matching.sights import Takes
from invcheck.search.matching.walks import Falls, Forbidden
from invcheck.semantics.scenario.phases import Act
from logic.errors import did_you_mean

Blamed = tuple[Finding, list[str]]

_MOST_MENDED = 20


class OrderRules:
    def __init__(self, matcher: Matcher):
        self.matcher = matcher
        self.cast = matcher.cast
        self.sets = matcher.sets
        self._mended = 0

    def findings(self) -> Iterator[Blamed]:
        everyone = list(self.cast.index)
        refused = set()
        for (span, who), attempt in self.sets.refusals.items():
            if span and (span, attempt.source) not in refused:
                refused.add((span, attempt.source))
                yield self._refusal(span, who, attempt), [everyone[who]]
        yield from self._never_sent()
        for attempt in self.sets.impossible.values():
            yield self._impossible(attempt)
        for span in self.matcher.unproved:
            extent = f"paths were followed for {self.sets.depth:,} steps"
            yield undecided(span, "every path is matched from here", extent), everyone
        yield from ((found, everyone) for found in (*self._watched(), *self._dead_operands()))

    def stalls(self) -> Iterator[tuple[str, Finding]]:
        """Where a machine, named first, has no run left although it refused nothing."""
        for (span, who), attempt in self.sets.refusals.items():
            if not span:
                lifeline, node = self.cast.lifelines[who], attempt.way.node
                place = node.statement.span if node and node.statement else lifeline.span
                message = f"{lifeline.name} cannot come to rest from here on"
                yield lifeline.machine, finding("message-order", place, message)

    @cached_property
    def _statements(self) -> dict[Span, Statement]:
        return {statement.span: statement for statement in self.cast.statements if statement}

    def _refusal(self, span: Span, who: int, attempt: Attempt) -> Finding:
        name, statement = self.cast.lifelines[who].name, self._statements[span]
        sending = (
            isinstance(statement, Message) and attempt.stage.output and statement.sender == name
        )
        event = statement.received_as if isinstance(statement, Message) and not sending else ""
        now = mending.situation(self.matcher, attempt, who, event)
        where = listed(" and ".join(each) or "ended" for each in now.states) if now.states else ""
        details = [("owes first", listed(now.owes))] if now.owes else []
        faults = {fault.span[:2]: fault.rule for fault in self.matcher.sets.faults}
        details += [("does not fire", _arrow_text(arrow, faults)) for arrow in now.fails[:4]]
        details += [("could take", quoted(now.accepts))] if now.accepts else []
        first = attempt.stage.phases[0]
        advice = ""
        if not isinstance(statement, Message):
            message = f"no timer of {name} can run out here"
        elif isinstance(first, Act) and first.kind == "refuse":
            message, advice = self._unknown(statement, who)
        elif not where:
            lifetime = (way.node.statement for way in attempt.source.path() if way.node)
            ended = any(isinstance(s, Lifecycle) and s[:2] == ("destroy", name) for s in lifetime)
            when = f"after {name} is destroyed" if ended else f"before {name} is created"
            message = f"`{statement.name}` comes {when}"
        else:
            text = " ".join((statement.text or statement.name).split())
            message = f"{name} cannot {'send' if sending else 'take'} `{text}` while it is {where}"
            if attempt.way.node and attempt.way.node.statement is statement:
                advice = self._mend(attempt, who)
        return finding(
            "message-order",
            span,
            message,
            label=f"in zone {where}" if where else "",
            details=tuple(details),
            help=advice,
            trace=mending.longest_match(self.matcher, attempt),
        )

    def _unknown(self, message: Message, who: int) -> tuple[str, str]:
        name, machine = self.cast.lifelines[who].name, self.cast.machines[who]
        if message.sender == name:
            hint = did_you_mean(message.name, machine.outputs)
            advice = hint or f"add `send {message.name}` to the machine, or draw it as a reply"
            return f"{name} sends `{message.name}`, which {machine.name} never does", advice
        advice = (
            did_you_mean(message.name, machine.receivable) or "a complete scenario allows no other"
        )
        return f"{name} takes `{message.name}`, which {machine.name} does not know", advice

    def _mend(self, attempt: Attempt, who: int) -> str:
        self._mended += 1
        if self._mended > _MOST_MENDED:
            return ""
        name = self.cast.lifelines[who].name
        ways = []
        if triggers := mending.undrawn_triggers(self.matcher, attempt, who):
            ways.append(f"after {', '.join(f'`{each}`' for each in triggers)}, not drawn here")
        if states := mending.start_state(self.matcher, attempt, who):
            drawn = self.cast.scenario.lenient
            how = (
                f"a note `state={states[0]}`"
                if drawn
                else f"`given {name}: {' and '.join(states)}`"
            )
            ways.append(f"if it began in {listed(states, 'and')} ({how})")
        return f"it would match {', or '.join(ways)}" if ways else ""

    def _never_sent(self) -> Iterator[Blamed]:
        for span, attempt in self.sets.unsendable.items():
            who, operand = attempt.refuser, attempt.way.operand
            if operand in self.sets.taken or who is None or (span, who) in self.sets.refusals:
                continue
            taken = False if self.sets.exact else self.matcher.zones.reached(Takes(operand or span))
            name = self.cast.lifelines[who].name
            if taken is False:
                found = self._refusal(span, who, attempt)
                yield found._replace(message=f"{found.message}, nor on any other path"), [name]
            elif taken is None:
                yield (
                    undecided(span, f"{name} can ever send this", self.matcher.zones.extent),
                    [name],
                )

    def _impossible(self, attempt: Attempt) -> Blamed:
        given = attempt.way.node and attempt.way.node.statement
        assert isinstance(given, Given)
        who = self.cast.index.get(given.lifeline)
        states = [] if who is None else mending.situation(self.matcher, attempt, who).states
        found = finding(
            "impossible-given",
            given.span,
            f"no run has `{given.formula.text}` here",
            label=f"in zone {listed(' and '.join(each) for each in states)}" if states else "",
            trace=mending.longest_match(self.matcher, attempt),
        )
        return found, [name for name in self.cast.ties.members(given) if name in self.cast.index]

    def _watched(self) -> Iterator[Finding]:
        matcher, nodes = self.matcher, self.matcher.program.nodes
        watched = [node for node in nodes if node.kind == "neg" or node.context.asserted]
        if not watched:
            return
        survey = matcher.zones
        refused = {span for span, _ in self.sets.refusals}
        for goal in survey.goals():
            if isinstance(goal, Forbidden) and self._has_messages(goal):
                found = finding(
                    "forbidden-scenario", goal.neg.fragment.span, "a run does what `neg` forbids"
                )
            elif isinstance(goal, Falls) and goal.span not in refused:
                name = self.cast.lifelines[goal.who].name
                found = finding(
                    "message-order",
                    goal.span,
                    f"`assert` demands this, but a run of {name} does otherwise",
                )
            else:
                continue
            witness = matcher.witness(goal)
            yield (
                found._replace(trace=witness.trace)
                if witness
                else undecided(found.span, found.message, survey.extent)
            )
        if not survey.lists_all and watched[0].statement:
            yield undecided(watched[0].statement.span, "a run breaks this fragment", survey.extent)

    def step_faults(self) -> Iterator[Finding]:
        """Faults of the scenario's own formulas, or that only its start values bring about."""
        matcher = self.matcher
        for fault in matcher.step_faults():
            if fault.rule != "choice-gap" or self._is_plain_choice(fault.span):
                yield fault_finding(fault, matcher.witness(fault), matcher.zones.extent)

    def _is_plain_choice(self, span: Span) -> bool:
        return not any(
            machine.vertex[arrow.source].span == span and is_vague(arrow.guard, machine)
            for machine in self.cast.machines
            for arrow in machine.transitions
            if arrow.targets
        )

    def _has_messages(self, goal: Forbidden) -> bool:
        return any(
            node.context.forbidding is goal.neg and node.kind == "do"
            for node in self.matcher.program.nodes
        )

    def _dead_operands(self) -> Iterator[Finding]:
        sets = self.sets
        guards = {
            operand.span: operand.guard
            for node in self.matcher.program.nodes
            for operand in (node.fragment.operands if node.kind in ("choose", "loop") else ())
        }
        for span in sets.guards:
            guard = guards[span]
            if span in sets.entered or not isinstance(guard, Formula):
                continue
            if sets.exact or self.matcher.zones.reached(Takes(span)) is False:
                message = f"`{guard.text}` never holds here, so the operand is not checked"
                yield finding("dead-operand", guard.span, message)


def _arrow_text(arrow: Transition, faults: Mapping[tuple[str, int], str]) -> str:
    guard = arrow.guard
    if rule := faults.get(arrow.span[:2]):
        why = f"the {rule} error there" + (", or for its guard" if guard else "")
        return f"the transition on line {arrow.span.line}, for {why}"
    why = "arguments or predicates" if guard is None else f"[{getattr(guard, 'text', 'else')}]"
    return f"the transition on line {arrow.span.line}, for its {'guard ' if guard else ''}{why}"
