"""Small pieces of wording that several rules share."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from invcheck.model.findings import Finding, finding
from invcheck.model.source import Span


def listed(items: Iterable[str], joint: str = "or", most: int = 6) -> str:
    *others, last = dict.fromkeys(items)
    if len(others) >= most:
        return f"{', '.join(others[:most])} {joint} {len(others) + 1 - most} more"
    return f"{', '.join(others)} {joint} {last}" if others else last


def quoted(names: Iterable[str], joint: str = "or") -> str:
    return listed((f"`{name}`" for name in names), joint)


def undecided(span: Span, question: str, extent: str = "the solver gave out") -> Finding:
    advice = "raise --effort, give the variables small ranges, or add a `where` that says more"
    message = f"cannot tell whether {question}"
    return finding("undecided", span, message, details=(("checked", extent),), help=advice)


def softened(found: Finding, undeclared: Mapping[str, str]) -> Finding:
    """An error that needs a fraction in a variable of unknown type is only a warning.

    `undeclared` maps a name in the counter-model to the variable's own name.
    """
    values = (found.counter_model or {}).items()
    names = [undeclared[n] for n, value in values if n in undeclared and type(value) is Fraction]
    if not names:
        return found
    advice = f"this needs a fraction: declare `@var {names[0]}: int` or `real` to settle it"
    return found._replace(severity="warning", help=advice)
