"""Models whose product of states is out of reach, so that work must follow the question."""

import pytest

import invcheck

COUNTER = (
    "machine C {\n var n: int = 0\n event add(k: int)\n state S\n [*] -> S\n"
    " S -> S : add(k) / n += k\n}\n"
)


def scenario(*lines):
    return "scenario Big {\n" + "\n".join(lines) + "\n}\n"


def regions(effect, trigger="e"):
    return (
        "machine M {\n var n: int = 0\n"
        + "".join(
            f" region R{i} {{\n state A{i}, B{i}\n [*] -> A{i}\n"
            f" A{i} -> B{i} : {trigger.format(i)} / {effect.format(i)}\n }}\n"
            for i in range(20)
        )
        + "}\n"
    )


ALTS = [f"alt {{ -> c : add({2**i}) }} else {{ -> c : add(0) }}" for i in range(40)]
LIFELINES = [f"lifeline c{i}: C" for i in range(12)]
PAR = "par " + " and ".join(f"{{\n -> c{i} : add(1)\n -> c{i} : add(2)\n}}" for i in range(12))
SHOWN = [f"m -> user : out{i}" for i in (*range(10, 20), *range(10))]

MODELS = {
    "alts": (COUNTER + scenario("lifeline c: C", *ALTS, f"invariant c: n < {2**40}"), "proved"),
    "alts with a fault": (
        COUNTER + scenario("lifeline c: C", *ALTS, f"invariant c: n != {2**39 + 12345}"),
        "violated",
    ),
    "par": (
        COUNTER
        + scenario(
            *LIFELINES, PAR, "invariant " + "+".join(f"c{i}.n" for i in range(12)) + "== 36"
        ),
        "proved",
    ),
    "regions that count": (
        regions("n += {}") + scenario("lifeline m: M", "-> m : e", "invariant m: n == 190"),
        "proved",
    ),
    "regions that speak": (
        regions("send out{}")
        + scenario("lifeline user", "lifeline m: M", "-> m : e", *SHOWN, "invariant m: B7"),
        "proved",
    ),
    "regions with their own events": (
        regions("n += 1", "e{}") + scenario("lifeline m: M", "-> m : e3", "invariant m: B3 and A4"),
        "proved",
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_it_is_decided(name, tmp_path):
    text, verdict = MODELS[name]
    (tmp_path / "big.inv").write_text(text)
    report = invcheck.check(tmp_path)
    assert [each.verdict for each in report.invariants] == [verdict]
    assert [found.rule for found in report.findings] == ["state-invariant"] * (
        verdict == "violated"
    )
