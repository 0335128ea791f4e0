"""What must hold of every formula, tried on random ones."""

import pytest

from logic import points
from logic.definedness import defined, truly
from logic.errors import FormulaError
from logic.fold import all_of, equal, negate, substitute
from logic.pcnf import stages, to_pcnf
from logic.printing import show
from logic.queries import typed
from logic.solver import Solver
from logic.sorts import REAL
from logic.syntax import parse
from logic.terms import FALSE, TRUE, App, Const, Quant, is_connective, subterms
from tests.logic.formulas import SORTS, UNDEFINED, VARS, Formulas, outcome, read

BATCHES = pytest.mark.parametrize("batch", range(4))


def samples(batch, count, **kinds):
    return (Formulas(1_000 * batch + number, **kinds) for number in range(count))


def defined_cases(source, term, count=6):
    cases = [(values, outcome(term, values)) for values in (source.values() for _ in range(count))]
    return [(values, value) for values, value in cases if value != UNDEFINED]


def pinned(values):
    """The variables held to their values by equations, which leaves the computing to Z3."""
    return [equal(VARS[name], Const(value, SORTS[name])) for name, value in values.items()]


def test_the_random_formulas_use_every_operator_and_have_every_outcome():
    terms = [(source, source.formula()) for source in samples(0, 60)]
    parts = list(subterms(*[term for _, term in terms]))
    assert {part.op for part in parts if isinstance(part, App)} == set(
        "not and or implies iff if == != < <= > >= + * / neg abs min max div mod select".split()  # noqa: SIM905
    )
    assert any(isinstance(part, Quant) and part.bounds for part in parts)
    assert {outcome(term, source.values()) for source, term in terms} == {True, False, UNDEFINED}


@BATCHES
def test_show_parses_back(batch):
    for source in samples(batch, 60):
        term = source.formula()
        for symbols in (False, True):
            again = read(show(term, symbols=symbols))
            for values in (source.values() for _ in range(3)):
                assert outcome(again, values) == outcome(term, values), term


@BATCHES
def test_text_gets_the_types_that_its_term_does(batch):
    def types_for(formula):
        try:
            return typed(formula)
        except FormulaError as error:
            return error.message

    for source in samples(batch, 100):
        text = show(source.formula(2))
        assert types_for(text) == types_for(parse(text)), text


@BATCHES
def test_folding_keeps_values(batch):
    for source in samples(batch, 100):
        term = source.term(REAL, 4) if source.chance.random() < 0.3 else source.formula()
        for values, value in defined_cases(source, term, 3):
            known = source.chance.sample(sorted(values), source.chance.choice((0, 5, len(values))))
            folded = substitute(term, {VARS[n]: Const(values[n], SORTS[n]) for n in known})
            assert outcome(substitute(folded, {}), values) in (value, UNDEFINED), term
            closed = {VARS[name]: Const(each, SORTS[name]) for name, each in values.items()}
            assert substitute(folded, closed) is Const(value), term


@BATCHES
def test_defined_says_when_the_evaluator_has_a_value(batch):
    for source in samples(batch, 100):
        term, values = source.formula(), source.values()
        assert outcome(defined(term), values) == (outcome(term, values) != UNDEFINED), term


@BATCHES
def test_the_evaluator_agrees_with_z3(batch):
    solver = Solver()
    for source in samples(batch, 25, linear=batch > 0):
        term, values = source.formula(3), source.values()
        held = pinned({var.name: values[var.name] for var in term.variables})
        outcomes = {True: truly(term), False: truly(negate(term)), UNDEFINED: negate(defined(term))}
        possible = {key: solver.decide(all_of((*held, each))) for key, each in outcomes.items()}
        assert possible == {key: key == outcome(term, values) for key in outcomes}, (term, values)


@BATCHES
def test_a_model_makes_its_formula_true_and_the_short_cut_agrees_with_z3(batch):
    solver = Solver()
    for source in samples(batch, 25, linear=True, ranges=False):
        formula = substitute(truly(source.formula(3)), {})
        answer, model = solver.decide(formula), solver.model([formula])
        assert points.satisfiable(formula) in (answer, None), formula
        assert answer == (model is not None), formula
        if answer:
            assert outcome(formula, {var.name: value for var, value in model.items()}) is True


@BATCHES
def test_prenex_cnf_keeps_the_meaning_at_each_stage_and_its_text_parses_back(batch):
    solver = Solver()
    for source in samples(batch, 20, linear=True):
        term = substitute(source.formula(3), {}, folding=False)
        forms = [*(form for _, form in stages(term)), read(str(to_pcnf(term)))]
        for values, value in defined_cases(source, term, 2):
            closed = {VARS[name]: Const(each, SORTS[name]) for name, each in values.items()}
            for form in dict.fromkeys(forms):
                assert solver.decide(substitute(form, closed)) is value, (term, form)


@BATCHES
def test_clauses_hold_only_literals_and_each_name_is_bound_once(batch):
    for source in samples(batch, 50):
        term = source.formula(3)
        pcnf = to_pcnf(term)
        free = [var.name for var in pcnf.term.variables]
        names = free + [binder.var.name for binder in pcnf.prefix]
        assert len(names) == len(set(names)), term
        for literal in (literal for clause in pcnf.clauses for literal in clause):
            atom = literal.args[0] if isinstance(literal, App) and literal.op == "not" else literal
            assert not (is_connective(atom) or isinstance(atom, Quant) or atom in (TRUE, FALSE))
