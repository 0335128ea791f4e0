"""Proves that state machines and sequence diagrams agree, or shows exactly how they do not."""

from invcheck.version import __version__ as __version__
lazy from invcheck.api import Report, check, guard_satisfiable, load
lazy from invcheck.model.source import InputError
lazy from invcheck.monitoring import Recorder, monitor

__all__ = ["InputError", "Recorder", "Report", "check", "guard_satisfiable", "load", "monitor"]
