"""Walking a folder as linters do: past what Git ignores, hidden folders and installed packages."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

lazy from pathspec import GitIgnoreSpec

type _Patterns = GitIgnoreSpec

_INSTALLED = ("node_modules", "bower_components", "site-packages", "__pycache__")


class _Rules(NamedTuple):
    """The patterns of one ignore file, and the folder that they are relative to."""

    base: str
    patterns: _Patterns

    def verdict(self, path: str) -> bool | None:
        return self.patterns.check_file(path[len(self.base) :]).include


def files_in(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """The files with these suffixes, in order of their paths.

    Links to folders are not followed, so none can loop. A folder that cannot be listed is given
    like a file, for reading it to fail.
    """
    root = folder.resolve()
    pending = [(folder, _as_base(root), _rules_above(root))]
    while pending:
        path, real, rules = pending.pop()
        if not real.endswith("/"):
            yield path
            continue
        try:
            entries = {entry.name: entry for entry in os.scandir(path)}
        except OSError:
            yield path
            continue
        if "pyvenv.cfg" in entries and path != folder:
            continue
        if ".gitignore" in entries:
            rules = (*rules, *_read_rules(path / ".gitignore", real))
        for name in sorted(entries, reverse=True):
            if entries[name].is_dir(follow_symlinks=False):
                inner, wanted = f"{real}{name}/", not (name[0] == "." or name in _INSTALLED)
            else:
                inner, suffix = real + name, name[name.rfind(".") :].lower()
                wanted = suffix in suffixes and _is_file(entries[name])
            if wanted and not _is_ignored(inner, rules):
                pending.append((path / name, inner, rules))


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file() and not entry.name.startswith("._")
    except OSError:
        return False


def _is_ignored(path: str, rules: tuple[_Rules, ...]) -> bool:
    """The innermost ignore file that speaks of the path decides."""
    verdicts = (each.verdict(path) for each in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_above(folder: Path) -> tuple[_Rules, ...]:
    """Those of the repository around the folder. Asking for a folder overrules any against it."""
    outwards = [folder, *folder.parents]
    top = next((at for at, each in enumerate(outwards) if os.path.lexists(each / ".git")), None)
    if top is None:
        return ()
    files = [(outwards[top], ".git/info/exclude")]
    files += [(each, ".gitignore") for each in outwards[top:0:-1]]
    found = [*_read_rules(base / name, _as_base(base)) for base, name in files]
    return tuple(rules for rules in found if not (top and rules.verdict(_as_base(folder))))


def _read_rules(file: Path, base: str) -> list[_Rules]:
    try:
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else []
    except OSError:
        return []
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    if not lines:
        return []
    readable = []
    for line in lines:
        with suppress(ValueError, re.error):  # Git passes over a pattern that it cannot read.
            GitIgnoreSpec.from_lines([line])
            readable.append(line)
    return [_Rules(base, GitIgnoreSpec.from_lines(readable))]


def _as_base(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"
