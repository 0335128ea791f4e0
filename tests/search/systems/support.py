"""Loading systems, and making random ones."""

import random
from pathlib import Path

from invcheck.api import load
from invcheck.semantics.wiring import Wiring

CASES = Path(__file__).parents[2] / "cases" / "systems"
MODELS = Path(__file__).parent / "models"


def written(folder, text, name="system.inv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def wiring_of(path, name=None):
    model = load(path)
    return Wiring(model.systems[name or next(iter(model.systems))], model.machines)


def random_system(seed, *, dynamic=False):
    """Two or three objects that send, reply, defer, raise and count."""
    rng = random.Random(seed)
    objects = [f"o{at}" for at in range(rng.randint(2, 3))]
    machines = [_machine(rng, f"M{at}", objects, dynamic) for at in range(len(objects))]
    lines = [f"object {name}: M{at}" for at, name in enumerate(objects)]
    lines += [f"queue {rng.randint(1, 2 if dynamic else 3)}"]
    if dynamic:
        machines.append(_machine(rng, "Made", objects, False))
        lines.append("instances Made 1")
    lines.append(rng.choice(["invariant not (o0.S1 and o1.S2)", "invariant o0.n <= o1.n + 1", ""]))
    return "\n".join([*machines, "system Random {", *lines, "}\n"])


def random_ring(seed):
    """Three to five objects that mostly answer their neighbour, so that few queues are shared."""
    rng = random.Random(seed)
    count = rng.randint(3, 5)
    names, loyalty = rng.choice([("aab", 0.9), ("aab", 0.9), ("a", 0.6)])
    lines = []
    for at in range(count):

        def effect(chance, at=at):
            target = (at + 1) % count if rng.random() < loyalty else rng.randrange(count)
            send = f"send o{target}.{rng.choice(names)}"
            other = rng.choice(["n := 1 - n", "n := 0", "n := n + 1" if at == 1 else "n := 1"])
            return send if rng.random() < chance else other

        first = "begin" if at == 0 or rng.random() < 0.2 else "a, b"
        lines += [f"machine M{at} {{", "var n: int in 0..1 = 0", "state S0, S2"]
        lines += [f"state S1 {{\n{rng.choice(['', 'defer a', 'defer b'])}\n}}", "[*] -> S0"]
        lines.append(f"S0 -> S1 : {first} / {effect(0.9)}")
        second = rng.choice(["a", "a, b", "a, b", "b", "poke", "[n == 0]", "[true]"])
        lines.append(f"S1 -> S2 : {second} / {effect(0.4)}")
        third = rng.choice(["[true]", "[true]", "a, b", "poke"])
        lines += [f"S2 -> {rng.choice(['S0', 'S0', 'S1'])} : {third} / {effect(0.1)}", "}"]
    lines += ["system Random {", *(f"object o{at}: M{at}" for at in range(count))]
    lines.append(f"queue {rng.randint(2, 4)}")
    lines.append(rng.choice(["invariant not (o0.S1 and o1.S2)", "invariant o0.n <= o2.n", ""]))
    return "\n".join([*lines, "}\n"])


def _machine(rng, name, objects, dynamic):
    targets = [*objects, "sender", "self", *["kid"] * 2 * dynamic]

    def action():
        send = f"send {rng.choice(targets)}.{rng.choice(['a', 'b', 'c(n)'])}"
        others = ["n := (n + 1) mod 3", "n := 0", rng.choice(["raise b", "n := 2 - n"])]
        return rng.choice([send] * 4 + others + ["kid := new Made", "delete kid"] * dynamic)

    def arrow(source, target):
        trigger = rng.choice(["a", "b", "c(k)", "a", "b", "c(k)", "poke", "after(1s)"])
        trigger = "" if source < target and rng.random() < 0.1 else trigger
        guards = ["", "", "", "[n < 2]", "[n != 1]", *["[k == n]"] * 2 * (trigger == "c(k)")]
        actions = [action() for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        effect = "/ " + "; ".join(actions) if actions else ""
        label = f"{trigger} {rng.choice(guards)} {effect}".strip()
        return f"S{source} -> S{target}" + (f" : {label}" if label else "")

    lines = ["var n: int in 0..2 = 0", "event c(k: int in 0..1)"]
    lines += ["var kid: Made = none"] * dynamic
    lines += ["state S0, S2", f"state S1 {{\n{rng.choice(['', '', 'defer a', 'defer b'])}\n}}"]
    lines += ["[*] -> S0", f"S0 -> S1 : begin / {action()}", arrow(1, 2), arrow(2, 0)]
    lines += [arrow(rng.randrange(3), rng.randrange(3)) for _ in range(rng.randint(0, 2))]
    return "\n".join([f"machine {name} {{", *lines, "}"])
