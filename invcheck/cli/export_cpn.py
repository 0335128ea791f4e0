"""`invcheck export --to cpn`."""

import argparse

from invcheck.cli.shared import UsageError, pick
from invcheck.model.document import Model
from invcheck.notations.cpn import cpn_file
from invcheck.semantics.petri.net import net_of
from invcheck.semantics.petri.values import Inexpressible
from invcheck.semantics.wiring import Wiring, systems_in
from logic.solver import Solver


def cpn_text(model: Model, args: argparse.Namespace) -> str:
    system = pick(systems_in(model, every=bool(args.system)), args.system, "system")
    try:
        return cpn_file(net_of(Wiring(system, model.machines), Solver()))
    except Inexpressible as error:
        raise UsageError(str(error)) from None
