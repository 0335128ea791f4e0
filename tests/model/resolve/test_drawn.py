import pytest

from invcheck.model.resolve import resolve
from tests.notations.drawings import arrows_of, mermaid_states

ENDLESS = "state On {\n[*] --> Idle\nIdle --> Busy : work\n}\n[*] --> On\n"


def resolved(body):
    model = resolve([mermaid_states(body)])
    assert model.findings == ()
    [machine] = model.machines.values()
    return machine


@pytest.mark.parametrize(
    ("line", "arrow"),
    [
        ("On --> Off", "On > Off optional:"),
        ("On --> Off : [charge < 5]", "On > Off optional: [charge < 5]"),
        ("On --> Off : / log()", "On > Off optional: / Call log"),
        ("On --> Off : [true]", "On > Off"),
        ("On --> Busy", "On > Busy"),
        ("state On {\nBusy --> [*] : done\n}\nOn --> Off", "On > Off"),
        ("state On {\nBusy --> [*] : done\n--\n[*] --> Lit\n}\nOn --> Off", "On > Off optional:"),
    ],
)
def test_a_state_that_cannot_complete_may_be_left_at_any_time(line, arrow):
    assert arrows_of(resolved(ENDLESS + line))[-1] == arrow


def test_a_cycle_of_bare_arrows_may_go_through_a_state():
    body = "[*] --> Job\nstate Job {\n[*] --> Step\nStep --> [*]\n}\nJob --> %s"
    assert "Step > Job.[final] optional:" in arrows_of(resolved(body % "Job"))
    assert "Step > Job.[final]" in arrows_of(resolved(body % "Done"))


@pytest.mark.parametrize(
    ("drawn", "arrows", "kind"),
    [
        ("fork", "A --> x\nx --> B : [n > 1]\nx --> C : [else]", "choice"),
        ("fork", "A --> x\nx --> B : Yes\nx --> C : No", "choice"),
        ("fork", "A --> x\nx --> B : wash\nx --> C : dry", "fork"),
        ("fork", "state S {\nB\n--\nC\n}\nA --> x\nx --> B : [a]\nx --> C : [b]", "fork"),
        ("fork", "state S {\nA\n--\nB\n}\nA --> x\nB --> x\nx --> C", "join"),
        ("join", "A --> x\nx --> B\nx --> C", "fork"),
        ("join", "A --> B : on\nA --> x : stop\nB --> x : stop\nx --> C", "junction"),
    ],
)
def test_a_bar_is_what_its_arrows_make_it(drawn, arrows, kind):
    assert resolved(f"state x <<{drawn}>>\n{arrows}").vertex["x"].kind == kind
