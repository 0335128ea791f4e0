"""`reports/` holds what the examples in `specs/` give. `python -m tests.test_specs` renews it."""

from contextlib import chdir
from pathlib import Path

import pytest

import invcheck

ROOT = Path(__file__).parent.parent
SPECS = sorted(path.stem for path in (ROOT / "specs").glob("*.inv"))


def report_of(name):
    with chdir(ROOT):
        return str(invcheck.check(f"specs/{name}.inv"))


@pytest.mark.parametrize("name", SPECS)
def test_the_report_is_current(name):
    assert report_of(name) == (ROOT / "reports" / f"{name}.txt").read_text(encoding="utf-8")


if __name__ == "__main__":
    for each in SPECS:
        (ROOT / "reports" / f"{each}.txt").write_text(report_of(each), encoding="utf-8")
