"""Each statement as phases, grouped by who is to blame if no run passes them."""

from collections.abc import Collection
from typing import NamedTuple

from invcheck.model.findings import Step
from invcheck.model.scenario import Given, Invariant, Let, Lifecycle, Message, walk
from invcheck.model.source import AnyValue, Formula
from invcheck.semantics.scenario.phases import (
    Act,
    Arrive,
    Assume,
    Bind,
    Keep,
    Load,
    Phase,
    Rules,
    Say,
    Show,
)
from invcheck.semantics.scenario.program import Context, Node
from invcheck.semantics.scenario.runs import Cast
from logic.terms import Var


class Stage(NamedTuple):
    """If no run passes, the lifeline `who` refuses. With no `who`, the path just ends."""

    phases: tuple[Phase, ...]
    who: int | None = None
    output: bool = False


class Stager:
    """`muted` are the members that have refused, or that read one that has."""

    def __init__(self, cast: Cast, *, anywhere: bool):
        self.cast = cast
        self._anywhere = anywhere
        self._rules: dict[tuple[int, object, bool], Rules] = {}
        self._sorts = dict(cast.scenario.variables)
        self._first_mention: dict[str, object] = {}
        for statement in walk(cast.scenario.body):
            if isinstance(statement, Message):
                self._first_mention.setdefault(statement.sender, statement)
                self._first_mention.setdefault(statement.receiver, statement)
            elif isinstance(statement, Given) or (
                isinstance(statement, Lifecycle) and statement.kind == "wait"
            ):
                self._first_mention.setdefault(statement.lifeline, statement)

    def rules(self, who: int, context: Context) -> Rules:
        key = who, context.unshown, context.forbidding is not None
        if key not in self._rules:
            self._rules[key] = self._new_rules(who, context)
        return self._rules[key]

    def _new_rules(self, who: int, context: Context) -> Rules:
        cast = self.cast
        lifeline, machine = cast.lifelines[who], cast.machines[who]
        free = cast.mode(lifeline) == "free"

        def unshown(name: str) -> bool:
            return free or any(cast.ties.hides(n.fragment, machine, name) for n in context.unshown)

        outputs = (name for name in machine.outputs if context.forbidding or unshown(name))
        triggers = {*filter(unshown, machine.triggers), *lifeline.unseen} - {*machine.internal}
        timers = not (cast.has_wait or context.forbidding)
        return Rules(frozenset(outputs), frozenset(triggers), timers)

    def living(self, muted: Collection[str]) -> list[int]:
        return [at for name, at in self.cast.index.items() if name not in muted]

    def settling(self, who: int, context: Context) -> Stage:
        return Stage((Act("settle", who, self.rules(who, context)),), who)

    def beginning(self, muted: Collection[str]) -> list[Stage]:
        statements = self.cast.statements
        created = {
            s.lifeline for s in statements if isinstance(s, Lifecycle) and s.kind == "create"
        }
        stages = []
        for who in self.living(muted):
            lifeline = self.cast.lifelines[who]
            if lifeline.name not in created:
                stages += self.starting(who, Context(), self._anywhere or lifeline.guessed)
        return stages

    def starting(self, who: int, context: Context, anywhere: bool) -> list[Stage]:
        phases = (Act("start", who), *([Act("roam", who)] if anywhere else []))
        return [Stage(phases, who), self.settling(who, context)]

    def ending(self, muted: Collection[str]) -> list[Stage]:
        flushes = (Act("flush", who, self.rules(who, Context())) for who in self.living(muted))
        return [Stage((flush,), flush.who) for flush in flushes]

    def reads_muted(self, formula: Formula, muted: Collection[str]) -> bool:
        return bool(muted) and any(member in muted for member in self.cast.ties.read_by(formula))

    def statement(self, node: Node, muted: Collection[str]) -> list[Stage]:
        cast, statement, context = self.cast, node.statement, node.context
        match statement:
            case Message():
                return self.message(statement, context, muted)
            case Given() | Invariant() if self.reads_muted(statement.formula, muted):
                return []
            case Given():
                return [self._given(statement, context, muted)]
            case Invariant() if context.forbidding:
                return [Stage((Assume(statement.formula.term, statement.formula),))]
            case Let(name, sort, value):
                known = value if value and not self.reads_muted(value, muted) else None
                return [Stage((Keep(Var(name, sort), known and known.term, known),))]
            case Lifecycle(kind, lifeline) if lifeline not in muted:
                who = cast.index[lifeline]
                if kind == "create":
                    return self.starting(who, context, anywhere=False)
                if kind == "destroy":
                    return [Stage((Act("flush", who, self.rules(who, context)),), who)]
                waiting = Stage((Act("wait", who, self.rules(who, context)),), who)
                return [waiting, self.settling(who, context)]
        return []

    def _given(self, given: Given, context: Context, muted: Collection[str]) -> Stage:
        index = self.cast.index
        phases: list[Phase] = []
        if self._first_mention.get(given.lifeline) is given and given.lifeline in index:
            phases.append(Act("roam", index[given.lifeline]))
        for name in dict.fromkeys(self.cast.ties.members(given)):
            if name in index and name not in muted:
                phases.append(Act("drift", index[name], self.rules(index[name], context)))
        return Stage((*phases, Assume(given.formula.term, given.formula)))

    def message(self, message: Message, context: Context, muted: Collection[str]) -> list[Stage]:
        cast = self.cast
        sender, receiver = (
            None if end in muted else cast.index.get(end)
            for end in (message.sender, message.receiver)
        )
        if context.forbidding and (message.sender in cast.index or message.receiver in cast.index):
            ends = ((sender, message.sent_as), (receiver, message.received_as))
            if not any(name and who is not None for who, name in ends):
                return [Stage((Act("refuse", 0),))]
        names = tuple(
            Var(arg.name, self._sorts[arg.name])
            if isinstance(arg, AnyValue) and f"${arg.name}" in cast.program.members
            else None
            for arg in message.args
        )
        carries = cast.uses_arguments(message) or any(names) or cast.ties.flows(message)
        stages = [self._loading(message, muted)] if carries and message.args else []
        if sender is not None:
            stages += self._sending(message, sender, context)
        binding = [Stage((Bind(names),), receiver)] if any(names) else []
        call = receiver is not None and cast.ties.is_method_call(message)
        taking = [] if receiver is None else self._receiving(message, receiver, context, muted)
        stages += [*taking[:1], *binding, *taking[1:]] if call else [*binding, *taking]
        return [*stages, Stage((Load(()),))] if carries else stages

    def _loading(self, message: Message, muted: Collection[str]) -> Stage:
        usable = self.cast.uses_arguments(message)
        args = (
            arg
            if usable and isinstance(arg, Formula) and not self.reads_muted(arg, muted)
            else None
            for arg in message.args
        )
        return Stage((Load(tuple(args)),))

    def _sending(self, message: Message, who: int, context: Context) -> list[Stage]:
        cast = self.cast
        if message.sent_as:
            flows = cast.ties.flows(message)
            show = Show(
                who, self.rules(who, context), message.sent_as, message.receiver, False, flows
            )
            return [Stage((show,), who, output=True), self.settling(who, context)]
        if message.sender == message.receiver:
            return []
        models_sends = cast.machines[who].sends and message.receiver and message.kind != "reply"
        complete = cast.mode(cast.lifelines[who]) == "complete" and not context.forbidding
        if models_sends or complete:
            return [Stage((Act("refuse", who),), who, output=True)]
        return []

    def _receiving(
        self, message: Message, who: int, context: Context, muted: Collection[str]
    ) -> list[Stage]:
        cast, name, rules = self.cast, message.received_as, self.rules(who, context)
        if name in cast.machines[who].triggers:
            produced = message.queued or (bool(message.sent_as) and message.sender not in muted)
            first = Stage((Arrive(who, rules, name, message.sender, message.span, produced),), who)
        elif cast.ties.is_method_call(message):
            named = any(isinstance(arg, AnyValue) and arg.name for arg in message.args)
            first = Stage((Show(who, rules, name, message.sender, True, named),), who, output=True)
        elif message.sender == message.receiver and message.sent_as:
            return []
        elif cast.mode(cast.lifelines[who]) == "complete" and not context.forbidding:
            return [Stage((Act("refuse", who),), who)]
        else:
            said = Say(
                Step("message", message.receiver, message.name, message.sender, span=message.span)
            )
            first = Stage((Act("disturb", who), said), who)
        return [first, self.settling(who, context)]
