"""Giving machines to the lifelines of one diagram: by name where that tells, else by a guess."""

from collections.abc import Mapping
from functools import cached_property

from invcheck.model.findings import finding
from invcheck.model.machine import Machine
from invcheck.model.names import folders_between, loose
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.resolve.evidence import Evidence, evidence_in
from invcheck.model.resolve.guessing import Fit, Guesser
from invcheck.model.resolve.namesakes import Namesakes
from invcheck.model.resolve.nearby import NEARBY
from invcheck.model.resolve.vocabulary import Lexicon
from invcheck.model.scenario import Lifeline, Scenario
from logic.errors import did_you_mean

NO_MACHINE = "none"

_MOST_SHOWN = 6


class Caster:
    def __init__(self, catalog: Catalog, machines: Mapping[str, Machine], lexicon: Lexicon):
        self._catalog = catalog
        self._machines = machines
        self._lexicon = lexicon
        self._guesser = Guesser(machines, lexicon)

    def cast(self, scenario: Scenario, stated: Mapping[str, str]) -> tuple[Lifeline, ...]:
        """`stated` holds the machines that the user gave to lifelines outright."""
        sure, guesses, faint = dict(stated), {}, {}
        open_lines = [line for line in scenario.lifelines if line.name not in stated]
        shown = evidence_in(scenario) if open_lines else {}
        namesakes = {line.name: self._namesakes.of(line) for line in open_lines}
        for line in open_lines:
            if len(found := namesakes[line.name]) == 1:
                if found[0] not in self._machines:
                    raise AlreadyReported
                if line.machine or self._shares(line, shown[line.name], found[0]):
                    sure[line.name] = found[0]
                elif shown[line.name].marks or self._is_near(line, found[0]):
                    faint[line.name] = found[0]
            elif not found:
                self._report_misspelt_type(line)
        taken = set(sure.values())
        for line in (line for line in open_lines if line.name not in sure):
            fits = self._fits(line, shown[line.name], namesakes[line.name], scenario.name)
            if len(fits) > 1:
                self._report_tie(line, fits, scenario.name)
            elif fits and (fits[0].machine not in taken or fits[0].states):
                guesses[line.name] = fits[0]
        guesses = {n: fit for n, fit in guesses.items() if not self._relays(n, shown[n], guesses)}
        taken |= {fit.machine for fit in guesses.values()}
        sure |= {name: machine for name, machine in faint.items() if machine not in taken}
        return tuple(
            self._guessed(line, guesses[line.name], scenario.name)
            if line.name in guesses
            else line._replace(machine=sure.get(line.name, ""))
            for line in scenario.lifelines
        )

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes(self._catalog.machines.unique)

    def _is_near(self, lifeline: Lifeline, machine: str) -> bool:
        return folders_between(lifeline.span.file, self._machines[machine].span.file) <= NEARBY

    def _shares(self, lifeline: Lifeline, shown: Evidence, machine: str) -> bool:
        lexicon, bound = self._lexicon, lifeline._replace(machine=machine)
        return (
            shown.specified
            or any(lexicon.received_as(each, bound, lenient=True) for each in shown.received)
            or any(lexicon.sent_as(each, bound, lenient=True) for each in shown.sent)
            or self._guesser.fit(machine, self._guesser.clues(lifeline, shown)).size > 0
        )

    def _fits(self, lifeline: Lifeline, shown: Evidence, tied: list[str], title: str) -> list[Fit]:
        """Of machines that the name points to equally, the best; else the best of all."""
        clues = self._guesser.clues(lifeline, shown)
        if len(tied) < 2:
            return self._guesser.best(lifeline, clues, title)
        fits = [self._guesser.fit(name, clues) for name in tied if name in self._machines]
        most = max((fit.size for fit in fits), default=0)
        if most:
            return [fit for fit in fits if fit.size == most]
        near = any(self._is_near(lifeline, fit.machine) for fit in fits)
        matters = len(fits) > 1 and (lifeline.machine or shown.specified or near)
        return self._guesser.best(lifeline, clues, title) or (fits if matters else [])

    def _relays(self, name: str, shown: Evidence, guesses: Mapping[str, Fit]) -> bool:
        """Whether it only drives another lifeline that has the machine: it hears the triggers
        in replies alone, or hands each of them on."""
        fit = guesses[name]
        peers = {n for n, other in guesses.items() if other.machine == fit.machine and n != name}
        if fit.states or not peers:
            return False
        if not fit.addressed and any(guesses[peer].addressed for peer in peers):
            return True
        peers -= {message.sender for message in shown.received if message.kind != "reply"}
        passed = {loose(message.name) for message in shown.sent if message.receiver in peers}
        return all(loose(trigger) in passed for trigger in fit.triggers)

    def _guessed(self, lifeline: Lifeline, fit: Fit, scenario: str) -> Lifeline:
        evidence = {"it receives": fit.triggers, "it is marked": fit.states}
        details = [(caption, _some(names)) for caption, names in evidence.items() if names]
        warning = finding(
            "guessed-binding",
            lifeline.span,
            f"guessed that `{lifeline.name}` has the machine {fit.machine}",
            details=(("machine", self._place(fit)), *details),
            help="`invcheck init` writes this to a file for you to confirm; "
            "until then what is found on this lifeline is a warning",
            scenario=scenario,
        )
        self._catalog.findings.append(warning)
        return lifeline._replace(machine=fit.machine, guessed=True)

    def _report_tie(self, lifeline: Lifeline, fits: list[Fit], scenario: str) -> None:
        first, second = fits[0].machine, fits[1].machine
        warning = finding(
            "guessed-binding",
            lifeline.span,
            f"`{lifeline.name}` is not checked: its machine could be {first} or {second}",
            details=tuple(("machine", f"{f.machine} at {self._place(f)}") for f in fits[:2]),
            help=f"choose with `--bind '{lifeline.name}={second}'` or a `bind` line",
            scenario=scenario,
        )
        self._catalog.findings.append(warning)

    def _report_misspelt_type(self, line: Lifeline) -> None:
        """A type in the picture may be any class. One in an annotation was meant as a machine."""
        drawn = line.machine in line.label or line.machine in line.name or line.span.element
        if not drawn and (hint := did_you_mean(line.machine, self._machines)):
            message = f"there is no machine `{line.machine}` for `{line.name}`"
            self._catalog.warn(line.span, message, hint)

    def _place(self, fit: Fit) -> str:
        span = self._machines[fit.machine].span
        return f"{span.file}:{span.line}"


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(names[:_MOST_SHOWN]) + (", …" if len(names) > _MOST_SHOWN else "")
