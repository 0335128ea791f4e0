"""The `invcheck` command.

Each command is a module of this package with `configure(parser)` and `run(args) -> exit status`.
Only the one that is asked for gets imported.
"""

import argparse
import gc
import io
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from invcheck.cli.shared import UsageError
from invcheck.model.source import InputError
from invcheck.version import __version__

COMMANDS = {
    "check": "check machines, scenarios and systems against each other",
    "init": "write the guessed bindings to bindings.inv, for you to confirm",
    "zones": "show each lifeline with the states that its machine is in",
    "pcnf": "put a formula into prenex conjunctive normal form",
    "prove": "prove a formula, or give a counter-model",
    "simulate": "step through a machine",
    "explore": "report on a system's state space",
    "traces": "list a scenario's traces of send and receive events",
    "monitor": "check a recorded log against a scenario",
    "export": "write a model in another notation",
    "explain": "say what a rule means and how to mend what it finds",
}
_STATUSES = (
    "exit status: 0 no error, 1 errors found, 2 wrong input or usage, "
    "3 no error but something undecided or unchecked"
)
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="invcheck",
        description="Prove that state machines and sequence diagrams agree, or show why not.",
        epilog=_STATUSES,
    )
    parser.add_argument("--version", action="version", version=f"invcheck {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    asked = [name for name in arguments[:1] if name in COMMANDS]
    for name in asked or COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary, epilog=_STATUSES)
        if asked:
            module = import_module(f"{__package__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    try:
        args = parser.parse_args(arguments or ["--help"])
        status: int = args.run(args)
    except SystemExit as stop:
        return int(stop.code or 0) if arguments else 2
    except (InputError, UsageError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return status


def main() -> NoReturn:
    """Work in a second thread, so that Ctrl-C is heard even while Z3 is busy."""
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # After Ctrl-C a helper process frees the workers' locks, and need not say so.
    sys.warnoptions.append("ignore:resource_tracker")
    statuses = [2]

    def work() -> None:
        try:
            statuses.append(run(sys.argv[1:]))
            sys.stdout.flush()
        except BrokenPipeError:
            statuses.append(_BROKEN_PIPE)

    threading.stack_size(256 * 2**20)
    worker = threading.Thread(target=work, daemon=True)
    try:
        worker.start()
        worker.join()
    except KeyboardInterrupt:
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
        os.write(2, f"{show_cursor}interrupted\n".encode())
        os._exit(_INTERRUPTED)
    # Tearing down a large search object by object would take longer than many checks.
    os._exit(statuses[-1])
