"""Messages that no machine knows: `nothing-checked`, `misspelt-message`, `unknown-message`."""

from collections.abc import Iterable, Iterator, Mapping

from invcheck.model.findings import Finding, finding
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.scenario import Given, Message, Scenario, walk
from logic.errors import did_you_mean

_LEAST_LETTERS = 5


def unmatched(scenario: Scenario, machines: Mapping[str, Machine]) -> Iterator[Finding]:
    """`machines` are by lifeline."""
    if not machines:
        yield finding(
            "nothing-checked",
            scenario.span,
            f"no lifeline of {scenario.name} has a machine",
            help="name one with `lifeline a: Machine`, `bind`, or --bind LIFELINE=MACHINE",
        )
        return
    statements = list(walk(scenario.body))
    knows: dict[str, bool] = {}
    for message in (each for each in statements if isinstance(each, Message)):
        ends = [
            (message.sender, message.sent_as, "sent"),
            (message.receiver, message.received_as, "taken"),
        ]
        to_itself = message.sender == message.receiver and (message.sent_as or message.received_as)
        strangers = []
        for lifeline, name, role in (end for end in ends if end[0] in machines):
            knows[lifeline] = knows.get(lifeline, False) or bool(name)
            machine = machines[lifeline]
            if not name and not to_itself and message.name:
                strangers.append(
                    (machine, machine.outputs if role == "sent" else machine.receivable)
                )
        if strangers:
            yield _unknown(message, *strangers[-1])
    marked = {s.lifeline for s in statements if isinstance(s, Given) and scenario.lenient}
    for line in scenario.lifelines:
        if knows.get(line.name) is False and not (
            line.name in marked and (line.unseen or machines[line.name].internal)
        ):
            machine = machines[line.name]
            text = f"{machine.name} knows none of the messages of {line.name}"
            advice = 'if the names differ, pair them: `alias "message" = event`'
            yield finding("nothing-checked", line.span, text, help=advice)


def _unknown(message: Message, machine: Machine, known: Iterable[str]) -> Finding:
    text = f"{machine.name} does not know `{message.name}`"
    spelling = loose(message.name)
    near = [
        name
        for name in known
        if loose(name) == spelling
        or (len(name) >= _LEAST_LETTERS and _one_slip(loose(name), spelling))
    ]
    if near:
        hint = did_you_mean(message.name, near) or f"did you mean `{near[0]}`?"
        return finding("misspelt-message", message.span, text, help=hint)
    return finding("unknown-message", message.span, f"{text}, so its place is not checked")


def _one_slip(first: str, second: str) -> bool:
    """Whether at most one letter is added, dropped or changed, or two are swapped."""
    if abs(len(first) - len(second)) > 1:
        return False
    pairs = enumerate(zip(first, second, strict=False))
    same = next((at for at, (x, y) in pairs if x != y), min(len(first), len(second)))
    a, b = first[same:], second[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
