"""Random scenarios, against UML's definition of their traces as sets, written out plainly."""

import random
from itertools import count, permutations

import pytest

from invcheck.checks.logs import check_log
from tests.logs import model_of, scenario, traces_of, verdict

SEEDS = range(250)


def random_body(dice, depth, budget):
    return [random_statement(dice, depth, budget) for _ in range(dice.choice((1, 1, 2, 2, 3)))]


def random_statement(dice, depth, budget):
    if not depth or dice.random() < 0.45:
        budget.append(1)
        sender, receiver = dice.choice(["ab", "ba", "cd", "bc", "aa", "a ", " b", "c ", "d "])
        return "message", sender.strip(), receiver.strip(), dice.choice("xy")
    kind = dice.choice(["alt", "opt", "loop", "loop", "par", "strict", "critical", "break"])
    bodies = [random_body(dice, depth - 1, budget) for _ in range(1 + (kind in "alt par strict"))]
    if kind == "loop":
        budget.append(1)
    return kind, bodies, dice.choice([(0, 2), (1, 2), (2, 2), (0, None)])


def small_body(seed):
    dice = random.Random(seed)
    while True:
        budget = []
        body = random_body(dice, 3, budget)
        if 2 <= len(budget) <= 5 and longest(body) <= 7:
            return body


def longest(body):
    total = 0
    for kind, *parts in body:
        if kind == "message":
            total += bool(parts[0]) + bool(parts[1])
        else:
            total += (max if kind == "alt" else sum)(map(longest, parts[0])) * (
                1 + (kind == "loop")
            )
    return total


def written(body):
    lines = []
    for kind, *parts in body:
        if kind == "message":
            lines.append("{} -> {} : {}".format(*parts))
            continue
        bounds = "({}, {})".format(*parts[1]).replace("None", "*") if kind == "loop" else ""
        joint = " else " if kind == "alt" else " and "
        lines.append(f"{kind} {bounds} " + joint.join(f"{{ {written(b)} }}" for b in parts[0]))
    return "; ".join(lines)


def merges(first, second, weak):
    """An event is its lifeline, its row, and the `critical` regions that it is in."""
    if not first or not second:
        return {first + second}
    found = {first[:1] + rest for rest in merges(first[1:], second, weak)}
    if not weak or all(event[0] != second[0][0] for event in first):
        found |= {second[:1] + rest for rest in merges(first, second[1:], weak)}
    return found


def joined(firsts, seconds, weak=True):
    return {merged for one in firsts for two in seconds for merged in merges(one, two, weak)}


def of_body(body, regions):
    """The traces that get to the end, and those that take a `break`."""
    whole, broken = {()}, set()
    for statement in body:
        if statement[0] == "break":
            broken |= joined(whole, set.union(*of_body(statement[1][0], regions)))
        else:
            whole = joined(whole, of_statement(statement, regions))
    return whole, broken


def of_statement(statement, regions):
    kind, *parts = statement
    if kind == "message":
        sender, receiver, _ = parts
        if not (sender and receiver):
            return {((sender or receiver, (*parts, "whole"), ()),)}
        return {((sender, (*parts, "send"), ()), (receiver, (*parts, "receive"), ()))}
    bodies, (least, most) = parts
    if kind == "loop":
        so_far, found = {()}, {()} if least == 0 else set()
        for turn in range(1, (most or 2) + 1):
            whole, broken = of_body(bodies[0], regions)
            found |= joined(so_far, broken)
            so_far = joined(so_far, whole)
            found |= so_far if turn >= least else set()
        return found
    first, *others = [set.union(*of_body(body, regions)) for body in bodies]
    if kind == "critical":
        region = next(regions), frozenset(lifelines_in(bodies[0]))
        return {tuple((on, row, (*inside, region)) for on, row, inside in t) for t in first}
    if kind == "strict":
        return {one + two for one in first for two in others[0]}
    if kind == "par":
        return joined(first, others[0], weak=False)
    return first | (others[0] if others else {()})


def lifelines_in(body):
    for kind, *parts in body:
        yield from (
            parts[:2] if kind == "message" else (n for b in parts[0] for n in lifelines_in(b))
        )


def keeps_regions_whole(trace):
    for region in {region for _, _, inside in trace for region in inside}:
        within = [at for at, (_, _, inside) in enumerate(trace) if region in inside]
        between = trace[within[0] : within[-1]]
        if any(on in region[1] and region not in inside for on, _, inside in between):
            return False
    return True


def by_definition(body):
    traces = set.union(*of_body(body, count()))
    return {tuple(row for _, row, _ in trace) for trace in traces if keeps_regions_whole(trace)}


@pytest.mark.parametrize("seed", SEEDS)
def test_traces_are_those_of_the_definition(seed):
    body = small_body(seed)
    traces, expected = traces_of(scenario(written(body))), by_definition(body)
    listed = [tuple(event[1:5] for event in trace) for trace in traces]
    assert sorted(listed) == sorted(expected)
    assert traces.count() == len(expected)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_monitor_accepts_the_traces_and_no_other_order(seed, whole):
    dice = random.Random(seed)
    text = written(small_body(seed))
    models = {mode: model_of(scenario(text, mode)) for mode in ("complete", "visible", "free")}

    def accepts(mode, trace):
        rows = [row._replace(line=line) for line, row in enumerate(trace, 1)]
        return check_log(models[mode], models[mode].scenarios["S"], rows, "log").ok

    listed = list(traces_of(scenario(text), whole=whole))
    # A loop with no bound may turn more often than is listed.
    longer = traces_of(scenario(text), whole=whole, turns=8)
    assert all(accepts("complete", trace) for trace in listed)
    for trace in dice.sample(listed, min(3, len(listed))):
        assert accepts("visible", trace)
        assert accepts("free", trace)
        orders = sorted(set(permutations(trace)) - set(listed))
        for order in dice.sample(orders, min(6, len(orders))):
            assert accepts("complete", order) == leads_to_an_end(longer, order)


def leads_to_an_end(traces, trace):
    states = traces.start
    for event in trace:
        states = traces.following(states).get(event, frozenset())
    return traces.may_end(states)


GUARDS = {"n > 0": lambda n: n > 0, "n < 2": lambda n: n < 2, "n == 1": lambda n: n == 1}


def body_with_data(dice, depth):
    """Its text, and a function that plays it from top to bottom and says if it took a `break`."""
    parts = [statement_with_data(dice, depth) for _ in range(dice.randint(1, 3))]
    return "; ".join(text for text, _ in parts), lambda run: any(play(run) for _, play in parts)


def statement_with_data(dice, depth):
    if not depth or dice.random() < 0.4:
        (sender, receiver), name = dice.choice(["ab", "ba", "cd", "bc"]), dice.choice("xy")
        drawn = dice.choice(["?n", "n", "n + 1"])

        def send(run):
            run["n"] = dice.randint(0, 2) if drawn == "?n" else run["n"]
            run["log"].append(f"{sender}>{receiver}:{name}({run['n'] + (drawn == 'n + 1')})")

        return f"{sender} -> {receiver} : {name}({drawn})", send
    kind, guard = dice.choice(["alt", "break", "loop (1, 3)"]), dice.choice(list(GUARDS))
    (text, play), (other_text, other) = (body_with_data(dice, depth - 1) for _ in range(2))

    def fragment(run):
        holds = GUARDS[guard](run["n"])
        if kind.startswith("loop"):
            any((turn and not GUARDS[guard](run["n"])) or play(run) for turn in range(3))
        elif holds or kind == "alt":
            (play if holds else other)(run)
        return holds and kind == "break"

    return f"{kind} [{guard}] {{ {text} }}" + f" else {{ {other_text} }}" * (
        kind == "alt"
    ), fragment


@pytest.mark.parametrize("seed", SEEDS)
def test_monitor_accepts_a_run_with_values_and_not_a_wrong_value(seed):
    body, play = body_with_data(random.Random(seed), 2)
    text, run = scenario(f"a -> b : go(?n); {body}; a -> b : stop(n)"), {"n": 1, "log": []}
    broke = play(run)
    log = " ".join(["a>b:go(1)", *run["log"]])
    assert verdict(text, log + f" a>b:stop({run['n']})" * (not broke)) == "pass"
    assert verdict(text, f"{log} a>b:stop(7)", exact=True).startswith("message-order")
