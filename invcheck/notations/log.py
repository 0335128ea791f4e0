"""A log in JSON Lines: one message a line, as in `{"from": "a", "to": "b", "name": "m"}`."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import IO, Any

from invcheck.model.log import Row
from invcheck.model.source import InputError, Span
from logic.limits import MOST_DIGITS
from logic.sorts import Number, exact

MOST_ROW_BYTES = 2**20

_EXAMPLE = 'a row is like {"from": "a", "to": "b", "name": "m", "args": [1]}'
_decode = json.JSONDecoder(parse_float=Decimal).raw_decode


class _Malformed(Exception):
    def __init__(self, cause: str, hint: str = _EXAMPLE, column: int = 1):
        self.cause = cause
        self.hint = hint
        self.column = column


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    """The lines, of which one that is too long is cut short instead of filling the memory."""
    return iter(partial(stream.readline, MOST_ROW_BYTES + 1), b"")


def read_rows(lines: Iterable[bytes], file: str) -> Iterator[Row]:
    """Each row as it is needed. The first that is malformed raises `InputError`."""
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if len(line) > MOST_ROW_BYTES:
                raise _Malformed(f"the row is longer than {MOST_ROW_BYTES // 2**20} MB", "")
            if text := line.decode().lstrip("\ufeff").strip():
                yield _row(number, _parsed(text), long=len(text) > MOST_DIGITS)
    except UnicodeDecodeError:
        raise InputError(Span(file, number), "the row is not UTF-8 text") from None
    except _Malformed as fault:
        raise InputError(Span(file, number, fault.column), fault.cause, fault.hint) from None


def write_row(row: Row) -> dict[str, Any]:
    """The JSON object for a row. A number that is not whole becomes a string such as `"61/2"`."""
    fields: dict[str, Any] = {"from": row.sender or None, "to": row.receiver or None}
    fields["name"] = row.name
    if row.args:
        fields["args"] = [str(arg) if isinstance(arg, Fraction) else arg for arg in row.args]
    return fields if row.half == "whole" else {**fields, "half": row.half}


def _parsed(text: str) -> Any:
    try:
        fields, end = _decode(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = f"the row is not JSON: {cause[0].lower()}{cause[1:]}"
        raise _Malformed(cause, column=error.colno) from None
    except RecursionError:
        raise _Malformed("the row is nested too deeply", "") from None
    except ValueError, ArithmeticError:
        raise _Malformed("a number in the row has too many digits", "") from None
    if end < len(text):
        raise _Malformed("text follows the row's JSON", "write one object a line", end + 1)
    return fields


def _row(number: int, fields: Any, *, long: bool) -> Row:
    if type(fields) is not dict:
        raise _Malformed("the row is not a JSON object")
    get = fields.get
    sender, receiver, name = get("from"), get("to"), get("name")
    half, args = get("half"), get("args")
    if type(name) is not str:
        raise _Malformed("`name` must be a string" if "name" in fields else "the row has no `name`")
    if type(sender) is not str or type(receiver) is not str:
        _check_ends(fields)
    if half not in (None, "send", "receive"):
        raise _Malformed('`half` must be "send" or "receive"', "leave it out for a whole message")
    if args is not None:
        if type(args) is not list:
            raise _Malformed("`args` must be a list")
        if args and (long or Decimal in map(type, args)):
            args = [_exactly(Decimal(a)) if type(a) in (int, Decimal) else a for a in args]
    return tuple.__new__(Row, (number, sender or "", receiver or "", name, half or "whole", args))


def _check_ends(fields: dict[str, Any]) -> None:
    if "from" not in fields and "to" not in fields:
        raise _Malformed("the row has neither `from` nor `to`")
    for end in ("from", "to"):
        if not isinstance(fields.get(end), str | None):
            raise _Malformed(f"`{end}` must be a lifeline's name, or null")


def _exactly(number: Decimal) -> Number:
    if abs(number.adjusted()) > MOST_DIGITS or len(str(number)) > MOST_DIGITS:
        raise _Malformed(f"an argument has more than {MOST_DIGITS:,} digits", "")
    return exact(Fraction(number))
