"""Proves that state machines and sequence diagrams agree, or shows exactly how they do not.

The names below load on first use, so that the command line starts quickly.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from invcheck.api import Report, check, guard_satisfiable, load
    from invcheck.model.source import InputError
    from invcheck.monitoring import Recorder, monitor

__version__ = "0.1.0"
__all__ = ["InputError", "Recorder", "Report", "check", "guard_satisfiable", "load", "monitor"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'invcheck' has no attribute {name!r}")
    from importlib import import_module

    home = "monitoring" if name in ("Recorder", "monitor") else "api"
    return getattr(import_module(f"invcheck.{home}"), name)
