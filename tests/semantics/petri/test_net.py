"""The exported net, run by SNAKES, against our own search."""

import re
import shutil
import subprocess
import unicodedata
from xml.etree import ElementTree

import pytest

from invcheck.notations.cpn import cpn_file
from invcheck.search.systems.locals import ABSENT, STARTING
from invcheck.search.systems.stepping import Stepping
from invcheck.search.systems.survey import searched
from invcheck.semantics.notes import state_names
from invcheck.semantics.petri.net import net_of
from logic.graphs import reachable
from logic.solver import Solver
from tests.report.support import invcheck
from tests.search.systems.support import CASES, MODELS, random_system, wiring_of, written
from tests.semantics.petri.cpn_files import as_ml, as_snakes

SYSTEMS = [
    (CASES / "agents.inv", "Agents"),
    (CASES / "bystander.inv", "Stuck"),
    (CASES / "overflow.inv", "Flood"),
    (CASES / "philosophers.inv", "Symmetric"),
    *((MODELS / "features.inv", name) for name in ("Buffered", "Heating", "Hiring")),
]
CHAIN = "\n".join(f"state S{at}\n{f'S{at - 1}' if at else 'A'} -> S{at} : up" for at in range(500))


def exported(wiring):
    return cpn_file(net_of(wiring, Solver()))


def ours(graph):
    """For each state: each object's states, queue and deferred events. And whether it overflows."""
    found = set()
    for stations in map(graph.stations, range(len(graph.states))):
        objects = set()
        for own, (state, queue) in zip(graph.stepping.stations, stations, strict=True):
            if state > STARTING:
                moment, stepper = own.locals.points[state].state, own.locals.stepper
                title = " ".join(state_names(stepper, moment.config)) or "Ended"
                plain = re.sub(r"[^\w ]", "", unicodedata.normalize("NFKD", title)).split()
                events = (tuple(e.name for e in each) for each in (queue, moment.deferred))
                objects.add((stepper.identity.value, "_".join(plain).removeprefix("x"), *events))
            elif state != ABSENT:
                break
        else:
            found.add(frozenset(objects))
    return found, any(incident.kind == "overflow" for incident in graph.incidents)


def theirs(text):
    net = as_snakes(text)

    def following(marking):
        net.set_marking(marking)
        for transition, mode in [(t, mode) for t in net.transition() for mode in t.modes()]:
            net.set_marking(marking)
            transition.fire(mode)
            yield net.get_marking()

    markings = reachable([net.get_marking()], following)
    settled = (m for m in markings if () in m("Outbox") and not any("Unstarted" in p for p in m))
    return set(map(objects_in, settled)), any("Channel.Overflowed" in m for m in markings)


def objects_in(marking):
    queues = dict(iter(marking("Queues")))
    pools = {t[0]: t[2] + t[1] for p in marking if p.endswith(".Deferred") for t in marking(p)}
    return frozenset(
        (
            token,
            re.sub(r"(_completing|_raised_\w+|_\d+)*$", "", place.split(".")[1]).removeprefix("x"),
            *(tuple(name for _, name, _ in events.get(token, ())) for events in (queues, pools)),
        )
        for place in marking
        for token in marking(place)
        if "." in place and token in queues
    )


@pytest.mark.parametrize(("path", "name"), SYSTEMS, ids=[name for _, name in SYSTEMS])
def test_the_net_reaches_the_same_configurations(path, name):
    wiring = wiring_of(path, name)
    graph = searched(Stepping.of(wiring, Solver()), 5_000)
    assert graph.finished
    assert theirs(exported(wiring)) == ours(graph)


@pytest.mark.parametrize("dynamic", [False, True])
def test_random_nets_reach_the_same_configurations(dynamic, tmp_path):
    compared = 0
    for seed in range(24):
        wiring = wiring_of(written(tmp_path, random_system(seed, dynamic=dynamic)))
        graph = searched(Stepping.of(wiring, Solver()), 60)
        if graph.finished:
            assert theirs(exported(wiring)) == ours(graph), seed
            compared += 1
    assert compared >= 3


@pytest.mark.skipif(not shutil.which("sml"), reason="needs Standard ML of New Jersey")
@pytest.mark.parametrize(("path", "name"), SYSTEMS[-3:], ids=[name for _, name in SYSTEMS[-3:]])
def test_the_inscriptions_are_well_typed_ml(path, name):
    program = as_ml(exported(wiring_of(path, name)))
    said = subprocess.run(["sml"], input=program, capture_output=True, text=True).stdout
    assert "Error" not in said and "val net = fn" in said, said


def test_the_file_has_a_page_for_each_class_and_fuses_the_channel():
    status, text, _ = invcheck(CASES, "export", "--to", "cpn", "agents.inv")
    assert status == 0
    root = ElementTree.fromstring(text)
    assert text.isascii()
    assert [page.get("name") for page in root.iter("pageattr")] == [
        "Channel",
        "UserAgent",
        "InfoAgent",
    ]
    fused = {each.get("name"): len(each) for each in root.iter("fusion")}
    assert fused == {"Outbox": 3, "Queues": 3, "Absent": 3, "Free_InfoAgent": 2}
    ids = [each.get("id") for each in root.iter() if each.get("id")]
    assert len(set(ids)) == len(ids)
    assert {each.get("idref") for each in root.iter()} <= {None, *ids}


@pytest.mark.parametrize(
    ("declaration", "label", "refusal"),
    [
        ("var x: real = 0", "go [x < 1]", "2:.*`x`, of type real"),
        ("var m: map<int, int> = 0", "go [m[1] < 1]", "2:.*`m`, of type map<int, int>"),
        ("var x: int", "go [x < 1]", "`x` is any int: give it a type of at most 256 values"),
        ("event go(n: int)", "go(n) [n < 1]", "5:.*argument 1 of `go` is any int"),
        ("var x: int = 1", "go [exists k in int: x == 2 * k]", "5:.*a quantifier"),
        ("var x: int = 1", "go [x / 2 < 1]", "5:.*a value of type real"),
        ("var x: int = 1", "go [x < 9999999999]", "9999999999, which needs more than 31 bits"),
        ("var x: bool", "go, up(b) [x] / raise up(x)", "`raise up` with an argument that varies"),
        ("", "go / raise go; raise go\nA -> A : / raise go", "so many raised events"),
        (CHAIN, "go", "M, which needs more than 500 places"),
    ],
    ids=lambda text: text[:20],
)
def test_what_a_net_cannot_express_is_refused(declaration, label, refusal, tmp_path):
    machine = f"machine M {{\n{declaration}\nstate A\n[*] -> A\nA -> A : {label}\n}}"
    written(tmp_path, f"{machine}\nsystem S {{\nobject m: M\n}}")
    status, _, said = invcheck(tmp_path, "export", "--to", "cpn", "system.inv")
    assert status == 2 and re.search(refusal, said), said


def test_several_systems_need_a_choice():
    status, _, said = invcheck(CASES, "export", "--to", "cpn", "philosophers.inv")
    assert status == 2 and "choose one with --system NAME" in said
