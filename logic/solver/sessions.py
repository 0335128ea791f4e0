"""Running SMT-LIB on a Z3 context in this process."""

import sys

lazy from z3 import z3core


class SolverError(RuntimeError):
    """Z3 refused a script, or ran out of memory."""


class Context:
    """One Z3 context. It must stay on one thread."""

    def __init__(self) -> None:
        self._z3 = z3core
        self._budget = ""
        self._context = z3core.Z3_mk_context_rc(None)
        self._handler = z3core.Z3_set_error_handler(self._context, lambda *_: None)
        # Otherwise Z3 takes Ctrl-C for itself, and answers `unknown`.
        z3core.Z3_global_param_set("ctrl_c", "false")

    def limit(self, budget: str) -> None:
        """Run the command that sets the budget, unless it was the last to be set."""
        if budget != self._budget:
            self.run(budget)
            self._budget = budget

    def run(self, script: str) -> str:
        try:
            answer: str = self._z3.Z3_eval_smtlib2_string(self._context, script)
        except self._z3.Z3Exception as error:
            raise SolverError(str(error)) from None
        return answer

    def __del__(self) -> None:
        if not sys.is_finalizing():
            self._z3.Z3_del_context(self._context)
