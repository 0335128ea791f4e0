"""Small implications over the reals, each built to be valid or not, as text and as SMT-LIB."""

from pathlib import Path
from random import Random

from benchmarks.job import Run, write

# Each is valid exactly if c <= a + b.
_SHAPES = (
    (
        "x > {a} and y > {b}\tx + y > {c}",
        "(=> (and (> x {a}) (> y {b})) (> (+ x y) {c}))",
    ),
    (
        "(x > {a} + {b} and y > {b}) or x <= {a}\tx > {c} or x <= {a}",
        "(=> (or (and (> x (+ {a} {b})) (> y {b})) (<= x {a})) (or (> x {c}) (<= x {a})))",
    ),
    (
        "x - y >= {a} and y - z >= {b} and z >= 0\tnot (x < {c})",
        "(=> (and (>= (- x y) {a}) (>= (- y z) {b}) (>= z 0)) (not (< x {c})))",
    ),
    (
        "(p implies x >= {a}) and (p or x > 2 * {a}) and y == x + {b}\ty >= {c}",
        "(=> (and (=> p (>= x {a})) (or p (> x (* 2 {a}))) (= y (+ x {b}))) (>= y {c}))",
    ),
)


def implications(folder: Path, dice: Random, count: int) -> list[Run]:
    ours, theirs, verdicts = [], [], []
    for a in dice.sample(range(10, 10 * count + 10), count):
        b = dice.randint(10, 999)
        c = a + b + dice.randint(-4, 5)
        text, smtlib = dice.choice(_SHAPES)
        ours.append(text.format(a=a, b=b, c=c))
        theirs.append(smtlib.format(a=a, b=b, c=c))
        verdicts.append("valid" if c <= a + b else "invalid")
    write(folder / "implications.tsv", ours)
    write(folder / "implications.smt", theirs)
    return [
        Run('python "$DRIVERS/logic_implies.py" implications.tsv', str.split, verdicts),
        Run('python "$DRIVERS/z3_implies.py" implications.smt', str.split, verdicts, name="z3py"),
    ]
