"""Z3 behind one small class. Everything goes to it as SMT-LIB text."""

from logic.solver.solver import Solver

__all__ = ["Solver"]
