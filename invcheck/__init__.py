"""Proves that state machines and sequence diagrams agree, or shows exactly how they do not."""

lazy from invcheck.api import Report, check, guard_satisfiable, load
lazy from invcheck.model.source import InputError
lazy from invcheck.monitoring import Recorder, monitor

__version__ = "0.1.0"
__all__ = ["InputError", "Recorder", "Report", "check", "guard_satisfiable", "load", "monitor"]
