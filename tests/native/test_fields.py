from itertools import product
from random import Random

import oracle
import pytest
import samples
from tight import PLACES, before_guard, held_by

from _fastwc.count.table import Table
from _fastwc.cut.fields import FieldCutter

LISTS = {
    "1": [(1, 1)],
    "2": [(2, 2)],
    "3,1": [(3, 3), (1, 1)],
    "2-": [(2, -1)],
    "1-2": [(1, 2)],
    "2-3": [(2, 3)],
    "-1": [(-1, -1)],
    "-3-2": [(-3, 2)],
}


def assert_right(kernel, data, place, field, delimiter, quoted):
    table = Table(7)
    FieldCutter(kernel, LISTS[field], delimiter.encode(), quoted).cut(place(data), table)
    expected = oracle.in_block(data, field=field, delimiter=delimiter or None, quoted=quoted)
    assert held_by(table) == expected, (field, delimiter, quoted)


@pytest.mark.parametrize("place", PLACES)
def test_fields_equal_the_oracle(kernel, place):
    random = Random(1)
    for _ in range(80):
        data = random.choice([samples.prose, samples.raw_text])(random)
        delimiter = random.choice(["", "", ",", "\t", "::", "qq", "\xa0"])
        quoted = random.random() < 0.5 and not delimiter
        assert_right(kernel, data, place, random.choice([*LISTS]), delimiter, quoted)


def test_every_short_line_of_quotes_and_backslashes(kernel):
    alphabet = b'a"\\ '
    data = b"\n".join(bytes(line) for size in range(7) for line in product(alphabet, repeat=size))
    for field in ("1", "2-"):
        assert_right(kernel, data, before_guard, field, "", True)


@pytest.mark.parametrize("last", [b'"', b'"a\\', b'"a"', b"a,", b"a:", b" "])
def test_a_block_may_end_anywhere_in_a_field(kernel, last):
    for place, delimiter in product(PLACES, ["", ",", "::"]):
        assert_right(kernel, last, place, "-1", delimiter, not delimiter)


def test_many_lines_and_long_fields_fill_the_batches(kernel):
    data = b"a b\n" * 3000 + (b"a " + b"q" * 3000 + b"\n") * 30
    assert_right(kernel, data, before_guard, "2", "", False)


@pytest.mark.parametrize("gap", [b" ", b"  ", b"\t", b" \t"])
def test_a_range_has_single_spaces_wherever_the_blanks_lie_in_a_mask(kernel, gap):
    lines = [
        b"a" * first + b" " + b"b" * second for first in (1, 63, 64) for second in range(58, 68)
    ]
    data = b"\n".join(line + gap + last for line in lines for last in (b"", b"c", b"c d"))
    for field in ("2", "2-", "2-3"):
        assert_right(kernel, data, before_guard, field, "", False)


@pytest.mark.parametrize("odd", [b"  ", b"\t", b" \n", b" "], ids=repr)
def test_an_open_range_is_joined_anew_wherever_its_blanks_are_odd(kernel, odd):
    for size in range(1, 130):
        data = b"a b " + b"c" * size + odd + b"d e\nf"
        table = Table(7)
        FieldCutter(kernel, [(2, -1)], b"", False).cut(before_guard(data), table)
        assert held_by(table) == oracle.in_block(data, field="2-"), data


@pytest.mark.parametrize("size", [4097, 8192, 9000])
@pytest.mark.parametrize(("delimiter", "quote"), [(b"", b""), (b"", b'"'), (b"::", b"")])
def test_a_line_may_have_more_fields_than_are_held_at_once(kernel, size, delimiter, quote):
    fields, joint = [b"%d" % n for n in range(1, size + 1)], delimiter or b" "
    line = joint.join(quote + field + quote for field in fields)
    for ranges, expected in [
        ([(-1, -1), (1, 1), (4097, 4097)], [fields[-1], b"1", b"4097"]),
        ([(4096, -2)], fields[4095:-1]),
        ([(4097, -1)], fields[4096:]),
    ]:
        table, cutter = Table(7), FieldCutter(kernel, ranges, delimiter, bool(quote))
        cutter.cut(before_guard(b"%s\nshort\n%s" % (line, line)), table)
        assert held_by(table) == {joint.join(expected): 2}
