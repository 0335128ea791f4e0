"""A small finite model for every seed."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from invcheck.model.findings import SEVERITIES
from invcheck.model.resolve import resolve
from invcheck.model.source import Formula
from invcheck.notations.files import read_paths
from logic.terms import Const
from tests.brute_force.machine_rules import guard_findings, machine_findings
from tests.brute_force.random_machines import EVENTS, Dice, Interface, MachineWriter
from tests.brute_force.random_scenarios import ScenarioWriter
from tests.brute_force.steps import Stepper
from tests.brute_force.values import TooLarge

NAMES = ["crane", "kiosk", "lift", "meter", "oven", "pump", "radio", "valve"]


def on_file(function, text):
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.inv")
        path.write_text(text, encoding="utf-8")
        return function(path)


def resolved(text):
    return on_file(lambda path: resolve(read_paths([path])), text)


def random_model(seed):
    """One model in three may use the rarer constructs, and one in ten has faulty machines."""
    dice = Dice(Random(seed))
    exotic, careless = dice.chance(1 / 3), dice.chance(0.1)
    interfaces = []
    for name in dice.some(NAMES, dice.pick([1, 1, 1, 2, 2, 2, 3])):
        events = dice.some(EVENTS, dice.number(3, 4))
        interfaces.append(Interface(name, events, events[0] if dice.chance(0.45) else ""))
    lines, steppers = [], {}
    for own in interfaces:
        peers = [each for each in interfaces if each is not own]
        while own.name not in steppers:
            machine = MachineWriter(dice, own, peers, exotic=exotic, careless=careless).lines()
            if stepper := _usable(machine, dice, careless):
                steppers[own.name] = stepper
                lines += [*machine, ""]
    if not careless:
        lines += ScenarioWriter(dice, steppers, exotic=exotic).lines()
    return "\n".join([*lines, ""])


def _usable(lines, dice, careless):
    """The machine's stepper, sometimes with a start value set, unless it has unwanted errors."""
    machine = next(iter(resolved("\n".join(lines)).machines.values()), None)
    try:
        if not machine or (_has_errors(stepper := Stepper(machine)) and not careless):
            return None
        if not dice.chance(0.15):
            return stepper
        variable = dice.pick(each for each in machine.variables if each.declared)
        start = dice.pick(variable.sort.values(10))
        setting = Formula(Const(start), str(start).lower(), variable.span)
        stepper = Stepper(machine, [(variable.name, setting)])
        endless = any(rule == "endless-completion" for rule, _ in machine_findings(stepper))
        return None if endless or stepper.faults else stepper
    except TooLarge:
        return None


def _has_errors(stepper):
    """The guard rules come first, as they are quick."""
    findings = (each for rules in (guard_findings, machine_findings) for each in rules(stepper))
    return any(SEVERITIES[rule] == "error" for rule, _ in findings)
