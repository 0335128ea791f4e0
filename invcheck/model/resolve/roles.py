"""Which lifeline of a diagram is which in the diagram that it refers to."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence

from invcheck.model.names import loose
from invcheck.model.scenario import Lifeline


def counterparts(
    inner: Sequence[Lifeline], outer: Collection[Lifeline], over: Collection[str] = ()
) -> dict[str, str]:
    """For each inner lifeline that has one, the name of the outer one that it is.

    An alias belongs to its own diagram, so what the boxes show counts first. A machine tells
    only for the lifelines that the `ref` is drawn `over`.
    """
    signs: list[Callable[[Lifeline], Hashable]] = [
        lambda line: (line.name, line.label),
        lambda line: loose(line.label or line.name),
        lambda line: loose((line.label or line.name).partition(":")[0]),
        lambda line: line.name,
        lambda line: loose(line.name),
        lambda line: (line in inner or line.name in over) and line.machine,
    ]
    found: dict[str, str] = {}
    for sign in signs:
        taken = set(found.values())
        left = _alone([line for line in outer if line.name not in taken], sign)
        for key, line in _alone([line for line in inner if line.name not in found], sign).items():
            if key in left and not _differ(line, left[key]):
                found[line.name] = left[key].name
    return found


def _alone(lines: list[Lifeline], sign: Callable[[Lifeline], Hashable]) -> dict[Hashable, Lifeline]:
    """The lifelines that share their sign with no other."""
    counts = Counter(map(sign, lines))
    return {key: line for line in lines if (key := sign(line)) and counts[key] == 1}


def _differ(first: Lifeline, second: Lifeline) -> bool:
    """`S` may stand for a session in one diagram, and for a server in another."""
    named = all(line.machine and not line.guessed for line in (first, second))
    shown = {loose(line.label or line.name) for line in (first, second)}
    return named and first.machine != second.machine and len(shown) > 1
