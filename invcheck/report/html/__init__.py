"""One page that needs no network and no other program: diagrams, verdicts and evidence."""

from invcheck.report.html.page import render

__all__ = ["render"]
