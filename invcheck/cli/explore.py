"""`invcheck explore`."""

import argparse
from pathlib import Path

from invcheck.checks.systems import explore_system
from invcheck.cli.progress import progress_bar
from invcheck.cli.shared import (
    UsageError,
    add_bind,
    add_effort,
    add_output,
    pick,
    positive,
    sound_model,
    write,
)
from invcheck.report import exploration
from invcheck.report.page import Page
from invcheck.search.systems.survey import MOST_STATES
from invcheck.semantics.wiring import systems_in
from logic.limits import DEFAULT_EFFORT
from logic.solver import Solver

_GRAVEST_FIRST = (1, 3, 0)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files and folders")
    add("--system", metavar="NAME", help="only this system, or the lifelines of this scenario")
    add(
        "--queue",
        type=positive,
        metavar="N",
        help="each queue's capacity, whatever the system says",
    )
    add(
        "--max-states",
        type=positive,
        default=MOST_STATES,
        metavar="N",
        help="stop at about this many states; a million take some 250 MB (default %(default)s)",
    )
    add("--format", choices=("text", "json"), default="text")
    add_output(parser)
    add_bind(parser)
    add_effort(parser)


def run(args: argparse.Namespace) -> int:
    model = sound_model(args.paths, dict(args.bind))
    offered = systems_in(model, every=bool(args.system))
    systems = [pick(offered, args.system, "system")] if args.system else list(offered.values())
    if not systems:
        raise UsageError("found no system, and no scenario whose lifelines have machines")
    explorations = []
    for system in systems:
        sized = system._replace(queue=args.queue or system.queue)
        with progress_bar("states") as show:
            solver, most = Solver(args.effort or DEFAULT_EFFORT), args.max_states
            explorations.append(explore_system(sized, model, solver, most, show))
    if args.format == "json":
        write(exploration.as_json(explorations), args.output, model)
    elif args.output:
        write(exploration.layout(explorations, Page()).plain(), args.output, model)
    else:
        exploration.layout(explorations, Page.for_terminal()).print()
    return min((each.results.status for each in explorations), key=_GRAVEST_FIRST.index)
