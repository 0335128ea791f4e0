"""A report with 2,000 findings, each with its own formula, counter-model and run."""

from functools import partial
from pathlib import Path

SCENARIOS, FINDINGS_EACH = 100, 20

_MACHINE = """\
machine Room {
  var x: real
  var y: real
  state Mild where x > 10 and (x <= 30 or y <= 60)
  state Harsh where x <= 10 or (x > 30 and y > 60)
  [*] -> Mild
  Mild -> Harsh : turn
  Harsh -> Mild : turn
}
"""


def _scenario(number: int) -> str:
    limits = range(100 + number * FINDINGS_EACH, 100 + (number + 1) * FINDINGS_EACH)
    body = "".join(f"  sky -> room : turn\n  invariant room: x > {limit}\n" for limit in limits)
    return f"scenario Day{number} {{\n  lifeline sky\n  lifeline room: Room\n{body}}}\n"


def _build(folder: Path, report: str) -> list[str]:
    model = folder / "days.inv"
    model.write_text(_MACHINE + "".join(map(_scenario, range(SCENARIOS))), encoding="utf-8")
    return ["check", str(model), "--format", report]


build_text = partial(_build, report="text")
build_json = partial(_build, report="json")
build_sarif = partial(_build, report="sarif")
build_junit = partial(_build, report="junit")
build_github = partial(_build, report="github")
build_html = partial(_build, report="html")
