"""Constrained Horn clauses, for Z3's Spacer."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from logic.solver.smtlib import Writer, sort_text
from logic.solver.solver import Solver
from logic.sorts import Sort
from logic.terms import Term, variables_in


class Atom(NamedTuple):
    relation: int
    args: Sequence[Term]


class Clause(NamedTuple):
    """`premise` and `condition` imply `head`. No premise is true, and no head is false."""

    premise: Atom | None
    condition: Term
    head: Atom | None


def is_safe(
    relations: Mapping[int, Sequence[Sort]], clauses: Iterable[Clause], solver: Solver
) -> bool | None:
    """Whether false cannot be derived."""
    writer = Writer()

    def atom(each: Atom | None, otherwise: str) -> str:
        if each is None:
            return otherwise
        args = map(writer.write, each.args, relations[each.relation], strict=True)
        return f"(r{each.relation} {' '.join(args)})" if each.args else f"r{each.relation}"

    lines = ["(set-logic HORN)"]
    for relation, sorts in relations.items():
        lines.append(f"(declare-fun r{relation} ({' '.join(map(sort_text, sorts))}) Bool)")
    for premise, condition, head in clauses:
        args = [*each.args for each in (premise, head) if each]
        variables = variables_in(condition, *args)
        body = [atom(premise, "true"), *map(writer.domain, variables), writer.write(condition)]
        rule = f"(=> (and {' '.join(body)}) {atom(head, 'false')})"
        rule = f"(forall ({writer.binders(variables)}) {rule})" if variables else rule
        lines.append(f"(assert {rule})")
    for generalising in ("true", "false"):
        check = f"(check-sat-using (using-params horn :spacer.global {generalising}))"
        answer = solver.run_apart("\n".join([*lines, check])).strip()
        if answer in ("sat", "unsat"):
            return answer == "sat"
    return None
