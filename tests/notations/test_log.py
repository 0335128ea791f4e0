import io
from fractions import Fraction

import pytest

from invcheck.model.log import Row
from invcheck.model.source import InputError
from invcheck.notations.log import MOST_ROW_BYTES, lines_of, read_rows

GOOD = b'{"from": "a", "to": null, "name": "m", "args": [0.1, 2.0, 1e3, true]}'


def read(data):
    return list(read_rows(lines_of(io.BytesIO(data)), "log"))


def test_numbers_are_exact_and_a_missing_end_is_empty():
    assert read(GOOD) == [Row(1, "a", "", "m", "whole", [Fraction(1, 10), 2, 1000, True])]
    assert read(b'{"to": "b", "name": "m", "half": "receive"}') == [Row(1, "", "b", "m", "receive")]


def test_line_ends_a_bom_blank_lines_and_extra_keys_change_nothing():
    extra = b'{"at": 1e999999, "event": [NaN], ' + GOOD[1:]
    rows = read(b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n \t\r\n\t" + extra + b" \r\n")
    assert rows == [read(GOOD)[0]._replace(line=line) for line in (1, 4)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a -> b : m", "the row is not JSON: expecting value"),
        (b'{"from": "a", "to": "b', "the row is not JSON: unterminated string"),
        (GOOD + b",", "text follows the row's JSON"),
        (b'["a", "b", "m"]', "the row is not a JSON object"),
        (b'{"from": "a", "to": "b"}', "the row has no `name`"),
        (b'{"from": "a", "to": "b", "name": 3}', "`name` must be a string"),
        (b'{"source": "a", "name": "m"}', "the row has neither `from` nor `to`"),
        (b'{"from": "a", "to": 0, "name": "m"}', "`to` must be a lifeline's name, or null"),
        (b'{"from": "a", "name": "m", "args": {"n": 1}}', "`args` must be a list"),
        (b'{"from": "a", "name": "m", "half": []}', '`half` must be "send" or "receive"'),
        (GOOD.replace(b"1e3", b"1e999999999"), "an argument has more than 1,000 digits"),
        (GOOD.replace(b"1e3", b"9" * 1001), "an argument has more than 1,000 digits"),
        (GOOD.replace(b"1e3", b"9" * 5000), "a number in the row has too many digits"),
        (b"[" * 900_000, "the row is nested too deeply"),
        (b" " * MOST_ROW_BYTES + GOOD, "the row is longer than 1 MB"),
        (GOOD.replace(b'"a"', b'"\xe9"'), "the row is not UTF-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_row_gets_its_line_and_cause(row, cause):
    with pytest.raises(InputError) as caught:
        read(GOOD + b"\n\n" + row + b"\n" + GOOD)
    assert (caught.value.span.line, caught.value.message) == (3, cause)
