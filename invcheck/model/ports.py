"""The values on MontiArc's ports that only a log can give."""

from invcheck.model.scenario import Let, Message, Scenario, walk
from invcheck.model.source import AnyValue, Formula
from logic.terms import variables_in


def unknown_ports(scenario: Scenario, formula: Formula) -> list[str]:
    """The ports that the formula reads, whose last value neither the diagram nor a machine gives.

    An open input to a machine is not among them: it stands for every value.
    """
    statements = list(walk(scenario.body))
    machines = {line.name for line in scenario.lifelines if line.machine}
    left_open = {
        arg.name
        for each in statements
        if isinstance(each, Message) and (each.sender or each.receiver) not in machines
        for arg in each.args
        if isinstance(arg, AnyValue)
    }
    unknown: dict[str, list[str]] = {}
    for let in (each for each in statements if isinstance(each, Let)):
        read = [var.name for var in variables_in(let.value.term)] if let.value else []
        if let.port and (not let.value or left_open.intersection(read)):
            unknown[let.name] = [".".join(let.port)]
        else:
            unknown[let.name] = list(dict.fromkeys(p for n in read for p in unknown.get(n, ())))
    ports = (port for var in variables_in(formula.term) for port in unknown.get(var.name, ()))
    return list(dict.fromkeys(ports))
