"""The jobs with no peer, each held to a limit of time and memory."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from inspect import getdoc, getmembers, isfunction
from pathlib import Path
from random import Random

from benchmarks.job import Job, Run, matches, proving

_HERE = Path(__file__).parent

# Seconds and megabytes for the jobs of cases/, where they have a limit.
_CASE_LIMITS = {
    "binding-flat": (5, None),
    "binding-guessed": (5, None),
    "monitor": (10, None),
    "monitor-with-machine": (10, None),
    "repository": (5, None),
    "systems-million": (None, 500),
    "xmi": (5, 500),
}
# The exit status, where it is not 0: errors are planted, or the search is cut short on purpose.
_CASE_STATUS = {"formats": 1, "systems-deadlock": 1, "systems-million": 3}


def _room(folder: Path, _: Random) -> list[Run]:
    shutil.copy(_HERE.parent / "specs" / "room.inv", folder)
    verdicts = matches(r"(proved by zone|violated), line")
    return [Run("invcheck check room.inv", verdicts, ["proved by zone", "violated"], status=1)]


def _alts(folder: Path, gains: list[int]) -> list[Run]:
    """Each `alt` adds its gain or takes 1 away."""
    model = ["machine Counter {\n  var n: int = 0\n  state On\n  [*] -> On"]
    model += [f"  On -> On : add{at} / n += {gain}" for at, gain in enumerate(gains)]
    model.append("  On -> On : drop / n -= 1\n}")
    model.append("scenario Choices {\n  lifeline user\n  lifeline c: Counter")
    for at in range(len(gains)):
        model.append(f"  alt {{\n    user -> c : add{at}\n  }} else {{\n    user -> c : drop\n  }}")
    model.append(f"  invariant c: {-len(gains)} <= n <= {sum(gains)}\n}}")
    return [proving(folder, model)]


def _small_alts(folder: Path, dice: Random) -> list[Run]:
    return _alts(folder, [dice.randint(1, 3) for _ in range(40)])


def _power_alts(folder: Path, dice: Random) -> list[Run]:
    return _alts(folder, [2**power for power in dice.sample(range(40), 40)])


def _switch(gain: int) -> str:
    return (
        "machine Switch {\n  var n: int = 0\n  state Off, On\n  [*] -> Off\n"
        f"  Off -> On : up / n += {gain}\n  On -> Off : down\n}}"
    )


def _switches(folder: Path, gain: int, count: int, body: list[str], ups: int) -> list[Run]:
    """A scenario on some switches, of which the first and last must each have gone up so often."""
    model = [_switch(gain), "scenario Use {\n  lifeline user"]
    model += [f"  lifeline s{at}: Switch" for at in range(count)]
    invariant = f"  invariant s0.n + s{count - 1}.n == {2 * ups * gain}\n}}"
    return [proving(folder, [*model, *body, invariant])]


def _lifelines(folder: Path, dice: Random) -> list[Run]:
    body = [
        f"  user -> s{at} : {event}"
        for event in ("up", "down") * 10
        for at in dice.sample(range(50), 50)
    ]
    return _switches(folder, dice.randint(1, 9), 50, body, ups=10)


def _par(folder: Path, dice: Random) -> list[Run]:
    operands = (
        "".join(f"    user -> s{at} : {event}\n" for event in ("up", "down") * 2)
        for at in range(12)
    )
    body = "  par {\n" + "  } and {\n".join(operands) + "  }"
    return _switches(folder, dice.randint(1, 9), 12, [body], ups=2)


def _loop(folder: Path, dice: Random) -> list[Run]:
    body = "  loop (1000000) {\n    user -> s0 : up\n    user -> s0 : down\n  }"
    return _switches(folder, dice.randint(1, 9), 1, [body], ups=1_000_000)


def _regions(folder: Path, dice: Random) -> list[Run]:
    gains = [dice.randint(1, 9) for _ in range(20)]
    model = ["machine Panel {\n  var n: int = 0\n  [*] -> Live\n  state Live {"]
    for at, gain in enumerate(gains):
        model.append(f"    region R{at} {{\n      state Off{at}, On{at}\n      [*] -> Off{at}")
        model.append(f"      Off{at} -> On{at} : flip / n += {gain}")
        model.append(f"      On{at} -> Off{at} : flip\n    }}")
    model.append("  }\n}\nscenario Use {\n  lifeline user\n  lifeline panel: Panel")
    model += ["  user -> panel : flip"] * 3
    return [proving(folder, [*model, f"  invariant panel: n == {2 * sum(gains)}\n}}"])]


def _case(build: Callable[[Path], list[str]], status: int, folder: Path, _: Random) -> list[Run]:
    """A case states no answer beyond its exit status."""
    inputs = folder / "input"
    inputs.mkdir()
    return [Run(shlex.join(["invcheck", *build(inputs)]), bool, True, status)]


def _cases() -> Iterator[Job]:
    for path in sorted(_HERE.glob("cases/*.py")):
        module = import_module(f"benchmarks.cases.{path.stem}")
        for function, build in getmembers(module, isfunction):
            if function.startswith("build"):
                name = path.stem + function.removeprefix("build").replace("_", "-")
                texts = (getdoc(each) or "" for each in (module, build))
                description = " ".join(text.partition("\n")[0] for text in texts).strip()
                limits = _CASE_LIMITS.get(name, (None, None))
                run = partial(_case, build, _CASE_STATUS.get(name, 0))
                yield Job(name, description, run, None, *limits)


JOBS = [
    Job("room", "specs/room.inv: a proof and a violation.", _room, seconds=0.2, megabytes=100),
    *(
        Job(name, f"{what}; an invariant is proved by run.", build, seconds=2, megabytes=300)
        for name, what, build in (
            ("alts-small", "40 `alt`s that each add 1 to 3 to a counter, or drop 1", _small_alts),
            ("alts-powers", "40 `alt`s that each add its own power of two, or drop 1", _power_alts),
            ("lifelines", "50 independent lifelines of 20 messages", _lifelines),
            ("par", "A `par` of 12 operands on separate lifelines", _par),
            ("regions", "20 orthogonal regions that add to a counter on one event", _regions),
            ("loop", "A loop of a million turns that adds to a counter", _loop),
        )
    ),
    *_cases(),
]
