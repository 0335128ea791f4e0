"""The lifelines of an interaction, with the machines that their types have."""

import re
from typing import NamedTuple

from invcheck.model.scenario import Lifeline
from invcheck.notations.xmi.classes import Classes, machine_of, type_of
from invcheck.notations.xmi.export import Item, unique

_DEFAULT_NAME = re.compile(r"(.*lifeline\d*)?", re.IGNORECASE)
_NAME_AND_TYPE = re.compile(r"([^:]*?) ?: ?([^:].*)")


class Participant(NamedTuple):
    """`part` is the property that the lifeline represents."""

    lifeline: Lifeline
    part: Item | None
    machine: Item | None


def participants_of(interaction: Item, classes: Classes) -> dict[Item, Participant]:
    participants = {}
    taken: dict[str, int] = {}
    for item in interaction.owned("Lifeline"):
        part = item.one("represents", needed=False)
        if not part and item.addresses("represents"):
            item.warn("what this lifeline represents is not in the file, so its type is unknown")
        kind = part and type_of(part)
        machine = kind and machine_of(kind)
        type_name = classes.machine_name(machine) if machine else kind.name if kind else ""
        names = [item.name, part.name if part else ""]
        if not kind and (typed := _NAME_AND_TYPE.fullmatch(item.name)):
            names, type_name = [typed[1]], typed[2]
        if _DEFAULT_NAME.fullmatch(item.name):
            names.reverse()
        name, *others = dict.fromkeys(filter(None, [*names, type_name or "lifeline"]))
        label = next((other for other in others if other in names), "")
        lifeline = Lifeline(unique(name, taken), item.span, type_name, label)
        participants[item] = Participant(lifeline, part, machine)
    return participants
