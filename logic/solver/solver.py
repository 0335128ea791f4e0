"""Questions about typed terms, each asked once and within a budget.

An answer is `True`, `False` or `None` for unknown.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from logic import intervals, points
from logic.errors import DivisionByZero
from logic.evaluation import NeedsSolver, evaluate
from logic.fold import all_of, equal, substitute
from logic.limits import DEFAULT_EFFORT
from logic.solver.answers import Unreadable, read_model
from logic.solver.sessions import Context, SolverError
from logic.solver.smtlib import Writer
from logic.sorts import Value
from logic.terms import (
    FALSE,
    TRUE,
    App,
    Const,
    Term,
    Var,
    independent_parts,
    subterms,
    variables_in,
)
lazy from logic.solver.apart import Subprocess

Model = dict[Var, Value]

_ANSWERS = {"sat": True, "unsat": False}
_STEPS_A_SECOND = 400_000
_MOST_ROUNDED = 12
_FRESH_COST = 400
_UNKNOWN_COST = 60_000


class _ThreadState(threading.local):
    context: Context | None = None
    subprocess: Subprocess | None = None


_thread = _ThreadState()


class Solver:
    """`effort` counts Z3's own steps, so that results repeat. The clock is only a last resort.

    `spent` grows with each question by about what it costs, for searches to count in their budgets.
    """

    def __init__(self, effort: int = DEFAULT_EFFORT):
        self.effort = effort
        self.spent = 0
        # To Z3 a limit of 0 means none, and one past 32 bits is an error.
        self._budget = f"(set-option :reproducible-resource-limit {min(max(effort, 1), 2**32 - 1)})"
        self._decided: dict[Term, bool | None] = {TRUE: True, FALSE: False}
        self._possible: dict[Term, bool | None] = {TRUE: True, FALSE: False}
        self._own: Context | None = None

    def decide(self, formula: Term) -> bool | None:
        """Whether Z3 finds the formula satisfiable."""
        if formula not in self._decided:
            self._decided[formula] = self._ask(formula)
        return self._decided[formula]

    def possible(self, facts: Iterable[Term]) -> bool | None:
        """Whether the facts can hold together. Only the parts that need it go to Z3."""
        answer: bool | None = True
        for part in independent_parts(facts):
            formula = all_of(part)
            if formula not in self._possible:
                quick = intervals.satisfiable(formula)
                quick = points.satisfiable(formula) if quick is None else quick
                self._possible[formula] = self.decide(formula) if quick is None else quick
            if self._possible[formula] is False:
                return False
            answer = answer and self._possible[formula]
        return answer

    def model(self, facts: Iterable[Term], wanted: Iterable[Var] = ()) -> Model | None:
        """Small round values that make the facts true, checked by the plain evaluator.

        They depend on nothing but the question. `None` means that none were found.
        """
        model: Model = {var: var.sort.plainest() for var in wanted}
        for part in independent_parts(facts):
            formula = all_of(part)
            found = points.round_model(formula)
            if found is None:
                found = self._rounded(formula)
            if found is None or not self.holds(formula, found):
                return None
            model |= found
        return model

    def sample(self, formula: Term, wanted: Sequence[Var]) -> Model | bool | None:
        """Any values at all that satisfy the formula, quickly; else `False` or `None`."""
        writer = Writer()
        for var in wanted:
            writer.symbol(var)
        script = writer.assertion(formula)
        if writer.nonlinear or writer.quantified:
            return self._solved(writer, script, wanted)
        context = self._own = self._own or Context()
        try:
            context.limit(self._budget)
            answer = _ANSWERS.get(context.run(f"(push){script}(check-sat)").strip())
            found = read_model(context.run, writer, wanted) if answer else answer
            context.run("(pop)")
        except SolverError, Unreadable:
            self._own = found = None
        return found

    def holds(self, formula: Term, model: Mapping[Var, Value]) -> bool | None:
        """The formula's truth by the plain evaluator or, where that cannot tell, a fresh solver."""
        try:
            return bool(evaluate(formula, {var.name: value for var, value in model.items()}))
        except NeedsSolver, DivisionByZero:
            closed = substitute(formula, {var: Const(v, var.sort) for var, v in model.items()})
            return self.decide(closed)

    def run_apart(self, script: str, *, fresh: bool = True) -> str:
        """Run a script in a process that is killed if Z3 overruns its budget."""
        _thread.subprocess = _thread.subprocess or Subprocess()
        seconds = 2 + self.effort / _STEPS_A_SECOND
        return _thread.subprocess.run(self._budget + script, seconds, fresh=fresh)

    def _ask(self, formula: Term) -> bool | None:
        writer = Writer()
        script = writer.assertion(formula)
        self.spent += 3 + len(script) // 200
        if not (writer.nonlinear or writer.quantified):
            context = _thread.context = _thread.context or Context()
            try:
                context.limit(self._budget)
                answer = context.run(f"(push){script}(check-sat)(pop)").strip()
                if answer in _ANSWERS:
                    return _ANSWERS[answer]
            except SolverError:
                _thread.context = None
        solved = self._solved(writer, script, ())
        return solved if solved is None else solved is not False

    def _solved(self, writer: Writer, script: str, wanted: Sequence[Var]) -> Model | bool | None:
        """Solve in a fresh context, where earlier questions have no say."""
        check = "(check-sat)"
        if writer.quantified and not writer.has_maps and not writer.nonlinear:
            check = "(check-sat-using (or-else (then qsat fail-if-undecided) smt))"
        run: Callable[[str], str]
        self.spent += _FRESH_COST
        with suppress(SolverError, Unreadable):
            if writer.nonlinear or (writer.quantified and writer.has_maps):
                answer, run = self.run_apart(script + check), partial(self.run_apart, fresh=False)
            else:
                run = Context().run
                answer = run(self._budget + script + check)
            satisfiable = _ANSWERS.get(answer.strip())
            self.spent += _UNKNOWN_COST * (satisfiable is None)
            return read_model(run, writer, wanted) if satisfiable else satisfiable
        return None

    def _rounded(self, formula: Term) -> Model | None:
        """Z3's model, after pinning each number to the roundest value that Z3 allows."""
        wanted = variables_in(formula)
        numbers = [var for var in wanted if var.sort.numeric][:_MOST_ROUNDED]
        for number in (*numbers, *_entries_read(formula)[:_MOST_ROUNDED]):
            if (pinned := self._pinned(formula, number)) is None:
                break
            formula = pinned
        writer = Writer()
        found = self._solved(writer, writer.assertion(formula), wanted)
        return found if isinstance(found, dict) else None

    def _pinned(self, formula: Term, number: Term) -> Term | None:
        """`None` if Z3 gives out, as it then would on the other numbers too."""
        values = points.round_guesses(number, formula)[:4] if type(number) is Var else (0, 1, -1)
        for value in values:
            pinned = all_of((formula, equal(number, Const(value))))
            if (answer := self.decide(pinned)) is not False:
                return pinned if answer else None
        return formula


def _entries_read(formula: Term) -> list[Term]:
    """The numbers that it reads from maps, at keys that no quantifier binds."""
    reads = (part for part in subterms(formula) if isinstance(part, App) and part.op == "select")
    return [read for read in reads if read.sort.numeric and read.variables <= formula.variables]
