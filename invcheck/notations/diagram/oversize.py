"""A formula that is past the parser's limits, which must not be taken for words."""

import re

from invcheck.model.source import Guard, InputError
from invcheck.notations.label import read_guard
from invcheck.notations.scanning import Text, read_formula
from logic.limits import MOST_DIGITS

_PAST_A_LIMIT = re.compile(r"the \w+ (?:is nested more|is longer|has more) than \d")


def is_oversize(error: InputError) -> bool:
    return bool(_PAST_A_LIMIT.match(error.message))


def guard_or_words(text: Text) -> Guard:
    if len(text.text) > MOST_DIGITS and not text.text.startswith('"'):
        try:
            return read_formula(text)
        except InputError as error:
            if is_oversize(error):
                raise
    return read_guard(text, lenient=True)
