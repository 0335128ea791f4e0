"""Machines, scenarios, systems and what is found in them, as frozen data."""
