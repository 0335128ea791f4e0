"""From a label as it is typed to the words that its picture shows."""

import re
import unicodedata
lazy from html import unescape
lazy from html.entities import html5

from invcheck.notations.scanning import Text

BREAK = "\v"
"""A line break in the picture. It is white space, and does not move a `Text` to another line."""

LINE_BREAK = re.compile(r"[\v\n]")

_MAY_HOLD_MARKUP = re.compile(r'[\\<`~&#%（]|:fa-|\*\*|__|//|""|--|\[\[')
_TAGS = (
    "b|i|u|s|w|a|p|em|strong|code|tt|color|font|size|back|sub|sup|plain|del|strike|small|big"
    "|span|div|center|img|text"
)
_SPACING = r"\\[\\nlrt]|(?i:</?br\s*+/?>)|%(?:n|newline|breakline)\(\)"
_MARKUP = (
    r"[\\~](?P<escaped>[\\~*_\"/[\]<#-])(?<!~~)"
    r"|(?P<entity>&#?\w{1,32};|#\w{1,32};|<U\+[0-9A-Fa-f]{4,6}>)"
    rf"|(?i:</?(?:{_TAGS})(?:(?:[:=]|\s+#|\s+\w+=(?!=))[^<>]{{0,300}})?>)|<[&$:][\w:*.,=-]+>|`"
    r"|\bfa[bklrs]?:fa-[\w-]++"
    r"|\[\[[^\s\[\]{}]{0,500}(?:\{[^{}]{0,300}\})?\s*(?P<link>[^\[\]]{0,300})\]\]"
    r"|\[(?P<anchor>[^\[\]]{1,300})\]\(https?://[^\s()]{1,500}\)"
    r"|(?:(?P<pair>\*\*)|(?<![\w:])(?P<spaced>__|//|\"\"|--|~~)(?![,;)]))"
    r"(?P<stressed>\S.{0,500}?)(?<=\S)(?(pair)\*\*|(?P=spaced))"
)
_NUMBERING = re.compile(
    r"(?:(?i:step )?\d+(?:\.\d+)*+[a-z]?[.):、．]"
    r"|\d+(?:\.\d+)++(?=\s)|\(\d+\)|[①-⑳❶-❿])\s*(?=[^\d\s])"
)
_QUALIFIERS = re.compile(r"(?:\w+::\s*)+(?=[~\w])")
_WRAPPERS = {'"': '"', "'": "'", "<": ">", "«": "»", "“": "”", "‘": "’"}


def plain(text: Text) -> Text:
    """The text without its markup, with `BREAK` where the picture starts a new line."""
    if not _MAY_HOLD_MARKUP.search(text.text):
        return text
    words = re.sub(_SPACING, _space, text.text.replace("（", "(").replace("）", ")"))
    if _MAY_HOLD_MARKUP.search(words):
        words = re.sub(_MARKUP, _shown, words)
    return Text(words, text.start)


def unbroken(text: Text) -> Text:
    return Text(text.text.replace(BREAK, " "), text.start) if BREAK in text.text else text


def one_line(words: str) -> str:
    return " ".join(words.split())


def unnumbered(text: Text) -> Text:
    number = _NUMBERING.match(text.text)
    return text[number.end() :] if number else text


def bare_name(words: str) -> str:
    """A name without the quotes around it or the `Class::` before it."""
    name = one_line(words)
    for _ in range(2):
        closer = _WRAPPERS.get(name[:1])
        if closer and len(name) > 2 and name[-1] == closer and closer not in name[1:-2]:
            name = name[1:-1].strip()
    qualifiers = _QUALIFIERS.match(name)
    return name[qualifiers.end() :] if qualifiers else name


def _space(escape: re.Match[str]) -> str:
    """As long as what it stands for, so that what follows keeps its column."""
    written = escape[0]
    return (
        written if written == "\\\\" else (" " if written == "\\t" else BREAK).ljust(len(written))
    )


def _shown(markup: re.Match[str]) -> str:
    if markup["entity"]:
        return _character(markup[0])
    inner = markup["stressed"] or markup["link"] or markup["anchor"]
    return re.sub(_MARKUP, _shown, inner) if inner else markup["escaped"] or ""


def _character(entity: str) -> str:
    name = entity.lstrip("&#")
    if entity.startswith("<"):
        character = unescape(f"&#x{entity[3:-1]};")
    elif name[:-1].isdecimal() or entity.startswith("&#"):
        character = unescape(f"&#{name}")
    else:
        character = html5.get(name, entity)
    return " " if character.isspace() else unicodedata.normalize("NFC", character)
