"""Plant faults in the examples: `python -m tests.trust.mutants [FILE.inv ...]`.

A mutant that gets no new finding must be consistent, which the enumeration confirms where it can
list the model's values. Those that it faults or cannot list are printed.
"""

import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import invcheck
from logic import DivisionByZero
from tests.brute_force.compare import differences
from tests.brute_force.random_models import on_file, resolved
from tests.brute_force.values import TooLarge
from tests.brute_force.verdicts import decide
from tests.trust.examples import CASES, SPECS

MESSAGE = re.compile(r"(.*-+>+[^:]*: *)(\w+)(.*)")
GUARD = re.compile(r'\[(?!\*\]|else\]|")((?<= \[)[^][]+)\]')
PREDICATE = re.compile(r"(?<=\bwhere )[^{]*[^{ ]")


def mutants(text):
    """Each fault's description and text. Lines keep their numbers."""
    lines = [line.partition("//")[0].rstrip() for line in text.splitlines()]
    for fault, changes in _faults(lines):
        changed = [changes.get(at, line) for at, line in enumerate(lines)]
        if changed != lines:
            yield f"line {min(changes) + 1}: {fault}", "\n".join(changed)


def _faults(lines):
    messages, in_scenario = {}, False
    for at, line in enumerate(lines):
        if line[:1].isalpha():
            in_scenario = "scenario " in line
        if in_scenario and (message := MESSAGE.fullmatch(line)):
            messages[at] = message
        yield "flip the guard", {at: GUARD.sub(r"[not (\1)]", line)}
        yield "weaken the predicate", {at: PREDICATE.sub("true", line)}
    for first, second in pairwise(messages):
        if second == first + 1:
            yield "swap with the next", {first: lines[second], second: lines[first]}
    names = [message[2] for message in messages.values()]
    for number, (at, message) in enumerate(messages.items()):
        if (lines[at - 1].strip(), lines[at + 1].strip()) != ("neg {", "}"):
            yield "drop the message", {at: ""}
        others = (name for name in names[number:] + names if name != message[2])
        for name in next(others, message[2]), message[2] + message[2][-1]:
            yield f"rename it {name}", {at: message[1] + name + message[3]}


def _reported(report):
    return {(found.rule, found.span.line) for found in report.findings if found.severity != "note"}


def _doubts(text, report):
    """What only one of invcheck and the enumeration says, or None if that cannot be had."""
    model = resolved(text)
    if model.systems or not model.machines or report.status == 2:
        return None
    try:
        answers = decide(model)
    except TooLarge, DivisionByZero, IndexError:
        return None  # It knows no zero divisor, nor a history that spans regions.
    return set(differences(answers, report))


def fates(path):
    """For each mutant: its fault, and `reported`, `consistent`, `unlisted` or `missed`."""
    text = path.read_text(encoding="utf-8")
    report = on_file(invcheck.check, text)
    if report.status == 2:
        return
    before, listable = _reported(report), _doubts(text, report) == set()
    for fault, mutant in mutants(text):
        report = on_file(invcheck.check, mutant)
        if _reported(report) - before:
            yield fault, "reported"
        elif (doubts := _doubts(mutant, report) if listable else None) is None:
            yield fault, "unlisted"
        else:
            yield (f"{fault}: {sorted(doubts)}", "missed") if doubts else (fault, "consistent")


def main(paths):
    counts = Counter()
    for path in paths:
        for fault, fate in fates(path):
            counts[fate] += 1
            if fate in ("missed", "unlisted"):
                print(f"{fate}: {path}, {fault}", flush=True)
    print(", ".join(f"{count} {fate}" for fate, count in sorted(counts.items())))
    return 1 if counts["missed"] else 0


if __name__ == "__main__":
    examples = [path for path in (*SPECS, *CASES) if path.suffix == ".inv"]
    sys.exit(main([*map(Path, sys.argv[1:])] or examples))
