from random import Random

import oracle
import pytest
import samples
from tight import PLACES, before_guard, on_heap

from fastwc._native.jsonl import pick_field

RECORD = rb'{"id":-1.5e+3, "text": "a\u00e9\ud83d\ude00\n\"b\\", "x": [true,false,null,{"y":0}]}'


def text_of(line, column="text"):
    record = oracle.parse_record(oracle.to_text(line)) if line.strip() else None
    return b"".join(oracle.to_bytes(value) + b"\n" for value in oracle.values(record, column))


def pick_natively(kernel_name, line):
    """Return a line's text, or None if the line is left to Python."""
    text, found = pick_field(kernel_name, before_guard(line), b"text", lambda *_: b"")
    return None if found is None else bytes(text)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("column", ["text", "a.b", "tags"])
def test_picked_text_equals_the_oracle(kernel_name, place, column):
    random = Random(1)
    data = b"".join(samples.json_lines(random) for _ in range(20)).rstrip()
    text, _ = pick_field(
        kernel_name, place(data), column.encode(), lambda a, b: text_of(data[a:b], column)
    )
    assert bytes(text) == b"".join(text_of(line, column) for line in data.splitlines())


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (RECORD, 'aé😀\n"b\\\n'.encode()),
        (rb'{"text":"\b\f\r\t\/\u0000\u07FF\u0800"}', "\b\f\r\t/\0\u07ff\u0800\n".encode()),
        (b'{"text": 1.50E2}', b"1.50E2\n"),
        (b'{"text": false}', b"false\n"),
        (b'{"text": null}', b""),
        (b'{"inner": {"text": "no"}, "texts": "no"}', b""),
        (b'{"text": "first", "text": "last"}', b"last\n"),
        (b' {"text" :\t"\xff"} ', b"\xff\n"),
    ],
)
def test_plain_records_need_no_python(kernel_name, line, text):
    assert pick_natively(kernel_name, line) == text


def test_no_record_that_is_cut_short_is_taken(kernel_name):
    assert [
        n for n in range(len(RECORD)) if pick_natively(kernel_name, RECORD[:n]) is not None
    ] == []


def test_a_changed_record_is_taken_only_as_python_reads_it(kernel_name):
    taken = 0
    for at in range(len(RECORD)):
        for new in [b"", *(b"%c" % byte for byte in b'"\\{}[]:,-+.01eEu d\t\0\x0c\xff')]:
            line = RECORD[:at] + new + RECORD[at + 1 :]
            if (text := pick_natively(kernel_name, line)) is not None:
                assert text == text_of(line), line
                taken += 1
    assert 100 < taken < 1000


def test_deep_nesting_is_left_to_python(kernel_name):
    assert pick_natively(kernel_name, b'{"x":' + b"[" * 10**6 + b"]" * 10**6 + b"}") is None


def test_it_tells_whether_a_record_had_the_key(kernel_name):
    blocks = [b"", b'{"a":1}\n', b'{"a":1}\n{"text":null}\n']
    found = [pick_field(kernel_name, on_heap(block), b"text", None)[1] for block in blocks]
    assert found == [None, False, True]
