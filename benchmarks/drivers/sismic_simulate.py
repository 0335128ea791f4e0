"""Run a statechart on a file of events, and print its last state and its counter."""

import sys
from pathlib import Path

from sismic.interpreter import Interpreter
from sismic.io import import_from_yaml

interpreter = Interpreter(import_from_yaml(filepath=sys.argv[1]))
interpreter.execute_once()
for event in Path(sys.argv[2]).read_text().strip().split(","):
    interpreter.queue(event).execute_once()
print(interpreter.configuration[-1], interpreter.context["n"])
