import pytest

from invcheck.notations.files import read_paths
from tests.notations.drawings import found, machine_of, page, scenario_of


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ("```mermaid\nsequenceDiagram\na->>b: m\n```", 3, 1),
        ("~~~ Mermaid title=x\nsequenceDiagram\na->>b: m\n~~~", 3, 1),
        ("```{mermaid}\nsequenceDiagram\na->>b: m", 3, 1),
        (":::mermaid\nsequenceDiagram\na->>b: m\n:::", 3, 1),
        ("1. ```puml\n   @startuml\n   a -> b : m\n   @enduml\n   ```", 3, 4),
        ("> ```plantuml\n>\n> a -> b : m\nc -> d", 3, 3),
        ("<!--\n```plantuml\na -> b : m\n```\n-->", 3, 1),
        ("```\n@startuml\na -> b : m\n@enduml\n```", 3, 1),
        ("<!--\n@startuml\na -> b : m\n@enduml\n-->", 3, 1),
        ("<Tabs>\n\t```mermaid\n\tsequenceDiagram\n\ta->>b: m\n\t```\n</Tabs>", 4, 2),
        ("```mermaid\n@startuml\na -> b : m\n@enduml\n```", 3, 1),
        ("<Mermaid chart={`\nsequenceDiagram\na->>b: m\n`} />", 3, 1),
        ("<Mermaid\n  chart={`sequenceDiagram\na->>b: m`}\n/>", 3, 1),
        ("```{mermaid}\n:caption: Words\nsequenceDiagram\na->>b: m\n```", 4, 1),
        ('<pre class="wide mermaid">sequenceDiagram\n\n a-&gt;&gt;b: m</pre>\nc->>d: n', 3, 2),
        ("<div class=mermaid>\n```mermaid\nsequenceDiagram\na->>b: m\n```\n</div>", 4, 1),
        ('{{< mermaid align="left" >}}\nsequenceDiagram\na->>b: m\n{{< /mermaid >}}', 3, 1),
        ("{% mermaid %}\nsequenceDiagram\na->>b: m\n{% endmermaid %}", 3, 1),
    ],
)
def test_a_block_keeps_its_place(text, line, column):
    [message] = scenario_of(page(text)).body
    assert (message.name, message.span[:3]) == ("m", ("page.md", line, column))


@pytest.mark.parametrize(
    "text",
    [
        "````markdown\n```mermaid\nsequenceDiagram\na->>b: m\n```\n````",
        "```text\n@startuml\na -> b\n@enduml\n```",
        "```mermaid``` is a fence\nsequenceDiagram\na->>b: m",
        "@startuml starts a diagram, and\nso -> on",
        "```mermaid\n```",
        "```mermaid\nzenuml\na->>b: m\n```",
        '```html\n<div class="mermaid">\nsequenceDiagram\na->>b: m\n</div>\n```',
    ],
)
def test_what_is_no_diagram(text):
    document = page(text)
    assert (document.scenarios, document.findings) == ([], [])


@pytest.mark.parametrize(
    "heading",
    [
        "# Shop\n## 2.1 The [`Door`](door.md) {#door} ##\n```sh\n# a comment\n```",
        "The **Door**\n---",
        "---\ntitle: 'The Door'\n---",
    ],
)
def test_the_nearest_heading_names_a_machine(heading):
    machine = machine_of(page(f"{heading}\n```mermaid\nstateDiagram\nA --> B\n```"))
    assert (machine.name, machine.aliases) == ("The Door", ("page",))


def test_a_broken_block_does_not_hide_the_next():
    document = page("```mermaid\n%%{init\n```\n```mermaid\nstateDiagram\nA --> B\n```")
    assert (found(document), len(document.machines)) == ([("input", 2)], 1)


@pytest.mark.parametrize("body", ["sequenceDiagam\na->>b: m", "a-->>b: m", "[*] --> Idle"])
def test_a_diagram_without_its_header_is_reported(tmp_path, body):
    (tmp_path / "page.md").write_text(f"```mermaid\n{body}\n```")
    (tmp_path / "alone.mmd").write_text(f"\n{body}")
    (tmp_path / "other.mmd").write_text("flowchart\nA[*] --> B")
    findings = [each for document in read_paths([tmp_path]) for each in found(document)]
    assert findings == [("not-understood", 2)] * 2
