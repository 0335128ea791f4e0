"""A mutation fuzzer for the readers: any input gives a model or an input error, and soon.

    python tests/fuzz.py plantuml --seconds 600 specs more/diagrams

Each distinct traceback or hang is shrunk and written to the `--keep` folder, and the exit status
is 1 if there was one. The same samples and `--seed` give the same inputs in the same order.
"""

import argparse
import io
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import invcheck
import logic
from invcheck.model.source import InputError
from invcheck.notations.log import lines_of, read_rows
from logic.syntax import parse_sort

SUFFIXES = {
    "formula": (".inv",),
    "inv": (".inv",),
    "plantuml": (".puml",),
    "mermaid": (".mmd",),
    "markdown": (".md", ".puml", ".mmd"),
    "xmi": (".uml", ".xmi", ".xml"),
    "scxml": (".scxml",),
    "sd": (".sd",),
    "log": (".jsonl",),
}
FENCES = {".puml": "plantuml", ".mmd": "mermaid"}
HANG_SECONDS = 5
SHRINKING_SECONDS = 5
LARGEST_SAMPLE = 60_000

TOKEN = re.compile(r"\w+|[ \t]+|[-<>=.:]+|.", re.DOTALL)
ODDITIES = [
    *"()[]{}<>\"'`\\/:;,.?*-=!%@#$&|^~\n\t é²٣İß∀≤\u2028\ufeff",
    *("", "0", "-1", "1.5", "1e999", "9" * 5_000, "1/0", "[*]", "...", "/*", "*/", "\\n", '""'),
    *("none", "self", "true", "else", "end", "null", "NaN", " div 0", " in 9..0", "map<int, bool>"),
]
FORMULAS = [
    "forall i in 0..n: slot[i] >= 0",
    "exists k in int: x == 2 * k",
    "forall a, b in real in 0..1: a * b <= max(a, b, 1/2)",
    "if n mod 2 == 0 then abs(n div 2) > 1 else name != 'x'",
    "∀ p ∈ bool: ¬p → (q ↔ p) ∨ 10 < x ≤ 30",
    "map<int in 0..3, map<string, real in -1..1>>",
]


class Hang(BaseException):
    """No `except Exception` in a reader can swallow this."""


def samples_in(paths, reader):
    files = sorted(file for path in paths for file in path.rglob("*") if file.is_file())
    texts = [
        (file.suffix, file.read_text(encoding="utf-8", errors="replace"))
        for file in files
        if file.suffix in SUFFIXES[reader] and file.stat().st_size <= LARGEST_SAMPLE
    ]
    if reader == "formula":
        written = r"(?:where |invariant \w+: |:= |\[)([^\n{\]/]{5,})"
        found = sorted({formula for _, text in texts for formula in re.findall(written, text)})
        return found + FORMULAS * (1 + len(found) // len(FORMULAS))
    if reader == "markdown":
        return [f"# Room\n```{FENCES[s]}\n{t}\n```\n" if s in FENCES else t for s, t in texts]
    return [text for _, text in texts]


def mutated(text, other, chance):
    """One change to the lines, the tokens or the quoted values, which may borrow from `other`."""
    split = chance.choice([re.compile(r".*\n|.+"), TOKEN, TOKEN, re.compile(r'[^"]+|"')]).findall
    parts, spare = split(text) or [""], split(other) or [""]
    at, elsewhere = chance.randrange(len(parts)), chance.randrange(len(parts))
    alike = [part for part in parts + spare if part[:1].isalpha() == parts[at][:1].isalpha()]
    match chance.choices(range(8), (4, 3, 3, 8, 4, 2, 1, 0.3))[0]:
        case 0:
            del parts[at : at + chance.choice((1, 1, 2, 5))]
        case 1:
            parts[at], parts[elsewhere] = parts[elsewhere], parts[at]
        case 2:
            start = chance.randrange(len(spare))
            parts[at:at] = spare[start : start + chance.choice((1, 2, 6))]
        case 3:
            parts[at] = chance.choice(alike)
        case 4:
            parts[at : at + chance.randrange(2)] = [chance.choice(ODDITIES)]
        case 5:
            parts.insert(at, parts[elsewhere])
        case 6:
            del parts[at:]
        case 7:
            run = "".join(parts[at : at + chance.choice((1, 2, 4))])
            parts.insert(at, run * min(3_000, LARGEST_SAMPLE // max(1, len(run))))
    return "".join(parts)


def read(reader, text, folder):
    if reader == "formula":
        with suppress(logic.FormulaError):
            parse_sort(text)
        with suppress(logic.FormulaError):
            str(logic.to_pcnf(text))
    elif reader == "log":
        with suppress(InputError):
            list(read_rows(lines_of(io.BytesIO(text.encode())), "log"))
    else:
        path = folder / f"model{SUFFIXES[reader][0]}"
        path.write_text(text, encoding="utf-8")
        invcheck.load(path, tolerant=True)


def fault(reader, text, folder):
    """What went wrong and where, or None."""
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        read(reader, text, folder)
    except (Exception, Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if re.search(r"/(invcheck|logic)/", frame.filename)]
        place = ours[-1] if ours else frames[-1]
        return f"{type(error).__name__}-{Path(place.filename).stem}-{place.name}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def shrunk(text, still_fails):
    deadline = time.process_time() + SHRINKING_SECONDS
    lines = text.splitlines(keepends=True)
    size = len(lines)
    while size := size // 2:
        for at in reversed(range(0, len(lines), size)):
            rest = lines[:at] + lines[at + size :]
            if time.process_time() < deadline and still_fails("".join(rest)):
                lines = rest
    return "".join(lines)


def fuzz(options, folder):
    reader, chance = options.reader, random.Random(options.seed)
    samples = samples_in(options.samples, reader)
    deadline, tried, found = time.monotonic() + options.seconds, 0, set()
    while time.monotonic() < deadline:
        text = chance.choice(samples)
        for _ in range(chance.choice((1, 1, 2, 3, 6))):
            text = mutated(text, chance.choice(samples), chance)
        tried += 1
        if (kind := fault(reader, text, folder)) and kind not in found:
            found.add(kind)
            small = shrunk(text, lambda less, kind=kind: fault(reader, less, folder) == kind)
            options.keep.mkdir(parents=True, exist_ok=True)
            kept = options.keep / f"{reader}-{kind}{SUFFIXES[reader][0]}"
            kept.write_text(small, encoding="utf-8")
            print(kept, flush=True)
    cost = f"{time.process_time():.0f} s of CPU"
    print(f"{reader}: {tried:,} inputs from {len(samples)} samples, {cost}, {len(found)} faults")
    return bool(found)


def give_up(*_):
    raise Hang


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reader", choices=SUFFIXES)
    parser.add_argument("samples", type=Path, nargs="+", help="folders of files to start from")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "invcheck-fuzz"))
    signal.signal(signal.SIGPROF, give_up)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(fuzz(parser.parse_intermixed_args(), Path(scratch)))
