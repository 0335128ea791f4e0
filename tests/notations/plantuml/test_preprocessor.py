import pytest

from tests.notations.drawings import found, plantuml, scenario_of, story_of

PROGRAMS = {
    '!$to = "b"\n!$to ?= "c"\na -> $to : m$to $tom': ["a>b mb $tom"],
    "!$n = (1 + 2) * 3 - 7 / 2\na -> b : $n": ["a>b 6"],
    "!define TO b\n!define SAY(x, y=z) a -> TO : x##_##y\nSAY(hi)\nSAY(hi, there)": [
        "a>b hi_z",
        "a>b hi_there",
    ],
    "!definelong ASK(x)\na -> x : ask\nx --> a : tell\n!enddefinelong\nASK(b)": [
        "a>b ask",
        "b>a tell",
    ],
    "!define X\n!ifdef X\na -> b : one\n!endif\n!undef X\n!ifndef X\na -> b : two\n!endif": [
        "a>b one",
        "a>b two",
    ],
    '!$m = "x"\n!if $m == "y"\na -> b : y\n!elseif (%strlen($m) > 0 && %true())\na -> b : x\n'
    "!else\na -> b : z\n!endif": ["a>b x"],
    '!procedure $say($to, $what="hi")\na -> $to : $what\n!endprocedure\n$say("b")\n'
    '$say("c", $what="bye")': ["a>b hi", "a>c bye"],
    "!unquoted procedure SAY($what)\na -> b : $what\n!endprocedure\nSAY(good day)": [
        "a>b good day"
    ],
    "!function $fact($n)\n!if $n < 2\n!return 1\n!endif\n!return $n * $fact($n - 1)\n"
    "!endfunction\n!function $twice($n) !return 2 * $n\na -> b : $twice($fact(4))": ["a>b 48"],
    "!$i = 0\n!while $i < 2\n!$i = $i + 1\na -> b : m$i\n!endwhile": ["a>b m1", "a>b m2"],
    '!$d = {"to": [\n{"n": "b"}, {"n": "c"}]}\n!foreach $x in $d.to\na -> $x.n : $d.to[0].n\n'
    "!endfor": ["a>b b", "a>c b"],
    '!$x = 0.5\n!$two = "a -> b : m" + %breakline() + "b -> a : " + $x\n$two': ["a>b m", "b>a 0.5"],
    '!theme plain\n!pragma teoz true\na -> b : %upper("m")': ["a>b M"],
}


@pytest.mark.parametrize(("program", "story"), PROGRAMS.items())
def test_program(program, story):
    assert story_of(plantuml(program)) == story


def test_borrowed_lines_take_the_place_of_the_line_that_asks_for_them(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/all.iuml").write_text("!include ask.iuml\n!include all.iuml\nb -> a : hi")
    (tmp_path / "parts/ask.iuml").write_text("!procedure $ask()\na -> b : ask\n!endprocedure")
    document = plantuml("!include parts/all.iuml\n\n$ask()", f"{tmp_path}/d.puml")
    places = [(m.name, m.span.file, m.span.line) for m in scenario_of(document).body]
    assert places == [("hi", document.file, 2), ("ask", document.file, 4)]


def test_parts_of_a_file(tmp_path):
    (tmp_path / "two.txt").write_text(
        "@startuml\na -> b : one\n@enduml\n"
        "@startuml(id=B)\n!startsub S\na -> b : two\n!endsub\na -> b : three\n@enduml\n"
    )
    program = "!include two.txt\n!include two.txt\n!includesub two.txt!S\n!include two.txt!B"
    story = story_of(plantuml(program, f"{tmp_path}/d.puml"))
    assert story == ["a>b one", "a>b two", "a>b two", "a>b three"]


@pytest.mark.parametrize(
    ("directive", "reason"),
    [
        ("!include <office/users>", "library include is never fetched"),
        ("!includeurl https://example.invalid/x.puml", "remote include is never fetched"),
        ("!include missing.puml", "not there"),
        ("!include private.env", "not named as a PlantUML file"),
        ("!include private.txt", "no `@startuml`"),
        ("!include link.puml", "not named as a PlantUML file"),
        ('!$home = %getenv("HOME")', "does not evaluate `%getenv`"),
        ("!$n = 1 / 0", "divides by zero"),
        ("!import x.zip", "not understood"),
    ],
)
def test_what_is_not_done_is_said_and_the_rest_is_read(tmp_path, directive, reason):
    for name in ("private.env", "private.txt"):
        (tmp_path / name).write_text("hunter2 -> b : hunter2")
    (tmp_path / "link.puml").symlink_to(tmp_path / "private.env")
    document = plantuml(f"{directive}\na -> b : m", f"{tmp_path}/d.puml")
    assert found(document) == [("not-understood", 2)]
    assert reason in document.findings[0].message
    assert document.scenarios[0].counts == (2, 1)
    assert "hunter2" not in repr(document)


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("!if 1\na -> b", 2),
        ("a -> b\n!endif", 3),
        ("!procedure $p()\n$p()\n!endprocedure\n$p()", 5),
        ('!$s = "ab"\n!while 1\n!$s = $s + $s\n!endwhile', 4),
    ],
)
def test_a_broken_or_endless_program_is_an_error(program, line):
    assert found(plantuml(program)) == [("input", line)]
