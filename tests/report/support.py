"""Models and a way to run the command, for the tests of reports and options."""

import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from invcheck.cli.main import run

ROOT = Path(__file__).parents[2]

ROOM = """\
machine Room {
  var x: real
  var y: real
  state Mild where x > 10 and (x <= 30 or y <= 60)
  state Harsh where x <= 10 or (x > 30 and y > 60)
  state Spare
  [*] -> Mild
  Mild -> Harsh : turn
  Harsh -> Mild : cool
}
scenario Summer {
  lifeline sky
  lifeline room: Room
  invariant room: x > 5
  sky -> room : turn
  invariant room: x > 30
  sky -> room : look
}
"""
"""An error on line 16, a warning on line 6, a note on line 17 and a proof on line 14."""

NASTY = ["</script><b>", "[red]", "]]>", "%0A::error", "[a](b) {0}", "&amp; é 漢"]


def nasty_model(name):
    """The name is a machine's, a state's, a scenario's, a lifeline's and a message's."""
    return f"""\
machine "{name}" {{
  var x: int
  state Idle, "{name} state"
  [*] -> Idle
  Idle -> "{name} state" : "{name}"
}}
scenario "{name} story" {{
  lifeline user
  lifeline "{name} line": "{name}"
  user -> "{name} line" : "{name}"
  invariant "{name} line": x > 0
  opt ["{name}"] {{
    user -> "{name} line" : "{name}"
  }}
}}
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rules(self):
        return [found["rule"] for found in self.json["findings"]]


def invcheck(folder, *arguments, files=None):
    """Write the files, and run the command in the folder."""
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    with chdir(folder), redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = run(arguments)
    return Outcome(status, out.getvalue(), err.getvalue())


def report(folder, form, *options, model=ROOM, file="room.inv"):
    arguments = "check", file, "--isolated", "--format", form, *options
    return invcheck(folder, *arguments, files={file: model})
