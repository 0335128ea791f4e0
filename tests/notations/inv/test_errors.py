"""Text that cannot be read. The error must underline what stands between « and »."""

import pytest

from invcheck.cli.main import run
from invcheck.model.resolve import resolve
from tests.notations.inv.support import assert_refused, document


@pytest.mark.parametrize(
    ("text", "message", "hint"),
    [
        ("«machin» M { }", "no statement at the top of a file starts with `machin`", "`machine`"),
        ("«machine M»", "a `{` must follow", ""),
        ("machine M «{»\nstate A", "this `{` is never closed", ""),
        ("machine M { }\n«}»", "this `}` closes nothing", ""),
        ("«{» }", "follows no statement", ""),
        ("machine «My Room» { }", "expected a name", "quoted"),
        ('bind «"»a = b', "quote is not closed", ""),
        ("«complete machine M» { }", "expected `scenario`", ""),
        ("def «f(x: int)»", "needs `=` and a formula", ""),
        ("def f(«x») = x", "a parameter needs a type", "`x: int`"),
        ("alias «a»", "two names with `=`", ""),
        ("system S { queue «0» }", "a whole number from 1", ""),
        ("system S { object «a» }", "an object needs a machine", ""),
    ],
)
def test_at_the_top(text, message, hint):
    assert_refused(text, message, hint)


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("«stat» B", "no statement in a machine starts with `stat`", "`state`"),
        ("state B, «A»", "`A` is already declared on line 2", ""),
        ("var «n»", "a variable needs a type", ""),
        ("var «2n»: int", "cannot name a variable", ""),
        ("var n: «int in 9..0»", "is empty", ""),
        ("where 1 > «*» 2", "expected a value, not `*`", ""),
        ("A -> A : go [1 > 0 and\n  2 «$» 1]", "`$` has no meaning", ""),
        ("A -> A : go «[»true", "this `[` is never closed", ""),
        ("A -> A : go(«n: int»)", "takes no type", "`event go(n: int)`"),
        ("A -> A : go«)»", "this `)` closes nothing", ""),
        ("A -> A : go [card «i»s valid]", "expected an operator", '["card is valid"]'),
        ("A -> A : go «[true] now»", "a guard is one `[...]`", ""),
        ("A -> A : set(«3»)", "a trigger's parameter is a name", "add a guard"),
        ("A -> A : go / «heat up»", "expected a name or a call", "parted by `;`"),
        ("«A -> A go»", "`Source -> Target : label`", ""),
        ("«entry / heat»", "belongs in the body of a state", ""),
        ("state B { «entry heat» }", "`entry / action`", ""),
        ("«on / heat»", "`on` needs a trigger", ""),
        ("«deep h»", "`deep history h`", ""),
        ("«choice c» { }", "takes no `{ }`", ""),
        ("region R { «region S» { } }", "a region holds states", ""),
    ],
)
def test_in_a_machine(line, message, hint):
    assert_refused(f"machine M {{\nstate A\n[*] -> A\n{line}\n}}", message, hint)


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("«invarient» a: true", "no statement in a scenario", "`invariant`"),
        ("«a -> a go»", "`sender -> receiver : name`", ""),
        ("opt «true» { }", "a guard stands in `[...]`", ""),
        ("opt { } «else» { }", "`else` must follow an operand of `alt`", ""),
        ("alt { } «and» { }", "`and` must follow an operand of `par`", ""),
        ("par «[true]» { }", "`par` takes no guard", ""),
        ("loop «(5, 1)» { }", "at least 5 times and at most 1", ""),
        ("loop «(many)» { }", "a loop's bounds", ""),
        ("«loop»", "a `{` must follow", ""),
        ("lifeline b: M(«n»)", "`variable = value`", ""),
    ],
)
def test_in_a_scenario(line, message, hint):
    assert_refused(f"scenario S {{\nlifeline a\n{line}\n}}", message, hint)


def test_a_long_word_with_where_in_it_is_no_predicate():
    assert_refused(f"machine M {{\nstate «A {'where' * 2_000}»\n}}", "expected a name")


def test_one_mistake_hides_no_other_and_causes_no_more():
    model = resolve([document("""
        machine Broken {
          stat A
          var n
        }
        scenario UsesIt {
          lifeline b: Broken
        }
        machine Fine {
          state A
          [*] -> A
        }""")])  # fmt: skip
    assert [found.span.line for found in model.findings] == [2, 3]
    assert (list(model.machines), model.scenarios) == (["Fine"], {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read the file"),
        (b"", "the file is empty"),
        (b"// nothing yet\n", "holds only comments"),
        (b"machine M { /* and", "comment is never closed"),
        (b"\x7fELF\0\0\0", "the file is binary"),
        (b"\x89PNG\r\n", "not UTF-8 text"),
        (b"machine M {\nwhere 1 >\n}", "the formula ends too soon"),
        (b"machine M {\nstate A where 1 + true > 0\n[*] -> A\n}", "where a number is needed"),
    ],
)
def test_the_command_says_what_is_wrong_and_exits_with_2(tmp_path, capsys, content, message):
    path = tmp_path / "bad.inv"
    if content is not None:
        path.write_bytes(content)
    assert run(["check", "--isolated", str(path)]) == 2
    report = capsys.readouterr().out
    assert message in report
    assert "bad.inv" in report
