"""Long runs, shortened for reading."""

from collections.abc import Sequence

from invcheck.model.findings import Step


def folded(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Shorten each stretch that turns five times or more to two turns, a count, and the last."""
    keys = [(step.kind, step.lifeline, step.text, step.span, step.before) for step in steps]
    short: list[Step] = []
    at = 0
    while at < len(steps):
        for length in range(1, 13):
            turn, turns = keys[at : at + length], 1
            while keys[at + turns * length : at + (turns + 1) * length] == turn:
                turns += 1
            if turns >= 5:
                short += steps[at : at + 2 * length]
                short.append(Step("repeat", times=turns - 3, length=length))
                at += (turns - 1) * length
                break
        else:
            short.append(steps[at])
            at += 1
    return tuple(short)
