"""Decide each line of a file: a premise, a tab and a goal."""

import sys
from pathlib import Path

import logic

lines = Path(sys.argv[1]).read_text().splitlines()
print("\n".join(logic.implies(*line.split("\t")).status for line in lines))
