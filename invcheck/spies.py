"""Stand-ins that pass everything on to an object, and record its calls as messages."""

import inspect
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple

_SPECIAL = (
    *("enter", "exit", "aenter", "aexit", "call", "iter", "next", "aiter", "anext"),
    *("len", "bool", "contains", "getitem", "setitem", "delitem", "str"),
)
"""Python looks these methods up on the class, so `__getattr__` never sees them."""


class Calls:
    """Which lifeline's method is running."""

    def __init__(self) -> None:
        self._here: ContextVar[str | None] = ContextVar("running", default=None)
        self._home = threading.current_thread()
        self._at_home: list[str] = []

    def sender(self, caller: str | None) -> str | None:
        """A worker thread inherits no context, so it counts as working for the first thread."""
        waiting = [] if threading.current_thread() is self._home else self._at_home[-1:]
        return self._here.get() or caller or next(iter(waiting), None)

    @contextmanager
    def running(self, lifeline: str) -> Iterator[None]:
        stack = self._at_home if threading.current_thread() is self._home else []
        stack.append(lifeline)
        token = self._here.set(lifeline)
        try:
            yield
        finally:
            self._here.reset(token)
            del stack[-1 - stack[::-1].index(lifeline)]


class Watcher(NamedTuple):
    """`record` takes a sender, a receiver, a name and the arguments."""

    calls: Calls
    record: Callable[..., None]
    lifeline: str
    caller: str | None
    replies: bool

    @contextmanager
    def call(self, name: str, args: tuple[object, ...]) -> Iterator[list[object]]:
        """Gives a list to put the result in. A special method is no message."""
        sender, public = self.calls.sender(self.caller), not name.startswith("_")
        if public:
            self.record(sender, self.lifeline, name, *args)
        result: list[object] = []
        with self.calls.running(self.lifeline):
            yield result
        if public and self.replies:
            self.record(self.lifeline, sender, name, *result)

    def resumed(self, generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """The same generator, with its lifeline running whenever it does."""
        resume: Callable[[Any], Any] = generator.send
        given = None
        while True:
            try:
                with self.calls.running(self.lifeline):
                    item = resume(given)
            except StopIteration as stop:
                return stop.value
            try:
                resume, given = generator.send, (yield item)
            except BaseException as thrown:
                resume, given = generator.throw, thrown


def spy_on(target: object, watcher: Watcher) -> object:
    def forwarding(name: str) -> Callable[..., object]:
        return lambda spy, /, *args, **named: spy._watched(name)(*args, **named)

    own = set(dir(type(target)))
    special = {name: forwarding(name) for name in map("__{}__".format, _SPECIAL) if name in own}
    return type("Spy", (_Spy,), special)(target, watcher)


class _Spy:
    def __init__(self, target: object, watcher: Watcher):
        vars(self).update(_spied=target, _watcher=watcher)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._spied, name, value)

    def __getattr__(self, name: str) -> Any:
        found = getattr(vars(self).get("_spied"), name)
        is_method = callable(found) and not isinstance(found, _Spy)
        return self._watched(name) if is_method and not name.startswith("_") else found

    def _watched(self, name: str) -> Callable[..., object]:
        method = getattr(self._spied, name)

        def plain(*args: object, **named: object) -> object:
            with self._watcher.call(name, _in_order(method, args, named)) as result:
                result.append(method(*args, **named))
            return self._handed_out(result[0])

        async def awaited(*args: object, **named: object) -> object:
            with self._watcher.call(name, _in_order(method, args, named)) as result:
                result.append(await method(*args, **named))
            return self._handed_out(result[0])

        return wraps(method)(awaited if inspect.iscoroutinefunction(method) else plain)

    def _handed_out(self, result: object) -> object:
        """Calls on the object itself, as `with ... as` or a chain gives it, would go unseen."""
        if inspect.isgenerator(result):
            return self._watcher.resumed(result)
        return self if result is self._spied and not isinstance(result, str) else result


def _in_order(
    method: Callable[..., object], args: tuple[object, ...], named: dict[str, object]
) -> tuple[object, ...]:
    """The arguments in the order of the parameters, with their defaults."""
    try:
        bound = inspect.signature(method).bind(*args, **named)
    except TypeError, ValueError:
        return *args, *named.values()
    bound.apply_defaults()
    return *bound.args, *bound.kwargs.values()
