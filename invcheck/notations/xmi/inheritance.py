"""What a machine has from the one that it extends, and what it redefines of that."""

from invcheck.notations.xmi.export import Item
from logic.graphs import reachable

_REDEFINITIONS = (
    "extendedStateMachine",
    "extendedRegion",
    "redefinedState",
    "redefinedVertex",
    "redefinedTransition",
)


def versions(item: Item) -> list[Item]:
    """The element, then those that it redefines, nearest first."""
    return reachable([item], _redefined) if item.export.extends_machines else [item]


def newest(items: list[Item]) -> list[Item]:
    """Those that none of the others redefines."""
    replaced = {*versions(item)[1:] for item in items}
    return [item for item in items if item not in replaced] if replaced else items


def members(owner: Item, *kinds: str) -> list[Item]:
    return newest([*version.owned(*kinds) for version in versions(owner)])


def inherited(item: Item, feature: str) -> list[Item]:
    """What the nearest version that sets the feature has in it."""
    if not item.export.extends_machines:
        return item.all(feature)
    for version in versions(item):
        if found := version.all(feature):
            return found
    return []


def inherited_name(item: Item) -> str:
    return item.name or next((each.name for each in versions(item) if each.name), "")


def _redefined(item: Item) -> list[Item]:
    older = (each for feature in _REDEFINITIONS for each in item.all(feature))
    return [each for each in older if not each.is_reference]
