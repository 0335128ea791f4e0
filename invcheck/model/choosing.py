"""Which of a model's scenarios is meant."""

from invcheck.model.document import Model
from invcheck.model.scenario import Scenario
from logic.errors import did_you_mean


class NoSuchScenario(LookupError):
    """The files hold no scenario of that name, or several where none was named."""


def chosen_scenario(model: Model, name: str | None) -> Scenario:
    """The scenario of that name, or else the only one to which no other refers."""
    outermost = [each for each in model.scenarios.values() if not each.referenced]
    if name is not None and name in model.scenarios:
        return model.scenarios[name]
    if name is None and len(outermost) == 1:
        return outermost[0]
    if not model.scenarios:
        raise NoSuchScenario("found no scenario")
    choices = did_you_mean(name or "", model.scenarios) or f"there are {', '.join(model.scenarios)}"
    problem = f"no scenario is named `{name}`" if name else "name one of the scenarios"
    raise NoSuchScenario(f"{problem}: {choices}")
