"""Proves that state machines and sequence diagrams agree, or shows exactly how they do not.

The names below load on first use, so that the command line starts quickly.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from invcheck.api import Report, check, guard_satisfiable, load
    from invcheck.model.source import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "Report", "check", "guard_satisfiable", "load"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'invcheck' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("invcheck.api"), name)
