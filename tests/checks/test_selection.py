import pytest

from invcheck.checks.selection import UnknownRule, selected
from invcheck.model.document import Model
from invcheck.model.findings import Verdict, finding
from invcheck.model.results import Results
from invcheck.model.source import Span


def results(*found, text="", invariants=()):
    findings = tuple(finding(rule, Span("m", line), rule, scenario="S") for line, rule in found)
    return Results(Model({}, {}, {}, (), {"m": text}), findings, invariants)


def left(results, select=(), ignore=()):
    return [(f.span.line, f.rule) for f in selected(results, select, ignore).findings]


MIXED = results((1, "input"), (2, "dead-guard"), (3, "undecided"), (4, "unreachable-state"))


def test_select_keeps_input_errors_and_what_is_undecided():
    assert left(MIXED, ["unreachable-state"]) == [
        (1, "input"),
        (3, "undecided"),
        (4, "unreachable-state"),
    ]
    assert selected(results((3, "undecided")), ["dead-guard"]).status == 3


def test_ignore_beats_select_but_never_hides_an_input_error():
    assert left(MIXED, ["dead-guard"], ["dead-guard", "input", "undecided"]) == [(1, "input")]


def test_a_misspelt_rule_is_refused():
    with pytest.raises(UnknownRule, match="did you mean `dead-guard`"):
        selected(MIXED, ["dead-gaurd"])


def test_an_invariant_behind_a_hidden_error_is_not_passed_in_silence():
    unreached = Verdict("S", "a", "x > 0", Span("m", 2), "unreached")
    cut_off = results((1, "message-order"), invariants=(unreached,))
    assert left(cut_off) == [(1, "message-order")]
    assert left(cut_off, ignore=["message-order"]) == [(2, "unreached-invariant")]
    assert left(cut_off, ["state-invariant"]) == [(2, "unreached-invariant")]
    assert left(cut_off, ["dead-guard"]) == []


@pytest.mark.parametrize(
    "text",
    [
        "\n\nA -> B // invcheck: ignore[dead-guard] why",
        "\n\n/* invcheck: ignore[dead-guard] why */ A -> B\nB -> C",
        "// invcheck: ignore[dead-guard] why\n// more of why\nA -> B",
        "\t//Invcheck : Ignore [ Dead-Guard ] why\n\nA -> B",
        "\n  ' invcheck: ignore[dead-guard] why\nA --> B",
        "\n/' invcheck: ignore[dead-guard] why '/\nA --> B",
        "\n> %% invcheck: ignore[dead-guard] why\n> A --> B",
        "\n' invcheck: ignore[dead-guard] why\n' @wait a\nA --> B",
    ],
)
def test_a_comment_covers_one_rule_on_one_line(text):
    found = results((3, "dead-guard"), (3, "out-of-range"), (4, "dead-guard"), text=text)
    assert left(found) == [(3, "out-of-range"), (4, "dead-guard")]


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("// invcheck: ignore[dead-guard]", "gives no reason"),
        ("/* invcheck: ignore[dead-guard] */", "gives no reason"),
        ("// invcheck: ignore dead-guard why", "names no rule"),
        ("// invcheck: ignore[dead-gaurd] why", "no rule is named `dead-gaurd`"),
        ("// invcheck: ignore[choice-gap] why", "line 2 has no `choice-gap` finding"),
    ],
)
def test_a_comment_that_suppresses_nothing_is_reported(comment, complaint):
    unused, kept = selected(results((2, "dead-guard"), text=f"{comment}\nA -> B")).findings
    assert (unused.rule, unused.span.line, kept.rule) == ("unused-suppression", 1, "dead-guard")
    assert complaint in unused.message


def test_each_rule_of_a_comment_must_be_needed():
    text = "A -> B // invcheck: ignore[dead-guard, choice-gap] why"
    (unused,) = selected(results((1, "dead-guard"), text=text)).findings
    assert unused.help == "remove `choice-gap` from the comment"


def test_a_comment_is_not_stale_while_its_finding_may_only_be_hidden():
    text = "A -> B // invcheck: ignore[dead-guard] why"
    assert left(results((1, "dead-guard"), text=text), ignore=["dead-guard"]) == []
    assert left(results((1, "undecided"), text=text)) == [(1, "undecided")]
    assert left(results((5, "input"), text=text)) == [(5, "input")]


def test_no_comment_hides_an_input_error():
    assert selected(results((1, "input"), text="x // invcheck: ignore[input] why")).status == 2


@pytest.mark.parametrize(
    "text",
    [
        'a -> b : "see // invcheck: ignore[dead-guard] why"',
        "Write `x // invcheck: ignore[dead-guard] why` to hide it.",
        "a -> b : it's ' invcheck: ignore[dead-guard] why",
    ],
)
def test_text_that_only_looks_like_a_comment(text):
    assert left(results((1, "dead-guard"), text=text)) == [(1, "dead-guard")]
