"""Coverage as text and as JSON."""

from collections.abc import Iterator
from math import floor
from typing import Any

from invcheck.model.coverage import Share, coverage
from invcheck.model.results import Results
from invcheck.report.characters import printable

HEADINGS = "Transitions exercised", "Messages checked"


def lines(results: Results) -> Iterator[str]:
    yield ""
    for heading, (whole, parts) in zip(HEADINGS, coverage(results), strict=True):
        yield f"{heading}: {ratio(whole)}"
        for name, share in parts.items():
            yield printable(f"  {name}: {ratio(share)}")
            for span, text in share.missed:
                yield printable(f"    missed {span.file}:{span.line}  {text}")


def document(results: Results) -> dict[str, Any]:
    def counted(share: Share) -> dict[str, Any]:
        return {"covered": share.covered, "total": share.total}

    def part(name: str, share: Share) -> dict[str, Any]:
        missed = [{"file": span.file, "line": span.line, "text": t} for span, t in share.missed]
        return {"name": name, **counted(share), "missed": missed}

    return {
        key: {**counted(whole), "parts": [part(*each) for each in parts.items()]}
        for key, (whole, parts) in coverage(results)._asdict().items()
    }


def ratio(share: Share) -> str:
    """Rounded down, so that only everything is 100%."""
    return f"{share.covered} of {share.total} ({floor(share.percent)}%)" if share.total else "none"
