"""Repositories of 1,000 diagrams in which no name tells a lifeline's machine."""

from pathlib import Path

_COMPONENTS = 500
_EVENTS = ("open", "start", "flush", "stop", "close")


def build_guessed(folder: Path) -> list[str]:
    """Every machine has the same triggers, so that only nearness tells them apart."""
    for number in range(_COMPONENTS):
        home = folder / f"team{number % 20}" / f"component{number}"
        home.mkdir(parents=True)
        _write_pair(home / "states.puml", home / "usage.mmd")
    return ["check", str(folder)]


def build_flat(folder: Path) -> list[str]:
    """They lie in one folder too, so that only the words in their files' names do."""
    for number in range(_COMPONENTS):
        _write_pair(folder / f"part{number}_states.puml", folder / f"part{number}_usage.mmd")
    return ["check", str(folder)]


def _write_pair(machine: Path, scenario: Path) -> None:
    arrows = (f"S{at} --> S{at + 1} : {event}" for at, event in enumerate(_EVENTS))
    machine.write_text("\n".join(["@startuml", "[*] --> S0", *arrows, "@enduml\n"]))
    messages = (f"Client->>Service: {event}()\nService-->>Client: done" for event in _EVENTS)
    scenario.write_text("\n".join(["sequenceDiagram", *messages, "Note over Service: state=S5\n"]))
