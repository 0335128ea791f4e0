"""What readers give, file by file, and the one model that it resolves to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from invcheck.model.findings import Finding
from invcheck.model.machine import Machine
from invcheck.model.scenario import Scenario
from invcheck.model.source import Formula, Parameter, Span
from invcheck.model.system import System


class Enum(NamedTuple):
    name: str
    members: tuple[str, ...]
    span: Span


class Definition(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    body: Formula
    span: Span


class Synonym(NamedTuple):
    """A `bind` of a lifeline to a machine, or an `alias` of a message to an event."""

    written: str
    meant: str
    span: Span


@dataclass
class Document:
    """The contents of one file, unresolved. A reader fills it in.

    An extension is a machine that holds only additions: each vertex in it is named, not declared.
    """

    file: str
    text: str = ""
    machines: list[Machine] = field(default_factory=list)
    scenarios: list[Scenario] = field(default_factory=list)
    systems: list[System] = field(default_factory=list)
    extensions: list[Machine] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    binds: list[Synonym] = field(default_factory=list)
    aliases: list[Synonym] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    included: set[str] = field(default_factory=set)
    broken: list[str] = field(default_factory=list)
    """The machines and scenarios that were left out because they could not be read."""


class Model(NamedTuple):
    """Everything that was read and resolved, by name.

    Names are unique: where two files use the same one, the later gets a suffix such as ` (2)`.
    What could not be resolved is left out, and `findings` says why.
    """

    machines: Mapping[str, Machine]
    scenarios: Mapping[str, Scenario]
    systems: Mapping[str, System]
    findings: tuple[Finding, ...]
    sources: Mapping[str, str]
    """The text of each file that holds part of the model or has a finding."""
    included: frozenset[str] = frozenset()
    """The files that those include."""
