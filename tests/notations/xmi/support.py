"""Small XMI files, written as Papyrus would unless a test says otherwise."""

from xml.sax.saxutils import escape

from invcheck.model.actions import Assign, Branch, Forget
from invcheck.model.resolve import resolve
from invcheck.model.scenario import Fragment, Lifecycle, Message, Ref
from invcheck.notations.files import read_paths


def export(body, tool="", extension=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="urn:uml">
<xmi:Documentation exporter="{tool}"/>
<uml:Model xmi:id="model" name="M">
{body}
</uml:Model>
<xmi:Extension>{extension}</xmi:Extension>
</xmi:XMI>"""


def load(folder, body, tool="", extension="", **others):
    """`others` are further files, each with `_` for the dot in its name."""
    files = {"model_uml": export(body, tool, extension), **others}
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return resolve(read_paths([folder / name.replace("_", ".") for name in files]))


def element(tag, metaclass, key, inside="", **attributes):
    listed = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f'<{tag} xmi:type="uml:{metaclass}" xmi:id="{key}"{listed}>{inside}</{tag}>\n'


def state(name, inside="", **attributes):
    return element("subvertex", "State", name, inside, name=name, **attributes)


def pseudo(key, kind, tag="subvertex"):
    return element(tag, "Pseudostate", key, name=key, kind=kind)


def arrow(source, target, inside="", **attributes):
    key = f"{source}-{target}"
    return element(
        "transition", "Transition", key, inside, source=source, target=target, **attributes
    )


def region(*parts, start=""):
    first = pseudo(f"to{start}", "initial") + arrow(f"to{start}", start) if start else ""
    return element("region", "Region", f"region{start}", first + "".join(parts))


def machine(*parts, name="Machine", tag="packagedElement"):
    return element(tag, "StateMachine", name, "".join(parts), name=name)


def on(name):
    return element("trigger", "Trigger", f"on-{name}", name=name)


def body(text, language=""):
    named = f"<language>{language}</language>" if language else ""
    return f"{named}<body>{escape(text)}</body>"


def constraint(tag, text, language=""):
    return element(
        tag,
        "Constraint",
        "",
        element("specification", "OpaqueExpression", "", body(text, language)),
    )


def behavior(tag, text, language=""):
    return element(tag, "OpaqueBehavior", "", body(text, language))


def attribute(name, kind, default=None, **attributes):
    inside = f'<type href="pathmap://UML_LIBRARIES/Types.uml#{kind}"/>'
    if default is not None:
        inside += element("defaultValue", f"Literal{kind}", "", value=default)
    return element(
        "ownedAttribute", "Property", f"attribute-{name}", inside, name=name, **attributes
    )


def a_class(name, *parts):
    return element("packagedElement", "Class", name, "".join(parts), name=name)


def lifeline(name, kind=""):
    part = element("ownedAttribute", "Property", f"part-{name}", name=name, type=kind)
    return part + element("lifeline", "Lifeline", name, name="Lifeline1", represents=f"part-{name}")


def end(key, covered):
    return element("fragment", "MessageOccurrenceSpecification", key, covered=covered)


def ends(name, sender, receiver):
    return end(f"{name}!", sender) + end(f"{name}?", receiver)


def message(key, inside="", **attributes):
    links = {"name": key, "sendEvent": f"{key}!", "receiveEvent": f"{key}?", **attributes}
    return element("message", "Message", key, inside, **links)


def interaction(*parts, name="Story"):
    return element("packagedElement", "Interaction", name, "".join(parts), name=name)


def fragment(operator, *operands, key="", **attributes):
    inside = "".join(element("operand", "InteractionOperand", "", each) for each in operands)
    return element(
        "fragment", "CombinedFragment", key, inside, interactionOperator=operator, **attributes
    )


def invariant(covered, text):
    return element("fragment", "StateInvariant", "", constraint("invariant", text), covered=covered)


def messages_of(model, rule):
    return [found.message for found in model.findings if found.rule == rule]


def shown_actions(actions):
    def shown(action):
        if isinstance(action, Assign):
            return f"{action.variable} := {action.value.term}"
        if isinstance(action, Forget):
            return f"forget {' '.join(action.variables)}"
        if isinstance(action, Branch):
            condition = action.condition.term if action.condition else "?"
            then, otherwise = map(shown_actions, (action.then, action.otherwise))
            return f"if {condition} {{{then}}} {{{otherwise}}}"
        verb = "queue" if getattr(action, "queued", False) else type(action).__name__.lower()
        return f"{verb} {action.name}"

    return "; ".join(map(shown, actions))


def shown_body(statements):
    def shown(statement):
        if isinstance(statement, Message):
            return f"{statement.sender}>{statement.receiver}:{statement.name}"
        if isinstance(statement, Fragment):
            operands = "".join(f"{{{shown_body(each.body)}}}" for each in statement.operands)
            return statement.operator + operands
        if isinstance(statement, Lifecycle):
            return f"{statement.kind} {statement.lifeline}"
        if isinstance(statement, Ref):
            return f"ref {statement.scenario}"
        return f"{type(statement).__name__.lower()} {statement.formula.term}"

    return " ".join(map(shown, statements))
