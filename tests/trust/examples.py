"""The worked examples and the marked cases."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SPECS = sorted(ROOT.glob("specs/**/*.inv"))
CASES = sorted(ROOT.glob("tests/cases/*/*"))


def name_of(path):
    return f"{path.parent.name}/{path.stem}"
