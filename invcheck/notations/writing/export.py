"""A model as text in another notation, read back to make sure that it says the same."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from invcheck.model.document import Document, Model
from invcheck.model.findings import bad_input
from invcheck.model.resolve import resolve
from invcheck.model.source import InputError
from invcheck.notations.writing.essence import essence
from invcheck.notations.writing.plain import plain

NOTATIONS = {"inv": "`.inv`", "plantuml": "PlantUML", "mermaid": "Mermaid"}

_LOST_IN_READING = ("unknown-state", "not-understood", "input")


class Export(NamedTuple):
    """`remarks` say where checking the text will differ from checking the model."""

    text: str
    remarks: tuple[str, ...]


def export(model: Model, notation: str) -> Export:
    """Raises `InputError` at the first thing that the notation cannot express."""
    drawn = notation != "inv"
    try:
        written = plain(model, drawn=drawn)
        text = import_module(f"invcheck.notations.{notation}.writer").write(written)
        _compare(written, plain(_read_back(text, notation), drawn=drawn))
    except InputError as error:
        message = f"cannot be exported to {NOTATIONS[notation]}: {error.message}"
        raise InputError(error.span, message, error.hint) from None
    return Export(text, tuple(dict.fromkeys(_remarks(model, drawn))))


def _read_back(text: str, notation: str) -> Model:
    document = Document("export", text)
    try:
        import_module(f"invcheck.notations.{notation}.reader").read(document)
    except InputError as error:
        document.findings.append(bad_input(error))
    return resolve([document])


def _compare(written: Model, read: Model) -> None:
    meant, got = essence(written), essence(read)
    lost = [fact for fact in meant if fact not in got]
    added = [fact for fact in got if fact not in meant]
    if not lost and not added:
        return
    owner, fact = (lost or added)[0]
    places = [span for (about, _), span in meant.items() if about == owner] or [*meant.values()]
    place = meant.get((owner, fact), places[0])
    for error in read.findings:
        if error.rule == "input" and error.severity == "error":
            line = read.sources["export"].split("\n")[error.span.line - 1].strip()
            raise InputError(place, f"in {owner}, `{line}` would be an error: {error.message}")
    change = "be lost or changed" if lost else "be added"
    raise InputError(place, f"in {owner}, `{fact}` would {change}")


def _remarks(model: Model, drawn: bool) -> Iterator[str]:
    for found in model.findings:
        if found.rule in _LOST_IN_READING:
            yield f"{found.span}: left out: {found.message}"
    for scenario in model.scenarios.values():
        for line in (line for line in scenario.lifelines if line.guessed):
            yield f"{line.span}: the guess that `{line.name}` is a {line.machine} is now stated"
    for machine in model.machines.values() if not drawn else ():
        for variable in machine.variables:
            if not variable.declared and not variable.name.startswith("["):
                yield f"{variable.span}: `{variable.name}` is now declared, as {variable.sort}"
