"""Reading a CPN Tools file with no help from invcheck: as a SNAKES net, or as an ML program."""

import json
import re
from ast import literal_eval
from xml.etree import ElementTree

import pytest
from lark import Lark, Token

nets = pytest.importorskip("snakes.nets", reason="SNAKES needs Python 3.11", exc_type=ImportError)

_ML = Lark(
    r"""
    tokens: ("1`" atom ("++" "1`" atom)*)?
    ?term: atom | atom (OP atom)+ -> infix | atom ("::" atom)+ -> cons
         | "if" term "then" term "else" term -> choice | PREFIX atom -> prefix
    ?atom: NAME | TEXT | NUMBER | "(" term ")" | "(" term ("," term)+ ")" -> tuple
         | "[" (term ("," term)*)? "]" -> list | FUNCTION term ("," term)* ")" -> call
    OP.3: /(andalso|orelse|div|mod)\b|<>|<=|>=|\^\^|[=<>*-]|\+(?!\+)/
    PREFIX.3: /(not|abs|~) /
    FUNCTION.2: /(Int\.\w+ |[A-Za-z]+)\(/
    NAME: /[A-Za-z]\w*/
    TEXT: /"[^"]*"/
    NUMBER: /~?\d+(?!`)/
    %ignore " "
    """,
    start=["tokens", "term"],
    parser="lalr",
)
_PYTHON = {"andalso": "and", "orelse": "or", "div": "//", "mod": "%", "<>": "!=", "=": "=="}
_PYTHON |= {"^^": "+", "~": "-", "true": "True", "false": "False"}
_PYTHON |= {"Int.min": "min", "Int.max": "max", "length": "len"}


def _forget(dead, gone, x):
    return gone if x == dead else x


def _forget_all(dead, gone, messages):
    def values(args):
        return tuple(("R", gone) if arg == ("R", dead) else arg for arg in args)

    return tuple((_forget(dead, gone, x), name, values(args)) for x, name, args in messages)


def _release(every, unused, dead):
    return tuple(x for x in every if x == dead or x in unused)


def _python(tree, bound):
    if isinstance(tree, Token):
        if tree.type == "TEXT":
            return json.dumps(re.sub(r"\\(\d{3})", lambda m: chr(int(m[1])), tree[1:-1]))
        word = tree.strip(" (")
        if tree.type == "NAME" and word not in ("true", "false"):
            return bound[word]
        return _PYTHON.get(word, word).replace("~", "-")
    parts = [_python(child, bound) for child in tree.children]
    match tree.data:
        case "infix":
            return f"({' '.join(parts)})"
        case "cons":
            return f"(({', '.join(parts[:-1])},) + {parts[-1]})"
        case "choice":
            return "({1} if {0} else {2})".format(*parts)
        case "call" if len(parts[0]) == 1:
            return f"({parts[0]!r}, {parts[1]})"
        case "call" | "prefix":
            return f"({parts[0]}({', '.join(parts[1:])}))"
    return f"({''.join(part + ', ' for part in parts)})"


def _matching(pattern, value, bound):
    """The tests that the value must pass. The pattern's new variables are added to `bound`."""
    if isinstance(pattern, Token):
        if pattern.type == "NAME" and pattern not in bound:
            bound[str(pattern)] = value
        else:
            yield f"{value} == {_python(pattern, bound)}"
        return
    parts = pattern.children
    if pattern.data == "call":
        yield f"{value}[0] == {parts[0][0]!r}"
        yield from _matching(parts[1], f"{value}[1]", bound)
        return
    fixed = parts[:-1] if pattern.data == "cons" else parts
    yield f"len({value}) {'>=' if pattern.data == 'cons' else '=='} {len(fixed)}"
    for at, part in enumerate(parts):
        yield from _matching(part, f"{value}[{at}{':' * (at == len(fixed))}]", bound)


def _tokens(text):
    return _ML.parse(text, start="tokens").children


def _transitions(root):
    """Each one's element, with the places and inscriptions of its arcs in, and of those out."""
    places = {place.get("id"): place for place in root.iter("place")}
    arcs = {transition.get("id"): ([], []) for transition in root.iter("trans")}
    for arc in root.iter("arc"):
        end = places[arc.find("placeend").get("idref")], arc.findtext("annot/text")
        for side, way in zip(
            arcs[arc.find("transend").get("idref")], ("PtoT", "TtoP"), strict=True
        ):
            side += [end] * (arc.get("orientation") in (way, "BOTHDIR"))
    return [(transition, *arcs[transition.get("id")]) for transition in root.iter("trans")]


def as_snakes(text):
    """A place is named `Page.Place`, or by its fusion set."""
    root, net = ElementTree.fromstring(text), nets.PetriNet("exported")
    net.globals["forget"], net.globals["forgetAll"] = _forget, _forget_all
    net.globals["release"] = _release
    names = {m.get("idref"): each.get("name") for each in root.iter("fusion") for m in each}
    for page in root.iter("page"):
        for place in page.iter("place"):
            own = f"{page.find('pageattr').get('name')}.{place.findtext('text')}"
            name = names.setdefault(place.get("id"), own)
            if not net.has_place(name):
                first = _tokens(place.findtext("initmark/text"))
                net.add_place(nets.Place(name, [literal_eval(_python(t, {})) for t in first]))
    for transition, takes, puts in _transitions(root):
        name, bound, tests = transition.get("id"), {}, ["True"]
        for at, (_, inscription) in enumerate(takes):
            tests += _matching(*_tokens(inscription), f"t{at}", bound)
        if guard := transition.findtext("cond/text"):
            tests.append(_python(_ML.parse(guard[1:-1], start="term"), bound))
        net.add_transition(nets.Transition(name, nets.Expression(" and ".join(tests))))
        for at, (place, _) in enumerate(takes):
            net.add_input(names[place.get("id")], name, nets.Variable(f"t{at}"))
        for place, inscription in puts:
            token = nets.Expression(_python(*_tokens(inscription), bound))
            net.add_output(names[place.get("id")], name, token)
    return net


def as_ml(text):
    """Standard ML that compiles only if each inscription has the type of its place."""
    root = ElementTree.fromstring(text)
    lines = ["infix 3 `; infix 2 ++; infixr 5 ^^; fun _ ` x = [x]; fun a ++ b = a @ b;"]
    lines.append("fun a ^^ b = a @ b;")
    for layout in root.iterfind(".//color/layout"):
        name, kind, parts = re.fullmatch(r"colset (\w+) = (\w+)(.*);", layout.text).groups()
        if kind == "union":
            lines.append(f"datatype {name} ={parts.replace(':', ' of').replace('+', '|')};")
        else:
            meaning = {"product": parts, "list": f"{parts} list"}.get(kind, kind)
            lines.append(f"type {name} = {meaning};")
    lines += [layout.text for layout in root.iterfind(".//ml/layout")]
    declared = (f"{v.findtext('id')}: {v.findtext('type/id')}" for v in root.iter("var"))
    typed = [(p.findtext("initmark/text"), p) for p in root.iter("place")]
    typed += [(t, p) for _, takes, puts in _transitions(root) for p, t in (*takes, *puts)]
    checks = [f"({text}): {place.findtext('type/text')} list" for text, place in typed if text]
    checks += [f"{cond.text}: bool list" for cond in root.iterfind(".//cond/text") if cond.text]
    return "\n".join([*lines, f"fun net ({', '.join(declared)}) = ({'; '.join(checks)}; ());"])
