"""Which lifeline of a diagram is which in the diagram that it refers to."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import product

from invcheck.model.names import loose
from invcheck.model.scenario import Lifeline

type Sign = Callable[[Lifeline], Hashable]
type Differ = Callable[[Lifeline, Lifeline], bool]


def counterparts(
    inner: Sequence[Lifeline], outer: Collection[Lifeline], over: Collection[str] = ()
) -> dict[str, str]:
    """For each inner lifeline that has one, the name of the outer one that it is.

    Those that the `ref` is drawn `over` come first, and only there does a machine tell. An alias
    belongs to its own diagram, so what the boxes show counts for more.
    """
    names: list[Sign] = [
        lambda line: (line.name, line.label),
        lambda line: loose(line.label or line.name),
        lambda line: _instance(line) or loose(line.label or line.name),
        lambda line: line.name,
        lambda line: loose(line.name),
    ]
    covered = [line for line in outer if line.name in over]
    found: dict[str, str] = {}

    def match(candidates: Iterable[Lifeline], sign: Sign, differ: Differ) -> None:
        taken = set(found.values())
        left = _alone([line for line in candidates if line.name not in taken], sign)
        for key, line in _alone([line for line in inner if line.name not in found], sign).items():
            if key in left and not differ(line, left[key]):
                found[line.name] = left[key].name

    for candidates, sign in product((covered, outer), names):
        match(candidates, sign, _other_machines)
    match(covered, lambda line: line.machine, _other_instances)
    return found


def _alone(lines: list[Lifeline], sign: Sign) -> dict[Hashable, Lifeline]:
    """The lifelines that share their sign with no other."""
    counts = Counter(map(sign, lines))
    return {key: line for line in lines if (key := sign(line)) and counts[key] == 1}


def _instance(lifeline: Lifeline) -> str:
    """`front` for the box `front : Door`."""
    name, colon, _ = lifeline.label.partition(":")
    return loose(name) if colon else ""


def _other_instances(first: Lifeline, second: Lifeline) -> bool:
    return bool(_instance(first) and _instance(second))


def _other_machines(first: Lifeline, second: Lifeline) -> bool:
    """`S` may stand for a session in one diagram, and for a server in another."""
    named = all(line.machine and not line.guessed for line in (first, second))
    shown = {loose(line.label or line.name) for line in (first, second)}
    return named and first.machine != second.machine and len(shown) > 1
