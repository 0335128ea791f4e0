"""The jobs that a peer can do too."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from random import Random

from benchmarks import walks
from benchmarks.cases.systems import MACHINES
from benchmarks.implications import implications
from benchmarks.job import Job, Run, matches, proving, write

_ROOM_INV = """\
machine Room {{
  var x: int in 0..{top}
  var y: int in 0..{top}
  state Comfortable where x > {cold} and not (x > {hot} and y > {damp})
  state Uncomfortable where (x > {hot} and y > {damp}) or x <= {cold}
  [*] -> Comfortable
  Comfortable -> Uncomfortable : weatherTurns
  Uncomfortable -> Comfortable : condition
}}
scenario Summer {{
  lifeline user
  lifeline room: Room
  user -> room : weatherTurns
  invariant room: x > {hot} or x <= {cold}
}}"""
_ROOM_PROMELA = """\
mtype = {{ weatherTurns, condition, Comfortable, Uncomfortable }};
chan line = [0] of {{ mtype }};
mtype state = Comfortable;
int x, y;
#define HARSH ((x > {hot} && y > {damp}) || x <= {cold})
#define ZONE (state == Uncomfortable -> HARSH : !HARSH)
#define HOLDS (!ZONE || x > {hot} || x <= {cold})
#define TOP {top}
active proctype room() {{
end: do
  :: atomic {{ line?weatherTurns -> state = Uncomfortable }};
     end1: atomic {{ line?condition -> state = Comfortable }}
  od
}}
active proctype user() {{
  line!weatherTurns;
  {trial}
}}"""
_SELECT = "atomic { select(x : 0 .. TOP); select(y : 0 .. TOP); assert(HOLDS); x = 0; y = 0 }"
_SWEEP = "d_step { for (x : 0 .. TOP) { for (y : 0 .. TOP) { assert(HOLDS) } }; skip }"

_TABLE_PROMELA = """\
chan take[SEATS] = [2] of { byte };
chan put[SEATS] = [1] of { bit };
chan granted[SEATS] = [1] of { bit };
byte eating;
proctype Fork(chan requests, returns) {
  byte who;
  xr requests; xr returns;
  do
  :: atomic { requests?who -> granted[who]!1; who = 0 }; returns?_
  od
}
proctype Philosopher(byte me, first, second; chan grants) {
  xr grants;
  do
  :: take[first]!me;
     atomic { grants?_ -> take[second]!me };
     atomic { grants?_ -> eating = eating + (me < 2); assert(eating < 2) };
     atomic { eating = eating - (me < 2); put[first]!1; put[second]!1 }
  od
}"""


def _spin(folder: Path, model: Iterable[str], search: str) -> list[Run]:
    """A full search for safety only, with a hash table and a stack that fit the model."""
    write(folder / "model.pml", model)
    steps = f"spin -a model.pml && gcc %s -w -DSAFETY -o pan pan.c && ./pan -n {search}"
    verdict = matches(r"errors: \d+|too small|not completed")
    return [Run(steps % o, verdict, ["errors: 0"], name=f"SPIN {o}") for o in ("-O0", "-O2")]


def _walk(folder: Path, dice: Random, states: int, messages: int) -> list[Run]:
    walk = walks.random_walk(dice, states, messages)
    return [proving(folder, walks.model(walk)), *_spin(folder, walks.promela(walk), "-w16")]


def _wide_room(folder: Path, dice: Random, trial: str) -> list[Run]:
    cold, hot = sorted(dice.sample(range(1, 20_000), 2))
    numbers = {"top": 20_000, "cold": cold, "hot": hot, "damp": dice.randrange(20_000)}
    ours = proving(folder, [_ROOM_INV.format(**numbers)], by="zone")
    return [ours, *_spin(folder, [_ROOM_PROMELA.format(trial=trial, **numbers)], "-w16 -m50000")]


def _philosophers(folder: Path, dice: Random, seats: int) -> list[Run]:
    """Each takes the lower fork first; the seed numbers the forks."""
    forks = dice.sample(range(seats), seats)
    inv, promela = [MACHINES, "system Table {"], [f"#define SEATS {seats}", _TABLE_PROMELA]
    promela.append("init { atomic {")
    for at in range(seats):
        first, second = sorted((forks[at - 1], forks[at]))
        inv.append(f"  object p{at}: Philosopher(first = f{first}, second = f{second})")
        inv.append(f"  object f{at}: Fork")
        promela.append(f"  run Philosopher({at}, {first}, {second}, granted[{at}]);")
        promela.append(f"  run Fork(take[{at}], put[{at}]);")
    ours = proving(folder, [*inv, "  invariant not (p0.Eating and p1.Eating)\n}"])
    return [ours, *_spin(folder, [*promela, "} }"], "-w19 -m300000")]


def _guards(folder: Path, dice: Random, states: int, faults: int) -> list[Run]:
    """Three guards split each state's cases. A fourth, where planted, is dead or is covered."""
    # Both files put each transition on the same line.
    inv = ["machine Plant {", "var x: int", "var y: int"]
    fcstm = ["def int x = 0;", "def int y = 0;", "state Plant {"]
    for statement in [*(f"state S{state}" for state in range(states)), "[*] -> S0"]:
        inv.append(statement)
        fcstm.append(f"{statement};")
    faulty, planted = set(dice.sample(range(states), faults)), []
    for state in range(states):
        a, b = dice.randint(1, 9999), dice.randint(1, 9999)
        guards = [f"x < {a}", f"x >= {a} && x + y < {b}", f"x >= {a} && x + y >= {b}"]
        if state in faulty:
            dead = dice.random() < 0.5
            guards.append(f"x > {a} && y > {b} && x + y < {a + b}" if dead else f"x + {b} < {a}")
            planted.append((len(inv) + len(guards), dead))
        for at, guard in enumerate(guards):
            target = dice.randrange(states) if at else (state + 1) % states
            inv.append(f"S{state} -> S{target} : tick [{guard}]")
            fcstm.append(f"S{state} -> S{target} : if [{guard}];")
    write(folder / "model.inv", [*inv, "}"])
    write(folder / "model.fcstm", [*fcstm, "}"])
    inspect = (
        '"$PEERS/pyfcstm" inspect -i model.fcstm --format json'
        " --enable-verify --max-complexity-tier smt_linear"
    )
    return [
        Run("invcheck check model.inv --format json", _our_guard_faults, planted, status=1),
        Run(inspect, _pyfcstm_guard_faults, planted, name="pyfcstm"),
    ]


def _our_guard_faults(output: str) -> list[tuple[int, bool]]:
    return sorted((f["line"], f["rule"] == "dead-guard") for f in json.loads(output)["findings"])


def _pyfcstm_guard_faults(output: str) -> list[tuple[int, bool]]:
    found = json.loads(output)["diagnostics"]
    dead, shadowed = (
        {each["span"]["line"] for each in found if each["code"] == code}
        for code in ("W_DEAD_GUARD", "W_TRANSITION_SHADOWED")
    )
    return sorted((line, line in dead) for line in dead | shadowed)


def _simulation(folder: Path, dice: Random) -> list[Run]:
    walk = walks.random_walk(dice, 300, 20_000)
    write(folder / "model.yaml", walks.sismic(walk))
    command = '"$PEERS/python" "$DRIVERS/sismic_simulate.py" model.yaml events.txt'
    sismic = Run(command, str.split, [f"S{walk.end}", str(walk.total)], name="Sismic")
    return [walks.simulating(folder, walk), sismic]


JOBS = [
    Job(
        "cold-start",
        "5 states with a counter, and a scenario of 12 messages that ends in an invariant on it. "
        "In Promela they are two processes on a rendezvous channel, with a label for each state. "
        "SPIN's time is always that of generating, compiling and running its verifier.",
        partial(_walk, states=5, messages=12),
        speedup=1.5,
    ),
    Job(
        "long-scenario",
        "As cold-start, with 700 states and 1,500 messages. invcheck runs its machine rules too.",
        partial(_walk, states=700, messages=1500),
        speedup=5,
    ),
    Job(
        "wide-room",
        "A true invariant of the Room, with x and y in 0..20,000. SPIN takes the values with "
        "`select`, inside `atomic` so that it need not store 400 million states.",
        partial(_wide_room, trial=_SELECT),
        speedup=50,
    ),
    Job(
        "wide-room-sweep",
        "The same, tuned for SPIN: two loops in one `d_step` become a plain C loop over the "
        "values, with no search.",
        partial(_wide_room, trial=_SWEEP),
    ),
    Job(
        "guards",
        "500 states and 1,550 linear guards, of which 50 are dead or covered by another. Each tool "
        "must name exactly those lines, and runs its other rules too. pyfcstm reads its guards on "
        "every cycle, and invcheck on the event `tick`.",
        partial(_guards, states=500, faults=50),
        speedup=10,
    ),
    Job(
        "simulate",
        "20,000 events on 300 states with a counter. invcheck prints every step, and Sismic only "
        "the last.",
        _simulation,
        speedup=5,
    ),
    Job(
        "implications",
        "5,000 distinct linear implications of four shapes, half of them valid, read from text. "
        "z3py reads SMT-LIB with Z3's own parser and takes a fresh Solver for each. Both use the "
        "same Z3, and neither asks for a counter-model.",
        partial(implications, count=5000),
        speedup=2,
    ),
    Job(
        "philosophers",
        "Six philosophers and six forks that talk through queues: no deadlock, and two neighbours "
        "never eat together. SPIN has atomic steps, partial-order reduction with `xr` hints, and a "
        "channel for each kind of message in place of deferral. Only invcheck also looks for "
        "overflow and lost messages.",
        partial(_philosophers, seats=6),
        speedup=2,
    ),
]
