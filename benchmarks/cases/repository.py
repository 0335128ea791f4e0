"""A repository of 5,000 Markdown files, of which 500 hold a machine and 500 a scenario for it."""

from pathlib import Path

SERVICES, PLAIN_PAGES, STATES = 500, 8, 8

_PROSE = (
    "## Section\n\nSome words on the service, with `code` and a [link](other.md).\n"
    "They go on for a while, as pages of documentation do.\n\n```sh\nmake test\n```\n\n"
) * 25


def _machine(name: str, mermaid: bool) -> str:
    lines = ["[*] --> S0"]
    for state in range(STATES):
        lines.append(f"S{state} --> S{(state + 1) % STATES} : step {state} of {name}")
    lines += [f"S{state} --> S0 : cancel() / undo" for state in range(1, STATES, 2)]
    return _fenced("stateDiagram-v2", lines, mermaid)


def _scenario(name: str, mermaid: bool) -> str:
    call, reply = ("->>", "-->>") if mermaid else ("->", "-->")
    lines = ["actor User", f"participant {name}"]
    for state in range(STATES - 1):
        lines += [f"User {call} {name} : Step {state} of {name}", f"{name} {reply} User : 200 OK"]
    lines += [f"note over {name} : state=S{STATES - 1}", "alt the user gives up"]
    lines += [f"User {call} {name} : cancel()", "else", f"User {call} {name} : look", "end"]
    return _fenced("sequenceDiagram", lines, mermaid)


def _fenced(header: str, lines: list[str], mermaid: bool) -> str:
    block = ["mermaid", header, *lines] if mermaid else ["plantuml", "@startuml", *lines, "@enduml"]
    return "```" + "\n".join(block) + "\n```\n"


def build(folder: Path) -> list[str]:
    (folder / ".gitignore").write_text("build/\n*.log\n", encoding="utf-8")
    for number in range(SERVICES):
        name, mermaid = f"Service{number}", number % 2 == 0
        pages = {f"page{page}.md": _PROSE for page in range(PLAIN_PAGES)}
        pages["states.md"] = f"{_PROSE}# {name}\n\n{_machine(name, mermaid)}"
        pages["usage.md"] = f"{_PROSE}# Using {name}\n\n{_scenario(name, mermaid)}"
        service = folder / f"team{number % 20}" / name.lower()
        service.mkdir(parents=True)
        for file, text in pages.items():
            (service / file).write_text(text, encoding="utf-8")
    return ["check", str(folder)]
