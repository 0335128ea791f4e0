"""Names as a notation can spell them."""

import re
from collections.abc import Container

_UNQUOTABLE = str.maketrans('"\\', "'/")


def identifier(name: str) -> str:
    if name.isidentifier():
        return name
    spelt = re.sub(r"\W+", "_", name)
    return spelt if spelt.isidentifier() else f"_{spelt}"


def one_line(name: str) -> str:
    """A name that can stand between quotes."""
    return " ".join(name.translate(_UNQUOTABLE).split())


def quoted(name: str) -> str:
    return name if name.isidentifier() else f'"{one_line(name)}"'


class Unique:
    """Hands out names, none twice and none that is `reserved` in lower case."""

    def __init__(self, reserved: Container[str] = ()):
        self._reserved = reserved
        self._uses: dict[str, int] = {}

    def __call__(self, wanted: str) -> str:
        name = wanted = f"{wanted}_" if wanted.lower() in self._reserved else wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted]}"
        self._uses[name] = 1
        return name
