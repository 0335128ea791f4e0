"""Below the limits of docs/limits.md large input is checked, and past them it is refused."""

import subprocess
import sys

import pytest

from invcheck.api import InputError, load
from invcheck.model.limits import MOST_FILE_BYTES, MOST_NESTING

FLAG = "machine M {\nvar x: int = 0\nstate A\n[*] -> A\nA -> A : go / x := 1\n}\n"
CAST = "scenario S {\nlifeline u\nlifeline m: M\n"
OPERATORS = ("opt", "alt", "loop", "critical", "strict", "seq", "par")
THROUGH_THE_API = "import invcheck, sys; print(invcheck.check(sys.argv[1]))"


def states(depth):
    opening = "".join(f"[*] -> S{i}\nstate S{i} {{\n" for i in range(depth))
    machine = f"machine M {{\nvar x: int = 0\n{opening}on go / x := 1\n" + "}\n" * (depth + 1)
    return f"{machine}{CAST}u -> m : go\ninvariant m: x == 2\n}}\n"


def fragments(depth):
    opening = "".join(f"{OPERATORS[i % len(OPERATORS)]} {{\nu -> m : go\n" for i in range(depth))
    return f"{FLAG}{CAST}{opening}invariant m: x == 2\n" + "}\n" * (depth + 1)


def references(depth):
    chain = (
        f"scenario R{i} {{\nlifeline u\nlifeline m: M\nref R{i + 1}\n}}\n" for i in range(depth)
    )
    last = CAST.replace(" S ", f" R{depth} ")
    return f"{FLAG}{''.join(chain)}{last}u -> m : go\ninvariant m: x == 2\n}}\n"


def submachines(depth):
    chain = (f"machine M{i or ''} {{\nstate S: M{i + 1}\n[*] -> S\n}}\n" for i in range(depth))
    last = FLAG.replace(" M ", f" M{depth} ")
    return f"{''.join(chain)}{last}{CAST}u -> m : go\ninvariant m: x == 2\n}}\n"


def invariant(formula):
    return f"{FLAG}{CAST}u -> m : go\ninvariant m: {formula}\n}}\n"


def brackets(depth):
    opening = "".join(f"(x > {-i} and " if i % 2 else f"(x < {-i} or " for i in range(depth))
    return invariant(f"{opening}x == 2{')' * depth}")


def conjunction(terms):
    return invariant(" and ".join(f"x != {i}" for i in range(terms)))


def drawn_states(head, depth):
    return head + "".join(f"[*] --> S{i}\nstate S{i} {{\n" for i in range(depth)) + "}\n" * depth


def drawn_frames(head, depth):
    return head + "opt\nu ->> m : go\n" * depth + "end\n" * depth


def said(tmp_path, name, text, *program):
    """A new process, as earlier tests may have made room on this one's stack."""
    (path := tmp_path / name).write_text(text)
    command = [sys.executable, *(program or ("-m", "invcheck", "check")), path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=60)
    assert not done.stderr
    return done.stdout


@pytest.mark.parametrize("program", [(), ("-c", THROUGH_THE_API)], ids=["command", "API"])
@pytest.mark.parametrize(
    ("model", "size"),
    [
        (states, 200),
        (fragments, 200),
        (references, 200),
        (submachines, 60),
        (brackets, 500),
        (conjunction, 10_000),
    ],
)
def test_the_fault_at_the_bottom_is_found(tmp_path, model, size, program):
    report = said(tmp_path, "large.inv", model(size), *program)
    assert report.count("error[") == report.count("error[state-invariant]") == 1


@pytest.mark.parametrize(
    ("model", "size", "message"),
    [
        (states, 20_000, "blocks are nested more than 250 deep"),
        (fragments, MOST_NESTING, "blocks are nested more than 250 deep"),
        (brackets, 1_200, "nested more than 1,200 levels deep"),
        (conjunction, 100_000, "longer than 1,000,000 characters"),
    ],
)
def test_past_a_limit_the_refusal_names_it(tmp_path, model, size, message):
    assert message in said(tmp_path, "large.inv", model(size))


@pytest.mark.parametrize(
    ("model", "message"),
    [(references, "more than 250 levels"), (submachines, "nested more than 250 deep")],
)
def test_a_chain_of_parts_has_the_same_limit(tmp_path, model, message):
    (path := tmp_path / "chain.inv").write_text(model(MOST_NESTING + 2))
    with pytest.raises(InputError, match=message):
        load(path)


@pytest.mark.parametrize(
    ("name", "model", "head", "foot"),
    [
        ("states.puml", drawn_states, "@startuml\n", "@enduml\n"),
        ("frames.puml", drawn_frames, "@startuml\n", "@enduml\n"),
        ("states.mmd", drawn_states, "stateDiagram-v2\n", ""),
        ("frames.mmd", drawn_frames, "sequenceDiagram\n", ""),
    ],
    ids=["PlantUML states", "PlantUML frames", "Mermaid states", "Mermaid frames"],
)
def test_diagrams_have_the_same_limit(tmp_path, name, model, head, foot):
    assert "error" not in said(tmp_path, name, model(head, 200) + foot)
    assert "nested more than 250 deep" in said(tmp_path, name, model(head, 2_000) + foot)


def test_a_file_that_is_too_large_is_not_read(tmp_path):
    with (path := tmp_path / "large.inv").open("wb") as file:
        file.truncate(MOST_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 64 MB"):
        load(path)


@pytest.mark.parametrize(
    ("line", "last", "message"),
    [
        ("def f{1}(n: int) = f{0}(n) + f{0}(n + 1)", "def f0(n: int) = n", "too large a formula"),
        (
            "scenario R{1} {{\nref R{0}\nref R{0}\n}}",
            "scenario R0 {\nlifeline u\n" + "wait u\n" * 100 + "}",
            "200,000",
        ),
    ],
    ids=["definitions", "references"],
)
def test_what_doubles_at_each_level_is_refused(tmp_path, line, last, message):
    lines = [line.format(i, i + 1) for i in reversed(range(40))]
    assert message in said(tmp_path, "double.inv", "\n".join([*lines, last]))
