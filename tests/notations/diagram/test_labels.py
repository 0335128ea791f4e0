import pytest

from tests.notations.drawings import (
    arrows_of,
    found,
    label_of,
    machine_of,
    mermaid_states,
    plantuml,
    scenario_of,
)

LABELS = {
    "go": "go",
    "go(n) [n > 3] / x := n, beep": "go [n > 3] / Assign x; Call beep",
    "go [a] [b]": "go [a and b]",
    "[not_ready&&order>0]": "[not_ready and order > 0]",
    "[card is valid]": '["card is valid"]',
    "go [else]": "go [else]",
    "otherwise": "[else]",
    "If the card is refused": '["the card is refused"]',
    "if n < 0": "[n < 0]",
    "tries >= 3": "[tries >= 3]",
    "retry if tries < 3": "retry [tries < 3]",
    "vbat > 3.0V": '["vbat > 3.0V"]',
    "load >= 80%": '["load >= 80%"]',
    "trip if temp > 45°C": 'trip ["temp > 45°C"]',
    "stop, x > 10 km/h": "optional:stop, x > 10 km/h | stop | optional:x > 10 km/h",
    "user picks File > Save": "user picks File > Save",
    "step 1 -> 2": "step 1 -> 2",
    "go (n > 5)": "go [n > 5]",
    "go [guard: n > 5]": "go [n > 5]",
    "go [if n is 5]": "go [n == 5]",
    "go [n !== 5?]": "go [n != 5]",
    "go [valid?]": 'go ["valid?"]',
    "5s timeout": "5s timeout | after:5s",
    "timeout (30 min)": "timeout | after:30 min",
    "30s": "30s | after:30s",
    "set timeout 5s": "set timeout 5s",
    "hold for 5s": "hold for 5s",
    "recv(SYN)": "recv SYN",
    "fa:fa-paper-plane submit": "submit",
    "when(x > 30)": "when:x > 30",
    "after(5s)": "after:5s",
    "after 5 seconds": "after:5 seconds",
    "*": "optional:*",
    "/ send bank.pay(3)": "/ Send pay",
    "go / raise done": "go / Raise done",
    "go / send the customer a letter": "go / Call send the customer a letter",
    "go/n++": "go / Assign n",
    "go / x := a / b": "go / Assign x",
    "go / x := slot[i]": "go / Assign x",
    r"go / x := a +\n b\n beep": "go / Assign x; Call beep",
    r"go / {\n reset();\n if (n > 2) { m = 0; k++; }\n}": "go / Call reset; Forget ('m', 'k')",
    "go / if hot then n := 0": "go / Forget ('n',)",
    r"tick\nn++\n if n < 3": "tick [n < 3] / Assign n",
    "go / if (hot) { n -- }": "go / Forget ('n',)",
    "go / log -- at once": "go / Call log -- at once",
    "tick {n++}": "tick / Assign n",
    "tick: n += 2": "tick / Assign n",
    r"tick\nn = n + 1": "tick / Assign n",
    "go [hot] n := 0": "go [hot] / Assign n",
    "set(v)/store()[v != 0]": "set [v != 0] / Call store",
    "off / [!locked]": "off [not locked]",
    "on, off": "on | off",
    "cancel or timeout": "cancel | timeout",
    "card removed or timeout": "card removed or timeout | card removed | timeout",
    "YES/NO": "YES | NO",
    "load() / reload()": "load | reload",
    "quit/abort/kill": "quit | abort | kill",
    "timed out / key / lid shut": "timed out / key / lid shut | timed out | key | lid shut",
    r"door_open\nlid_open": "door_open | lid_open",
    "timeout / beep": "timeout / Call beep",
    "I/O failed": "I/O failed",
    "disk read/write fault": "disk read/write fault",
    "POST /orders": "POST /orders",
    "POST /orders / n += 1": "POST /orders / Assign n",
    "visit https://example.org/a": "visit https://example.org/a",
    "pay (see `/pay/{id}`)": "pay",
    "2. **pay**": "pay",
    "[IPC] pay": "pay",
    "'pay-now'": "pay-now",
    "<fault>": "fault",
    r"Shop::Till::\npay()": "pay",
    r"<color:red>lid</color>\nis open": "lid is open",
    '"a, b / c"': "a, b / c",
    "Tür öffnen [größe > 3]": "Tür öffnen [größe > 3]",
}


@pytest.mark.parametrize("read", [plantuml, mermaid_states])
@pytest.mark.parametrize(("label", "meaning"), LABELS.items())
def test_label(read, label, meaning):
    if read is mermaid_states:
        label = label.replace(";", "#59;").replace(r"\n", "<br/>")
    assert label_of(machine_of(read(f"[*] --> A\nA --> B : {label}")).transitions[1]) == meaning


def labels_in(*labels):
    arrows = "\n".join(f"A --> B{at} : {label}" for at, label in enumerate(labels))
    return [label_of(arrow) for arrow in machine_of(mermaid_states(arrows)).transitions]


def test_a_tight_slash_parts_actions_where_that_is_the_habit():
    assert labels_in("coin/unlock", "push/lock") == ["coin / Call unlock", "push / Call lock"]


def test_a_slash_before_another_trigger_means_or():
    assert labels_in("retry / clear", "clear", "go")[0] == "retry | clear"
    assert labels_in("retry / clear()", "clear", "go")[0] == "retry / Call clear"


def test_remarks_tell_apart_arrows_with_one_trigger():
    assert labels_in("boot(Warm)", "boot(Cold)", "halt (by hand)", "go(n)", "go(m)") == [
        'boot ["boot(Warm)"]',
        'boot ["boot(Cold)"]',
        "halt",
        "go",
        "go",
    ]


def test_one_arrow_may_carry_a_label_on_each_line():
    machine = machine_of(mermaid_states("A --> A : up / n += 1<br>down / n -= 1"))
    assert arrows_of(machine) == ["A > A up / Assign n", "A > A down / Assign n"]
    assert machine.counts == (1, 1)


def test_an_assignment_with_no_slash_is_reported():
    assert found(plantuml("[*] --> A : go then n := 0")) == [("not-understood", 2)]


def test_a_formula_keeps_its_column():
    [arrow] = machine_of(plantuml(r"[*] --> A : go\n[x > 1]")).transitions
    assert (arrow.guard.span.line, arrow.guard.span.column) == (2, 18)


@pytest.mark.parametrize(
    ("label", "name", "others", "arguments"),
    [
        ("", "", (), 0),
        ("3. [IPC] **Till::pay**(sum, 2)", "pay", (), 2),
        ("<<create>>", "create", (), 0),
        ("receipt = till.pay(3): Receipt", "till.pay", ("pay",), 1),
        ("handle(Kind::ACK)", "handle", ("ACK",), 1),
        ("log(error)", "log", (), 1),
        (r'Order it\n""POST /orders""', "Order it POST /orders", ("Order it", "POST /orders"), 0),
        ('pay {"sum": 5}', 'pay {"sum": 5}', ("pay",), 0),
        ("try (again) later", "try (again) later", (), 0),
        ("200 OK", "200 OK", ("OK",), 0),
        ("[[https://example.org/pay pay]]", "pay", (), 0),
        ("a &lt; b <U+221E>", "a < b ∞", (), 0),
    ],
)
def test_message(label, name, others, arguments):
    [message] = scenario_of(plantuml(f"a -> b : {label}")).body
    assert (message.name, message.other_names, len(message.args)) == (name, others, arguments)


@pytest.mark.parametrize(
    ("label", "reading"),
    [
        (r"paid\n* unlock()\n• show 5 s", "paid / Call unlock; Call show 5 s"),
        (r"one of:\n* red", "one of: * red"),
        ("② pay", "pay"),
    ],
)
def test_bullets_and_circled_numbers(label, reading):
    assert arrows_of(machine_of(plantuml(f"state A\nA --> B : {label}"))) == [f"A > B {reading}"]


def test_a_remark_after_a_space_tells_arrows_apart():
    machine = machine_of(mermaid_states("A --> B : stop (user)\nA --> C : stop (fault)"))
    assert arrows_of(machine) == ['A > B stop ["stop (user)"]', 'A > C stop ["stop (fault)"]']


def test_true_beside_false_is_an_answer():
    machine = machine_of(
        mermaid_states("A --> B : ask [True]\nA --> C : ask [False]\nA --> D : never [false]")
    )
    assert arrows_of(machine) == [
        'A > B ask ["True"]',
        'A > C ask ["False"]',
        "A > D never [false]",
    ]
