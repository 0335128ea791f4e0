"""Dining philosophers in a ring."""

from pathlib import Path

MACHINES = """\
machine Fork {
  state Free
  state Held {
    defer take
  }
  [*] -> Free
  Free -> Held : take / send sender.granted
  Held -> Free : put
}

machine Philosopher {
  const first: Fork
  const second: Fork
  state Thinking, WantsFirst, WantsSecond, Eating
  [*] -> Thinking
  Thinking -> WantsFirst : hungry / send first.take
  WantsFirst -> WantsSecond : granted / send second.take
  WantsSecond -> Eating : granted
  Eating -> Thinking : full / send first.put; send second.put
}
"""


def build_ordered(folder: Path) -> list[str]:
    """Six, of whom one takes the forks in the other order, so that nothing goes wrong."""
    return ["check", _written(folder, ring(6, ordered=True))]


def build_deadlock(folder: Path) -> list[str]:
    """Six who all take the left fork first."""
    return ["check", _written(folder, ring(6, ordered=False))]


def build_million(folder: Path) -> list[str]:
    """A million states of the full search, for its memory."""
    return ["explore", _written(folder, ring(8, ordered=True)), "--max-states", "1000000"]


def ring(count: int, *, ordered: bool) -> str:
    lines = []
    for seat in range(count):
        forks = [seat, (seat + 1) % count]
        first, second = sorted(forks) if ordered else forks
        lines.append(f"  object p{seat}: Philosopher(first = f{first}, second = f{second})")
        lines.append(f"  object f{seat}: Fork")
    return "\n".join([MACHINES, "system Table {", *lines, "}\n"])


def _written(folder: Path, text: str) -> str:
    path = folder / "philosophers.inv"
    path.write_text(text)
    return str(path)
