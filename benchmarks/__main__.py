"""Generate each benchmark from a seed, check its answers, time it and print a Markdown table."""

import argparse
import compileall
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import invcheck
import logic
from benchmarks import limits, races
from benchmarks.job import Job
from benchmarks.measure import Cost, Failure, Stopwatch
from benchmarks.scaling import GROWTH, MOST_GROWTH, SERIES, STARTUP_SIZE, Series

Row = tuple[list[str], bool | None]
"""The cells, and whether the target is met, if there is one."""

_COST = ("wall", "CPU", "memory")
# A difference below these is noise, so they stand in for it when growth is worked out.
_LEAST_SECONDS, _LEAST_MEGABYTES = 0.02, 1


class Bench(NamedTuple):
    root: Path
    seed: int
    only_us: bool
    stopwatch: Stopwatch

    def race(self, job: Job) -> Row:
        (_, ours), *others = self._costs(job)
        target = f"{job.speedup:g}x" if job.speedup else ""
        if not others:
            return [*_cells(ours), *[""] * 5, target], None
        ((name, theirs),) = others
        ratio = theirs.wall / ours.wall
        cells = [*_cells(ours), name, *_cells(theirs), f"{ratio:.1f}x", target]
        return cells, ratio >= job.speedup if job.speedup else None

    def limit(self, job: Job) -> Row:
        ((_, cost),) = self._costs(job)
        bounds = ((cost.wall, job.seconds, "s"), (cost.megabytes, job.megabytes, "MB"))
        met = {f"{most:g} {unit}": used < most for used, most, unit in bounds if most}
        return [*_cells(cost), ", ".join(met)], all(met.values()) if met else None

    def scale(self, series: Series) -> Row:
        costs = []
        for size in (STARTUP_SIZE, series.size, GROWTH * series.size):
            folder = self._folder(f"scaling-{series.name}-{size}")
            run = series.build(folder, Random(self.seed), size)
            costs += self.stopwatch.best([run], folder).values()
        start, small, large = costs
        time = _growth(start.cpu, small.cpu, large.cpu, _LEAST_SECONDS)
        memory = _growth(start.megabytes, small.megabytes, large.megabytes, _LEAST_MEGABYTES)
        cells = [f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB" for cost in costs]
        cells += [f"{time:.1f}x", f"{memory:.1f}x", f"{MOST_GROWTH}x"]
        return [f"{series.size:,} {series.unit}", *cells], max(time, memory) <= MOST_GROWTH

    def _costs(self, job: Job) -> list[tuple[str, Cost]]:
        folder = self._folder(job.name)
        runs = job.build(folder, Random(self.seed))
        for run in runs:
            self.stopwatch.script(run, folder)
        return list(self.stopwatch.best(runs[:1] if self.only_us else runs, folder).items())

    def _folder(self, name: str) -> Path:
        folder = self.root / name
        if (folder / "invcheck.sh").exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        return folder


def _growth(start: float, small: float, large: float, least: float) -> float:
    return max(large - start, least) / max(small - start, least)


def _cells(cost: Cost) -> list[str]:
    return [f"{cost.wall:.2f} s", f"{cost.cpu:.2f} s", f"{cost.megabytes:.0f} MB"]


def _table(jobs: Sequence[Any], columns: Sequence[str], measure: Callable[[Any], Row]) -> bool:
    """Print each row as it is measured. True if every answer is right and every target met."""
    if not jobs:
        return True
    print(f"| job | {' | '.join(columns)} | result |\n|{'---|' * (len(columns) + 2)}")
    passed = True
    for job in jobs:
        try:
            cells, met = measure(job)
            result = {True: "met", False: "**missed**", None: ""}[met]
        except Failure as failure:
            cells, met, result = [""] * len(columns), False, f"**failed**: {failure}"
        print(f"| {job.name} | {' | '.join(cells)} | {result} |", flush=True)
        passed &= met is not False
    print()
    return passed


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="the jobs to run (default all)")
    add("--seed", type=int, default=1, metavar="N", help="picks the models (default 1)")
    add("--runs", type=int, default=3, metavar="N", help="take the best of so many (default 3)")
    add("--only-us", action="store_true", help="run no peer")
    add("--scaling", action="store_true", help="time each command at two sizes instead")
    add("--keep", type=Path, metavar="DIR", help="leave inputs, scripts and outputs in DIR/JOB")
    add("--timeout", type=float, default=300, metavar="SECONDS", help="for one run (default 300)")
    add(
        "--peers",
        type=Path,
        default=Path(sys.executable),
        metavar="PYTHON",
        help="the Python that has benchmarks/requirements.txt installed (default this one)",
    )
    args = parser.parse_args()
    names = [job.name for job in (SERIES if args.scaling else races.JOBS + limits.JOBS)]
    if unknown := set(args.jobs) - set(names):
        parser.error(f"no job {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not shutil.which("time"):
        parser.error("GNU time is not installed")
    args.jobs = args.jobs or names
    return args


def main() -> int:
    args = _arguments()
    # pip compiles what it installs, the peers included, but not an editable checkout.
    for package in (invcheck, logic):
        compileall.compile_dir(package.__path__[0], quiet=1)
    series, raced, limited = (
        [job for job in jobs if job.name in args.jobs] for jobs in (SERIES, races.JOBS, limits.JOBS)
    )
    print(f"Seed {args.seed}, best of {args.runs}.\n")
    with TemporaryDirectory() as scratch:
        stopwatch = Stopwatch(args.runs, args.timeout, args.peers)
        bench = Bench((args.keep or Path(scratch)).absolute(), args.seed, args.only_us, stopwatch)
        if args.scaling:
            sizes = ("input", "start-up", "small", f"{GROWTH} times as large")
            growth = ("CPU above start-up", "memory above start-up", "at most")
            return int(not _table(series, (*sizes, *growth), bench.scale))
        passed = _table(raced, (*_COST, "peer", *_COST, "ratio", "at least"), bench.race)
        passed &= _table(limited, (*_COST, "under"), bench.limit)
    for job in raced + limited:
        print(f"- **{job.name}**: {job.description}")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
