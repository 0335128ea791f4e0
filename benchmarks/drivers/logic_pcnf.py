"""Print the prenex CNF of the formula in a file."""

import sys
from pathlib import Path

import logic

print(logic.to_pcnf(Path(sys.argv[1]).read_text().strip()))
