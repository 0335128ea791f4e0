"""A finding as plain lines, for formats that have one field for all of its text."""

from invcheck.model.findings import Finding
from invcheck.report.wording import evidence


def in_full(found: Finding) -> str:
    rows = (f"{caption}: {text}" if caption else f"  {text}" for caption, text in evidence(found))
    return "\n".join([found.message, *rows])
