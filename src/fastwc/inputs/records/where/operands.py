"""The VALUE of a condition: which kinds it may be of, and what it is beside one column."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from fastwc.errors import UsageError
from fastwc.inputs.records.values.numbers import (
    COMMA,
    Durations,
    Numbers,
    is_currency,
    is_number,
    number_forms,
    unit_of,
)
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.spellings import Clues, Form, Kind, Spelling, candidates
from fastwc.inputs.records.values.times import Times
from fastwc.inputs.records.values.types import text_bytes

_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|[ey]|ust|t?ember|ober)?"
)
_ADDRESS = r"\d+(?:\.\d+){3}"
# What is surely meant as a value, even beside `=`. Other texts, such as `7b` or `1234-5`, may be
# names.
_SURE = (
    r"[+-]?[\d.]+(?:[eE][+-]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?|[\d.hmsunµμ]+[hms]"
    r"|\d{4}-\d\d-\d\d.*|\d\d?/\w{1,3}/\d{4}.*"
)
# These have no kind, but were written as a number or a time, or as several.
_LIST = r"(?is)[-+]?\d[\d.:/-]*\s+(?:or|and)\s+[-+<>=!]*\s*\d[\d.:/-]*"
_ATTEMPT = (
    rf"(?is)(?!{_ADDRESS}$|\d+\.\d+\.\d$|0\.\d+\.\d+$)(?:[-+($€£]*\d[-+\d_,.' )]*|0x[\da-f]+"
    r"|[-+]?\d[\d.,]*(?:\s.*|[;&|<>=].*)|\d{1,4}(?:[-/.]\d\d?){2}.*|\d\d?(?:/\d\d?|:\d).*"
    rf"|\d\d?[-/ ]?{_MONTH}.*|{_MONTH}[-/ ]+\d.*|\d{{4}}-?[WQ]\d.*|now\b.*|today|yesterday)"
)


def classify(
    operands: list[str], is_equality: bool, time_format: str, has_texts: bool
) -> tuple[Reading | None, list[str], list[str]]:
    """Return the step that a condition needs, its operands that are texts, and those of a kind.

    Beside `=`, an operand that may be a name is both, and no value of the column is a fault.
    """
    kinds = {operand: kinds_of(operand, Clues(time_format=time_format)) for operand in operands}
    for operand in operands:
        if not kinds[operand] and re.fullmatch(_LIST if is_equality else _ATTEMPT, operand):
            raise UsageError(
                f"{operand!r} is no number or time that fastwc knows; write one such as 1500, "
                "250ms or 2025-03-01 14:30, or put quotes around it to compare it as text"
            )
    if not (values := [operand for operand in operands if kinds[operand]]):
        return None, operands, []
    texts = [text for text in operands if text not in values or not re.fullmatch(_SURE, text)]
    texts = texts if is_equality else []
    shared = tuple(kind for kind in kinds[values[0]] if all(kind in kinds[v] for v in values))
    if not shared and texts:
        return None, operands, []
    if not shared:
        raise UsageError("the list has values of different kinds; quotes make them text")
    unit = unit_of(text_bytes(values[0])) or ()
    return Reading(shared, is_tolerant=has_texts or bool(texts), unit=unit), texts, values


def kinds_of(operand: str, clues: Clues) -> tuple[Kind, ...]:
    """Return the kinds that an operand can be read as. It is text if there are none.

    >>> [kinds_of(text, Clues()) for text in ("1,5", "20250301", "2m", "10.200.100.100")]
    [('number',), ('number', 'time'), ('duration',), ()]
    """
    text = text_bytes(operand)
    if re.fullmatch(_ADDRESS, operand):
        return ()
    if Durations().read(text) is not None and operand != "0":
        return ("duration",)
    kinds: list[Kind] = ["number"] if is_number(text) else []
    if not kinds or len(operand) >= len("20250301"):
        times: tuple[Kind, ...] = ("time", "time of day")
        kinds += [kind for kind in times if next(_times(kind, text, clues), None)]
    return tuple(kinds)


def read(operand: str, spelling: Spelling, clues: Clues) -> Decimal:
    """Return an operand's value beside a column. `clues` are those of the options alone."""
    text, own = text_bytes(operand), spelling.forms[0]
    if spelling.kind in ("number", "duration"):
        number = Durations().read(text)
        return _number(operand, own, clues) if number is None else number
    if (number := spelling.read(text)) is not None:
        return number
    forms = [*_times(spelling.kind, text, clues._replace(zone=spelling.zone))]
    if isinstance(forms[0], Times) and forms[0].has_date and not forms[0].has_year:
        raise UsageError(f"{operand!r} has no year; write it as in 2025-03-01 14:30")
    readings = [form.read(text) for form in forms]
    assert readings[0] is not None
    if len(set(readings)) > 1:
        raise UsageError(f"{operand!r} may have its day or its month first; write it as 2025-03-01")
    return readings[0]


def _number(operand: str, own: Form, clues: Clues) -> Decimal:
    text = text_bytes(operand)
    unit = "".join(unit_of(text) or ())
    own_unit = own.before + own.after if isinstance(own, Numbers) else "seconds"
    if unit and unit != own_unit and (own_unit or not is_currency(unit)):
        has = f"is in {own_unit}" if own_unit else "has none"
        raise UsageError(f"{operand!r} has the unit {unit}, but the column {has}")
    with_point, with_comma = (form.read(text) for form in number_forms(text))
    if with_point is None or (with_comma is not None and clues.mark == COMMA):
        assert with_comma is not None
        return with_comma
    if with_comma not in (None, with_point) and isinstance(own, Numbers) and own.mark == COMMA:
        raise UsageError(
            f"{operand!r} has two readings beside a column with a decimal comma; give `--decimal ,`"
        )
    return with_point


def _times(kind: Kind, text: bytes, clues: Clues) -> Iterator[Form]:
    """Yield the forms of the first spelling that reads a text: one, or two rivals."""
    for spelling in candidates(kind, b"", clues):
        forms = [form for form in spelling.rivals or spelling.forms if _reads(form, text)]
        if forms:
            zone = clues.zone if kind == "time" else 0
            for form in forms if spelling.rivals else forms[:1]:
                yield form._replace(zone=zone or 0) if isinstance(form, Times) else form
            return


def _reads(form: Form, text: bytes) -> bool:
    """Compiling every format would slow the start, so its marks are looked for first."""
    marks = re.sub("%.|[A-Za-z]", "", form.format) if isinstance(form, Times) else ""
    return set(text_bytes(marks)) - set(b'[]"') <= set(text) and form.read(text) is not None
