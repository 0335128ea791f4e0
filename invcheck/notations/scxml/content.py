"""Executable content, as actions."""

import re
from collections.abc import Iterable

from invcheck.model.actions import Action, Assign, Branch, Call, Forget, Raise, Send
from invcheck.model.limits import MOST_NESTING
from invcheck.model.source import AnyValue, Formula, InputError, Prose
from invcheck.notations import code
from invcheck.notations.scxml.chart import Chart, attribute
from invcheck.notations.scxml.data import DataModel, script_of, script_statements, value_of
from invcheck.notations.scxml.expressions import parsed
from invcheck.notations.scxml.timers import Timer
from invcheck.notations.xmltree import Element, one_line, tag
from logic.terms import FALSE, TRUE, Const

_LAYOUT = ("editorinfo", "layout", "metadata")
_OWN_PROCESSOR = re.compile(r"|scxml|.*#SCXMLEventProcessor")
_NO_DELAY = re.compile(r"[0.]*(m?s)?")
_ERROR = "error.execution"
_EVENT_TESTS = {"_event": True, "!_event": False}


class Content:
    def __init__(self, chart: Chart, data: DataModel):
        self._chart = chart
        self._data = data
        self.timers = {timer: send for send in chart.all("send") if (timer := _timer(send))}

    def block(self, elements: Iterable[Element], depth: int = 0) -> tuple[Action, ...]:
        """An error ends the block that it happens in."""
        actions: list[Action] = []
        elements = list(elements)
        for at, element in enumerate(elements):
            if depth > MOST_NESTING:
                message = f"conditions are nested more than {MOST_NESTING} deep"
                raise InputError(self._chart.place(element), message)
            if error := self.error(element):
                return *actions, error
            actions += self._actions(element, depth)
            if any(map(self._fault, self._chart.within(element))):
                rest = self.block(elements[at + 1 :], depth + 1)
                return *actions, Branch(None, rest, (), self._chart.place(element))
        return tuple(actions)

    def guard(self, element: Element) -> Formula | Prose | None:
        if not (text := attribute(element, "cond")):
            return None
        span = self._chart.place(element)
        if (known := self._chart.has_event(element)) is not None and text in _EVENT_TESTS:
            return Formula(TRUE if known == _EVENT_TESTS[text] else FALSE, text, span)
        if formula := self._data.condition(text, span):
            return formula._replace(text=one_line(text))
        if self._data.is_malformed(text):
            help = f"it never holds, and what is done in its place raises {_ERROR}"
            self._chart.warn(element, f"`{code.excerpt(text)}` is no expression", help)
            return Formula(FALSE, one_line(text), span)
        self._chart.warn(element, f"cannot read `{code.excerpt(text)}`", "it may hold or not")
        return Prose(one_line(text), span)

    def errors_in_conditions(self, elements: Iterable[Element]) -> tuple[Raise, ...]:
        """What is raised by trying the `cond` of each."""
        failing = (e for e in elements if self._data.is_malformed(attribute(e, "cond")))
        return tuple(Raise(_ERROR, (), self._chart.place(each)) for each in failing)

    def assignment(self, element: Element, location: str, text: str) -> tuple[Action, ...]:
        span = self._chart.place(element)
        if value := self._data.value(text, span, location):
            return (Assign(location, value, span),)
        touched = [location, *self._data.touched_by(text)]
        if self._data.sorts.keys().isdisjoint(touched):
            return ()
        return self._unread(element, text or attribute(element, "src"), touched)

    def error(self, element: Element) -> Raise | None:
        """The error that the element is sure to raise."""
        if not (fault := self._fault(element)):
            return None
        self._chart.warn(element, fault, f"it raises {_ERROR}")
        return Raise(_ERROR, (), self._chart.place(element))

    def lose_data(self, element: Element) -> None:
        help = "where the event arrives, `_event.data` may hold any value"
        self._chart.warn(element, "data that the chart sends to itself is not followed", help)

    def _fault(self, element: Element) -> str:
        kind, expression = self._chart.kind(element), attribute(element, "expr")
        if kind and self._data.is_malformed(expression):
            return f"`{code.excerpt(expression)}` is no expression"
        location = attribute(element, "location")
        known = (
            re.split(r"[.\[]", location)[0] in self._data.declared or self._data.has_unseen_script
        )
        return "" if kind != "assign" or known else f"no `<data>` declares `{location}`"

    def _actions(self, element: Element, depth: int) -> tuple[Action, ...]:
        span = self._chart.place(element)
        match self._chart.kind(element):
            case "raise" if event := attribute(element, "event"):
                return (Raise(event, (), span),)
            case "raise":
                raise InputError(span, "`<raise>` needs an `event`")
            case "assign":
                return self.assignment(element, attribute(element, "location"), value_of(element))
            case "if":
                return self._conditional(element, list(element), depth + 1)
            case "script" if element.get("src"):
                return self._unread(element, attribute(element, "src"), self._data.declared)
            case "script":
                return self._script(element, script_statements(script_of(element)))
            case "send":
                forgotten = self._forgotten(element, self._data.written_in(element))
                return *forgotten, *self._send(element)
            case "cancel":
                return self._cancel(element)
            case "foreach":
                return self._loop(element)
            case "log":
                return self._forgotten(element, self._data.written_in(element))
        if tag(element) in _LAYOUT:
            return ()
        names = code.mentioned(" ".join(map(str, (*element.values(), *element.itertext()))))
        return Call(tag(element), (), span), *self._unread(element, f"<{tag(element)}>", names)

    def _conditional(self, head: Element, rest: list[Element], depth: int) -> tuple[Action, ...]:
        """`head` is an `<if>`, `<elseif>` or `<else>`, and `rest` is all that follows it."""
        heads = (at for at, each in enumerate(rest) if self._chart.kind(each) in ("elseif", "else"))
        end = next(heads, len(rest))
        span = self._chart.place(head)
        if depth > MOST_NESTING:
            raise InputError(span, f"conditions are nested more than {MOST_NESTING} deep")
        then = self.block(rest[:end], depth)
        if self._chart.kind(head) == "else":
            return then
        if not (guard := self.guard(head)):
            raise InputError(span, f"`<{tag(head)}>` needs a `cond`")
        otherwise = self._conditional(rest[end], rest[end + 1 :], depth + 1) if rest[end:] else ()
        branch = Branch(guard if isinstance(guard, Formula) else None, then, otherwise, span)
        return *self.errors_in_conditions([head]), branch

    def _script(self, script: Element, statements: Iterable[code.Statement]) -> tuple[Action, ...]:
        span = self._chart.place(script)
        actions: list[Action] = []
        for statement in statements:
            if isinstance(statement, code.Assignment):
                actions += self.assignment(script, statement.variable, statement.value)
            elif isinstance(statement, str):
                actions += self._unread(script, statement, self._data.touched_by(statement))
            else:
                text, then, otherwise = statement
                if not (condition := self._data.condition(text, span)):
                    actions += self._unread(script, text, self._data.touched_by(text))
                branches = self._script(script, then), self._script(script, otherwise)
                actions.append(Branch(condition, *branches, span))
        return tuple(actions)

    def _send(self, send: Element) -> tuple[Action, ...]:
        span = self._chart.place(send)
        event, target = _stated(send, "event"), _stated(send, "target")
        comes_back = target == "#_internal" or _is_to_itself(send)
        carries = attribute(send, "namelist") or self._chart.children(send, "param", "content")
        if comes_back and carries:
            self.lose_data(send)
        if timer := _timer(send):
            return (timer.start(span),)
        if event is None or target is None or not (target or comes_back):
            help = "it is taken not to come back to this chart"
            self._chart.warn(send, "cannot tell what is sent, or where to", help)
        if not event:
            return ()
        if comes_back:
            return (Raise(event, (), span, queued=not target),)
        texts = attribute(send, "namelist").split()
        texts += [
            attribute(p, "expr") or attribute(p, "location")
            for p in self._chart.children(send, "param")
        ]
        args = tuple(self._data.value(text, span) or AnyValue() for text in texts)
        return (Send(event, args, span, re.sub(r"\A#_(scxml_)?", "", target or "")),)

    def _cancel(self, cancel: Element) -> tuple[Action, ...]:
        span = self._chart.place(cancel)
        if (send_id := _stated(cancel, "sendid")) is None:
            return tuple(Branch(None, (timer.cancel(span),), (), span) for timer in self.timers)
        return tuple(timer.cancel(span) for timer in self.timers if timer.send_id == send_id != "")

    def _loop(self, loop: Element) -> tuple[Action, ...]:
        span = self._chart.place(loop)
        unknown = self._unread(loop, "<foreach>", self._data.written_in(loop))
        events = (
            e
            for e in self._chart.within(loop)
            if self._chart.kind(e) in ("raise", "send", "cancel")
        )
        return *unknown, *(Branch(None, self._actions(each, 0), (), span) for each in events)

    def _unread(self, element: Element, text: str, touched: Iterable[str]) -> tuple[Action, ...]:
        forgotten = self._forgotten(element, touched)
        names = (name for action in forgotten for name in action.variables)
        self._chart.warn(element, *code.unread(text, names))
        return forgotten

    def _forgotten(self, element: Element, names: Iterable[str]) -> tuple[Forget, ...]:
        followed = tuple(dict.fromkeys(name for name in names if name in self._data.sorts))
        return (Forget(followed, self._chart.place(element)),) if followed else ()


def _stated(element: Element, name: str) -> str | None:
    """An attribute that may also be given by an expression. `None` if that is no literal."""
    if not (expression := attribute(element, f"{name}expr")):
        return attribute(element, name)
    term = parsed(expression)
    return term.value if isinstance(term, Const) and isinstance(term.value, str) else None


def _is_to_itself(send: Element) -> bool:
    processor = _stated(send, "type")
    return _stated(send, "target") == "" and bool(_OWN_PROCESSOR.fullmatch(processor or ""))


def _timer(send: Element) -> Timer | None:
    event, delay = _stated(send, "event"), _stated(send, "delay")
    if not event or not _is_to_itself(send) or (delay is not None and _NO_DELAY.fullmatch(delay)):
        return None
    return Timer(event, delay or one_line(send.get("delayexpr")), attribute(send, "id"))
