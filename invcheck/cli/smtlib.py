"""`--smtlib DIR`: every S → I as a script, for a second opinion from another solver."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from invcheck.cli.shared import UsageError, write
from invcheck.model.results import Results
from invcheck.report.characters import printable
from logic.solver.smtlib import implication_script

_ANSWERS = {"valid": "unsat", "invalid": "sat", "unknown": "unknown"}
_LONGEST_NAME = 60


def write_scripts(results: Results, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, script in _scripts(results):
        write(script, folder / name, results.model)


def _scripts(results: Results) -> Iterator[tuple[str, str]]:
    taken: Counter[str] = Counter()
    for verdict in results.invariants:
        scenario = re.sub(r"[\W_]+", "_", verdict.scenario).strip("_")[:_LONGEST_NAME]
        stem = f"{scenario or 'scenario'}-{verdict.span.line}"
        for zone in verdict.zones:
            taken[stem.casefold()] += 1
            remarks = (
                f"{verdict.span}: invariant {verdict.formula}",
                f"in scenario {verdict.scenario}, zone {', '.join(zone.states)}",
                f"invcheck found S -> I {zone.implication}: expect {_ANSWERS[zone.implication]}",
            )
            heading = "".join(f"; {printable(' '.join(each.split()))}\n" for each in remarks)
            script = heading + implication_script(zone.predicate, zone.goal)
            yield f"{stem}-{taken[stem.casefold()]}.smt2", script
