"""`invcheck traces`."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path

from invcheck.cli.shared import UsageError, positive, sound_model
from invcheck.model.choosing import NoSuchScenario, chosen_scenario
from invcheck.model.log import Row
from invcheck.notations.log import write_row
from invcheck.search.traces import DEFAULT_TURNS, Traces
from invcheck.semantics.traces.data import show_call
from invcheck.semantics.traces.remainders import TooMuch

DEFAULT_LIMIT = 10_000
_UNFINISHED = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    add("--scenario", metavar="NAME", help="which scenario, if there are several")
    add("--count", action="store_true", help="print only the number of traces")
    add("--whole", action="store_true", help="take each message as one event, not as two")
    add(
        "--turns",
        type=positive,
        default=DEFAULT_TURNS,
        metavar="N",
        help=f"the most turns of a loop that has no upper bound (default {DEFAULT_TURNS})",
    )
    add(
        "--limit",
        type=positive,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"list at most this many traces (default {DEFAULT_LIMIT})",
    )
    add("--format", choices=("text", "json"), default="text", help="json: a list of rows a line")


def run(args: argparse.Namespace) -> int:
    try:
        scenario = chosen_scenario(sound_model(args.paths), args.scenario)
    except NoSuchScenario as error:
        raise UsageError(f"{error} (see --scenario)") from None
    traces = Traces(scenario, turns=args.turns, whole=args.whole)
    for span in dict.fromkeys(traces.interaction.cut):
        _note(f"the loop at {span} has no upper bound, and is cut at --turns {args.turns}")
    try:
        if args.count:
            # `int` refuses to print more than a few thousand digits.
            print(Decimal(traces.count()))
            return 0
        show = _as_json if args.format == "json" else _as_text(traces)
        for listed, trace in enumerate(traces):
            if listed == args.limit:
                _note(f"there are more than {listed:,} traces: see --limit and --count")
                return _UNFINISHED
            print(show(trace))
    except TooMuch as reason:
        _note(f"gave up, as {reason}")
        return _UNFINISHED
    return 0


def _as_json(trace: Sequence[Row]) -> str:
    return json.dumps([write_row(event) for event in trace], ensure_ascii=False)


def _as_text(traces: Traces) -> Callable[[Sequence[Row]], str]:
    """`a!m` is a send and `b?m` a receive. The other end is named where there could be several."""
    routes = {(a.sender, a.receiver, a.message.name) for a in traces.interaction.arrows}
    sent = Counter((sender, name) for sender, _, name in routes)
    received = Counter((receiver, name) for _, receiver, name in routes)

    @cache
    def show(event: Row) -> str:
        _, sender, receiver, name, half, args = event
        call = show_call(name, args, open_value="...")
        if half == "whole" and bool(sender) == bool(receiver):
            return f"{_word(sender)}→{_word(receiver)}:{call}" if sender else call
        if half == "send" or not receiver:
            towards = f"→{_word(receiver)}" if receiver and sent[sender, name] > 1 else ""
            return f"{_word(sender)}!{call}{towards}"
        origin = f"←{_word(sender)}" if sender and received[receiver, name] > 1 else ""
        return f"{_word(receiver)}?{call}{origin}"

    return lambda trace: " ".join(map(show, trace)) or "(empty)"


def _word(name: str) -> str:
    return show_call(name, None)


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)
