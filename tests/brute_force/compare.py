"""Compare `invcheck.check` with the enumeration: `python -m tests.brute_force.compare FIRST LAST`.

Each disagreement is printed with a model that was shrunk for as long as it still showed.
"""

import re
import sys
from collections import Counter

import invcheck
from tests.brute_force.random_models import on_file, random_model, resolved
from tests.brute_force.values import TooLarge
from tests.brute_force.verdicts import decide

DETAILS = (r" where [^{]*[^{ ]", r" / .*", r"; [^;]*$", r"(?<=/ )[^;]*; ", r" \[[^*][^]]*\]")


def differences(answers, report):
    """Triples of the side that alone says it, a rule or verdict, and a line."""
    reported = {
        (found.rule, found.span.line)
        for found in report.findings
        if found.severity != "note" and found.rule != "misspelt-message"
    }
    allowed = {(rule, line) for rule, lines in answers.findings for line in lines}
    missing = {
        (rule, min(lines))
        for rule, lines in answers.findings
        if not any((rule, line) in reported for line in lines)
    }
    verdicts = {
        (f"proved-by-{each.by}" if each.by else each.verdict, each.span.line)
        for each in report.invariants
    }
    ours = missing | (answers.verdicts - verdicts)
    theirs = (reported - allowed - answers.tolerated) | (verdicts - answers.verdicts)
    found = [("enumeration", *each) for each in ours] + [("invcheck", *each) for each in theirs]
    return sorted(found, key=lambda each: (each[2], each))


def disagreements(text):
    return _against(decide(resolved(text)), text)


def _against(answers, text):
    try:
        report = on_file(invcheck.check, text)
    except Exception as error:
        return [("invcheck", f"a crash with {error!r}", 1)]
    return differences(answers, report)


def _smaller(lines, at):
    """The model without the line or block that starts there, or with less in that line."""
    line, before, after = lines[at], lines[:at], lines[at + 1 :]
    if line.endswith("{") and not line.lstrip().startswith("}"):
        end = after.index(line[: len(line) - len(line.lstrip())] + "}")
        yield before + after[end + 1 :]
        yield before + [each[2:] for each in after[:end]] + after[end + 1 :]
    elif not line.lstrip().startswith("}"):
        yield before + after
    for detail in DETAILS:
        if (less := re.sub(detail, "", line, count=1)) != line:
            yield [*before, less.removesuffix(" :"), *after]


def shrunk(text, found):
    """A smaller model with the first of these disagreements, and no new kind of finding."""
    kind = found[0][:2]
    rules = {rule for rule, _ in decide(resolved(text)).findings}
    rules |= {"unreachable-state", "nothing-checked"}

    def still_shows(lines):
        model = resolved(smaller := "\n".join(lines))
        try:
            answers = None if model.findings else decide(model)
        except TooLarge:
            return False
        if not answers or any(rule not in rules for rule, _ in answers.findings):
            return False
        return any(each[:2] == kind for each in _against(answers, smaller))

    lines, before = text.splitlines(), None
    while lines != before:
        before, at = lines, len(lines) - 1
        while at >= 0:
            lines = next(filter(still_shows, _smaller(lines, at)), lines)
            at = min(at, len(lines)) - 1
    return "\n".join([*lines, ""])


def annotated(text, found):
    lines = text.splitlines()
    for side, what, line in found:
        lines[line - 1] += f"  // only {side}: {what}"
    return "\n".join(lines)


def main(first, last):
    counts = Counter({"agree": 0, "disagree": 0, "too large to enumerate": 0})
    for seed in range(first, last + 1):
        try:
            found = disagreements(text := random_model(seed))
        except TooLarge:
            counts["too large to enumerate"] += 1
            continue
        counts["disagree" if found else "agree"] += 1
        if found:
            text = shrunk(text, found)
            print(f"// seed {seed}\n{annotated(text, disagreements(text))}\n", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return 1 if counts["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
