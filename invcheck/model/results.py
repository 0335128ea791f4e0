"""How a check is asked for, and everything that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from invcheck.model.document import Model
from invcheck.model.findings import Band, Finding, Step, Verdict
from invcheck.model.source import Span
from logic.limits import DEFAULT_EFFORT


class Options(NamedTuple):
    """What changes the work of a check. `bands` asks for the zone after every message."""

    zones_only: bool = False
    start: Literal["initial", "any"] = "initial"
    effort: int = DEFAULT_EFFORT
    bands: bool = False


class Exercised(NamedTuple):
    """What one scenario's runs touched.

    `fired` holds, for a machine's name, the places in its `transitions` of those that some run
    takes. `checked` holds the messages that a machine at either end really had to match. `silent`
    lists the optional steps without which a message would not have matched, each at that message.
    """

    scenario: str
    fired: Mapping[str, frozenset[int]]
    checked: frozenset[Span]
    silent: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Results:
    """`findings` are in file order. With `strict`, warnings fail too.

    `logged` counts the rows of the log, if it is a log that was checked.
    """

    model: Model
    findings: tuple[Finding, ...] = ()
    invariants: tuple[Verdict, ...] = ()
    bands: tuple[Band, ...] = ()
    exercised: tuple[Exercised, ...] = ()
    strict: bool = False
    logged: int | None = None

    @property
    def status(self) -> int:
        """The exit status: 0 fine, 1 errors, 2 bad input, 3 something was left unchecked."""
        failing = ("error", "warning") if self.strict else ("error",)
        if any(found.rule == "input" and found.severity == "error" for found in self.findings):
            return 2
        if any(found.severity in failing for found in self.findings):
            return 1
        scenarios = self.model.scenarios.values() if self.logged is None else ()
        unbound = scenarios and not any(line.machine for s in scenarios for line in s.lifelines)
        undecided = any(f.rule == "undecided" and f.severity != "note" for f in self.findings)
        return 3 if unbound or undecided else 0

    @property
    def ok(self) -> bool:
        return self.status == 0
