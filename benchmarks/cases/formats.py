"""A report with 2,000 findings, each with its own formula, counter-model and run.

`python -m benchmarks.cases.formats` times the rendering alone.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from invcheck.api import check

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


def build(folder: Path) -> list[str]:
    model = folder / "days.inv"
    model.write_text(_MACHINE + "".join(map(_scenario, range(SCENARIOS))), encoding="utf-8")
    return ["check", str(model), "--format", "html"]


def rendering_times() -> Iterator[tuple[str, float]]:
    """The CPU seconds that each format takes, apart from the check, which they share."""
    with TemporaryDirectory() as folder:
        results = check(build(Path(folder))[1], bands=True)
    assert len(results.findings) == SCENARIOS * FINDINGS_EACH
    for name in ("text", "json", "sarif", "junit", "github", "html"):
        start = process_time()
        import_module(f"invcheck.report.{name}").render(results)
        yield name, process_time() - start


if __name__ == "__main__":
    for name, seconds in rendering_times():
        print(f"{name:8}{seconds:.2f} s")
