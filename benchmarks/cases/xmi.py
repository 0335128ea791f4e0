"""A 20 MB export: classes with machines and interactions, and the tool's own layout data."""

from collections.abc import Iterator
from pathlib import Path

SIZE = 20 * 2**20
STATES = 12
PLAIN_CLASSES = 20
"""For each class that has a machine."""

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
         xmlns:uml="http://www.omg.org/spec/UML/20131001">
<uml:Model xmi:id="model" name="Plant">
"""
_INTEGER = '<type href="http://www.omg.org/spec/UML/20131001/PrimitiveTypes.xmi#Integer"/>'


def build(folder: Path) -> list[str]:
    """`simulate` reads and resolves the whole file, and then takes one step."""
    path = folder / "plant.xmi"
    with path.open("w", encoding="utf-8") as file:
        size = file.write(_HEAD)
        unit = 0
        while size < SIZE:
            size += file.write("\n".join(_package(unit)) + "\n")
            unit += 1
        file.write("</uml:Model>\n</xmi:XMI>\n")
    return ["simulate", str(path), "--machine", "Unit0", "--events", "step0"]


def _package(unit: int) -> Iterator[str]:
    def start(tag: str, kind: str, key: str, more: str = "") -> str:
        return f'<{tag} xmi:type="uml:{kind}" xmi:id="{ref(key)}" {more}'

    def ref(key: str) -> str:
        return f"_19_0_3_8760276_{unit}_{key}"

    yield start("packagedElement", "Package", "package", f'name="Cell{unit}">')
    for number in range(PLAIN_CLASSES):
        yield start("packagedElement", "Class", f"part{number}", f'name="Part{number}">')
        for field in range(5):
            yield start("ownedAttribute", "Property", f"part{number}_{field}", f'name="f{field}">')
            yield f"{_INTEGER}</ownedAttribute>"
        yield f'<xmi:Extension extender="Tool"><shape of="{ref("package")}" x="1" y="2"/>'
        yield "</xmi:Extension></packagedElement>"
    yield start("packagedElement", "Class", "class", f'name="Unit{unit}">')
    yield start("ownedAttribute", "Property", "count", f'name="count">{_INTEGER}')
    yield start("defaultValue", "LiteralInteger", "zero", "/></ownedAttribute>")
    yield start("ownedBehavior", "StateMachine", "machine", 'name="States">')
    yield start("region", "Region", "region", ">")
    yield start("subvertex", "Pseudostate", "initial", "/>")
    yield start(
        "transition", "Transition", "t", f'source="{ref("initial")}" target="{ref("s0")}"/>'
    )
    for at in range(STATES):
        ends = f'source="{ref(f"s{at}")}" target="{ref(f"s{(at + 1) % STATES}")}"'
        yield start("subvertex", "State", f"s{at}", f'name="S{at}"/>')
        yield start("transition", "Transition", f"t{at}", f'{ends} guard="{ref(f"g{at}")}">')
        yield start("ownedRule", "Constraint", f"g{at}", ">")
        yield start("specification", "OpaqueExpression", f"v{at}", ">")
        yield f"<body>count &lt; {unit + at + 1}</body></specification></ownedRule>"
        yield start("effect", "OpaqueBehavior", f"a{at}", "><body>count += 1;</body></effect>")
        yield start("trigger", "Trigger", f"r{at}", f'event="{ref(f"e{at}")}"/></transition>')
    yield "</region></ownedBehavior></packagedElement>"
    for at in range(STATES):
        yield start("packagedElement", "Signal", f"signal{at}", f'name="step{at}"/>')
        yield start("packagedElement", "SignalEvent", f"e{at}", f'signal="{ref(f"signal{at}")}"/>')
    yield start("packagedElement", "Interaction", "story", f'name="Shift{unit}">')
    yield start("ownedAttribute", "Property", "role", f'name="unit" type="{ref("class")}"/>')
    yield start("lifeline", "Lifeline", "operator", 'name="operator"/>')
    yield start("lifeline", "Lifeline", "unit", f'represents="{ref("role")}"/>')
    for at in range(STATES):
        for end, lifeline in ((f"sent{at}", "operator"), (f"received{at}", "unit")):
            covered = f'covered="{ref(lifeline)}"/>'
            yield start("fragment", "MessageOccurrenceSpecification", end, covered)
        ends = f'sendEvent="{ref(f"sent{at}")}" receiveEvent="{ref(f"received{at}")}"'
        yield start("message", "Message", f"m{at}", f'{ends} signature="{ref(f"signal{at}")}"/>')
    yield "</packagedElement></packagedElement>"
