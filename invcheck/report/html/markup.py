"""HTML and SVG elements. A plain string is always text, so nothing a user wrote becomes markup."""

from collections.abc import Iterable
from html import escape

from invcheck.report.characters import printable


class Markup(str):
    __slots__ = ()


type Content = str | Iterable["Content"] | None
_VOID = frozenset({"meta", "link"})


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`name` may carry classes, as in `p.note.small`. In an attribute's name `_` stands for `-`."""
    name, *classes = name.split(".")
    opening = f'{name} class="{" ".join(classes)}"' if classes else name
    for key, value in attributes.items():
        if value is not None:
            text = escape(printable(value)) if isinstance(value, str) else number(value)
            opening += f' {key.replace("_", "-")}="{text}"'
    return Markup(f"<{opening}>" if name in _VOID else f"<{opening}>{_joined(content)}</{name}>")


def number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def path(*steps: str | float) -> str:
    """An SVG path, from its commands and coordinates."""
    return " ".join([step if isinstance(step, str) else number(step) for step in steps])


def prose(text: str) -> Content:
    """A sentence in which backquotes mark code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return text
    return [tag("code", part) if at % 2 else part for at, part in enumerate(parts)]


def _joined(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return escape(printable(content), quote=False)
    return "".join(map(_joined, content)) if content else ""
