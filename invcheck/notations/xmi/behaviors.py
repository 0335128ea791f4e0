"""Effects and entry, exit and do behaviors, as actions."""

import re
from collections.abc import Iterable, Iterator, Sequence

from invcheck.model.actions import Action, Assign, Branch, Call, Raise, Send
from invcheck.model.source import Formula, Parameter
from invcheck.notations import code
from invcheck.notations.label import only_reads, read_actions, read_arguments
from invcheck.notations.scanning import Text
from invcheck.notations.xmi.classes import actions_in, callees, writes
from invcheck.notations.xmi.export import Item
from invcheck.notations.xmi.values import body_of, code_of, formula, rounds
from invcheck.notations.xmi.variables import Variables

_ALF_SEND = re.compile(r"\bsend\s+(new\s+)?(?:\w+::)*(\w+)\b[^;]{0,2000}?\bto\s+([^;]{1,200})")
_ALF_NEW = re.compile(r"\b(\w+)\s*=\s*new\s+(?:\w+::)*(\w+)")
_PORT_SEND = re.compile(r"\b\w+\.(\w+)\([^;]{0,2000}?\)\.send\(\)")
_OWN_SEND = re.compile(r"(?:\b(?:send|raise)\s+|(?<![\w)])\^)[\w.]+")
_CALLEE = re.compile(r"(?:\w+(?:\.|::|->))*(\w+)\s*(?=\()")
_ADDRESS_TAKEN = re.compile(r"(?<!&)&\s*(\w+)")
_WORDS = re.compile(r"[^(){}=;]+")


def read_behaviors(
    behaviors: list[Item], variables: Variables, given: Sequence[Parameter] = ()
) -> tuple[Action, ...]:
    """`given` are the parameters of the trigger."""
    actions: list[Action] = []
    for behavior in behaviors:
        if behavior.is_reference:
            behavior.warn(
                "this behavior is in a file that is not at hand", "it may change anything"
            )
            actions += variables.forgotten(variables.declared, behavior.span)
        else:
            operations = [each.name for each in behavior.all("specification", needed=False)]
            text = code_of(behavior) or "".join(f"{name}();" for name in operations if name)
            actions += read_code(text, behavior, variables, given)
            if operations and not body_of(behavior) and not actions_in(behavior):
                uncalled = [name for name in operations if name not in code.mentioned(text)]
                actions += variables.forgotten(variables.behind(uncalled), behavior.span)
            actions += _activity(behavior, variables)
    return tuple(actions)


def read_code(
    text: str, item: Item, variables: Variables, given: Sequence[Parameter] = ()
) -> tuple[Action, ...]:
    return _Reading(text, item, variables, given).block(code.statements(text))


def _activity(activity: Item, variables: Variables) -> tuple[Action, ...]:
    """We do not follow an activity's flows, so each of its actions may happen or not."""
    if not (nodes := actions_in(activity)):
        return ()
    span = activity.span
    steps: list[Send | Call] = []
    for node in nodes:
        steps += [Send(each.name, (), span) for each in node.all("signal", needed=False)]
        steps += [Call(each.name, (), span) for each in node.all("operation", needed=False)]
    text = "\n".join([*(step.name for step in steps), *map(code_of, nodes)])
    touched = [*writes(activity), *code.mentioned(text), *variables.behind_calls(text)]
    touched += variables.behind(callees(activity))
    actions = (*(Branch(None, (s,), (), span) for s in steps), *variables.forgotten(touched, span))
    if actions or any(map(body_of, nodes)):
        help = "what it sends may go unsent, and what it writes is unknown afterwards"
        activity.warn("the flows of this activity are not followed", help)
    return actions


class _Reading:
    """One piece of code on its way to actions."""

    def __init__(self, text: str, item: Item, variables: Variables, given: Sequence[Parameter]):
        self._item = item
        self._variables = variables
        self._given = given
        self._span = item.span
        self._signal_in = dict(_ALF_NEW.findall(text))

    def block(self, statements: Iterable[code.Statement]) -> tuple[Action, ...]:
        return tuple([*self._statement(each) for each in statements])

    def _statement(self, statement: code.Statement) -> tuple[Action, ...]:
        if isinstance(statement, code.Assignment):
            return self._assignment(statement)
        if isinstance(statement, str):
            return self._plain(statement)
        condition, then, otherwise = statement
        branches = self.block(then), self.block(otherwise)
        return *self._side_effects(condition), Branch(
            self._formula(condition), *branches, self._span
        )

    def _formula(self, text: str) -> Formula | None:
        if rounds(self._item, text) or code.assigned(text):
            return None
        return formula(text, self._span, self._variables.declared)

    def _assignment(self, statement: code.Assignment) -> tuple[Action, ...]:
        name, written, whole = statement
        value = self._formula(written)
        variable = self._variables.declared.get(name)
        if value and self._variables.fits(value.term, variable and variable.sort, self._given):
            return (
                Assign(
                    name, value._replace(text=written if written in whole else whole), self._span
                ),
            )
        effects = self._side_effects(whole)
        if call := self._call(written):
            return call, *effects
        self._report(whole, [name])
        return effects

    def _plain(self, text: str) -> tuple[Action, ...]:
        if not code.assigned(text) and (understood := self._single(text)):
            return *understood, *self._side_effects(text, *_ADDRESS_TAKEN.findall(text))
        in_words = _WORDS.fullmatch(text)
        names = [] if in_words and only_reads(text) else code.mentioned(text)
        effects = self._side_effects(text, *names)
        if effects or not in_words:
            self._report(text, names)
        if in_words:
            return Call(" ".join(text.split()), (), self._span), *effects
        maybe = (Branch(None, (send,), (), self._span) for send in self._sends(text))
        return Call(code.excerpt(text), (), self._span), *maybe, *effects

    def _single(self, text: str) -> tuple[Action, ...]:
        """The one send or call that the statement is."""
        if _ALF_SEND.fullmatch(text) or _PORT_SEND.fullmatch(text):
            return tuple(self._sends(text))
        if (verb := _OWN_SEND.match(text)) and (
            verb.end() == len(text) or self._call(f"m{text[verb.end() :]}")
        ):
            return self._labelled(text)
        call = self._call(text)
        return (call,) if call else ()

    def _call(self, text: str) -> Call | None:
        if not (callee := _CALLEE.match(text)):
            return None
        listed = Text(text[callee.end() :], self._span)
        if listed.closing(0) != len(listed.text) - 1:
            return None
        return Call(callee[1], read_arguments(listed[1:-1], lenient=True), self._span)

    def _labelled(self, text: str) -> tuple[Action, ...]:
        actions = read_actions(Text(" ".join(text.split()), self._span), lenient=True)
        return tuple([action._replace(span=self._span) for action in actions])

    def _sends(self, text: str) -> Iterator[Action]:
        for new, signal, receiver in _ALF_SEND.findall(text):
            name = signal if new else self._signal_in.get(signal, signal)
            if receiver.strip() in ("this", "self"):
                yield Raise(name, (), self._span, queued=True)
            else:
                yield Send(name, (), self._span)
        yield from (Send(name, (), self._span) for name in _PORT_SEND.findall(text))
        for send in _OWN_SEND.findall(_ALF_SEND.sub("", text)):
            yield from self._labelled(send)

    def _side_effects(self, text: str, *touched: str) -> tuple[Action, ...]:
        names = (*code.assigned(text), *touched, *self._variables.behind_calls(text))
        return self._variables.forgotten(names, self._span)

    def _report(self, text: str, names: Iterable[str]) -> None:
        unknown = [name for name in names if name in self._variables.declared]
        self._item.warn(*code.unread(text, unknown))
