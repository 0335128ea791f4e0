"""What may come next in a scenario. What is left to do is a tuple of the items below."""

from typing import NamedTuple

from invcheck.model.scenario import Fragment, Statement
from invcheck.model.source import Prose
from tests.brute_force.lifelines import Leeway


class Context(NamedTuple):
    """What the fragments around a statement say. `loop` is the innermost one."""

    leeway: Leeway
    loop: Fragment | None = None
    asserted: bool = False
    critical: bool = False


class Do(NamedTuple):
    statement: Statement
    context: Context


class Turn(NamedTuple):
    """The head of a loop, after so many turns."""

    loop: Fragment
    done: int
    context: Context


class Unhide(NamedTuple):
    """The end of an `ignore` or `consider`."""

    inside: Leeway
    context: Context


class Threads(NamedTuple):
    todos: tuple


END = "end of an operand"
END_CRITICAL = "end of a critical operand"
END_GLUE = "end of two items that nothing comes between"


def items(statements, context):
    return tuple(Do(statement, context) for statement in statements)


def bounds(loop):
    return loop.turns or (int(isinstance(loop.operands[0].guard, Prose)), None)


def after_break(todo):
    """Leave out the rest of the enclosing operand, and with a loop's body the loop."""
    for at, item in enumerate(todo):
        if item in (END, END_CRITICAL):
            return todo[at:]
        if isinstance(item, Turn):
            return todo[at + 1 :]
    return ()


def tidy(todo):
    """Drop the ends of what is finished."""
    while todo:
        head = todo[0]
        if isinstance(head, Threads):
            if todos := tuple(filter(None, map(tidy, head.todos))):
                return (Threads(todos), *todo[1:])
        elif not isinstance(head, str):
            break
        todo = todo[1:]
    return todo


def _is_locked(todo):
    return any(
        any(map(_is_locked, item.todos))
        if isinstance(item, Threads)
        else item in (END_CRITICAL, END_GLUE)
        for item in todo
    )


def heads(todo):
    """For each operand of a `par` that may go on, or for the one thread there is: its next item,
    what follows it there, and a function from that thread's new remainder to the whole one."""
    todo = tidy(todo)
    if not todo:
        return []
    head, rest = todo[0], todo[1:]
    if isinstance(head, Threads):
        return _heads_of_threads(head.todos, rest)
    if isinstance(head, Do) and isinstance(head.statement, Fragment):
        unfolded = _unfolded(head.statement, head.context)
        if unfolded is not None:
            return heads((*unfolded, *rest)) or [(None, (), tuple)]
    return [(head, rest, tuple)]


def _heads_of_threads(todos, rest):
    def placing(at, inner):
        return lambda new: (Threads((*todos[:at], inner(new), *todos[at + 1 :])), *rest)

    locked = [at for at, todo in enumerate(todos) if _is_locked(todo)]
    return [
        (item, following, placing(at, inner))
        for at in locked or range(len(todos))
        for item, following, inner in heads(todos[at])
    ]


def _unfolded(fragment, context):
    """The items that a fragment stands for, if entering it takes no decision."""
    match fragment.operator:
        case "loop":
            return (Turn(fragment, 0, context),)
        case "par":
            return (Threads(tuple(items(each.body, context) for each in fragment.operands)),)
        case "critical":
            return (
                *items(fragment.operands[0].body, context._replace(critical=True)),
                END_CRITICAL,
            )
        case "seq" | "strict" | "ref" | "assert":
            inner = context._replace(asserted=context.asserted or fragment.operator == "assert")
            return tuple(i for each in fragment.operands for i in (*items(each.body, inner), END))
    return None
