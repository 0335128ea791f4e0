"""PlantUML's preprocessor."""

from invcheck.model.findings import Finding, finding
from invcheck.notations.scanning import Text


def preprocessed(lines: list[Text], warnings: list[Finding]) -> list[Text]:
    directives = [line for line in lines if line.text.startswith("!")]
    warnings += [finding("not-understood", line.span, "not preprocessed") for line in directives]
    return [line for line in lines if not line.text.startswith("!")]
