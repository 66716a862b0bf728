"""A native parser gives just what its grammar does, and reads nothing beyond its block."""

from copy import copy
from itertools import product
from random import Random

import pytest
from routes import KERNELS, sweep
from tight import PLACES, before_guard

from _fastwc.cut.scan import Kernel
from _fastwc.formats import quotes
from _fastwc.formats.framer import Framer
from _fastwc.records.batch import Batch
from fastwc.inputs.records.csv import row_ends as plain_quotes
from fastwc.inputs.records.csv.grammar import CsvGrammar
from fastwc.inputs.records.csv.row_ends import Dialect
from fastwc.inputs.records.json import framing
from fastwc.inputs.records.json.grammar import JsonGrammar
from fastwc.inputs.records.json.prefixed import PrefixedGrammar
from fastwc.inputs.records.logs import access, syslog
from fastwc.inputs.records.logs.logfmt import LogfmtGrammar
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Number

CELLS = [((1, 1),), ((2, -1),), ((-1, -1), (1, 1))]
NAMES = ["id", "text", "x", "a.b", "a.c", "é"]
JSON = (
    rb'{"id":-1.5e+3, "text": "a\u00e9\ud83d\ude00\n\"b\\", "x": [true,false,null,[NaN]],'
    rb'"a":[{"b":0,"c":"1"},7,{"b":null,"d":{}}],"\u00e9":null}'
)
swept_kernels = pytest.mark.parametrize("kernel_name", [KERNELS[0], *sweep(*KERNELS[1:-1])])
SAMPLES = {
    "jsonl": (JsonGrammar(NAMES, is_framed=False), JSON, b"\n"),
    "json": (JsonGrammar(NAMES, is_framed=True), JSON.replace(b",", b",\r\n"), framing.SEPARATOR),
    "jsonl-shaped": (
        JsonGrammar(["a", "b.c", "d"], is_framed=False),
        b'{"a":1,"b":{"c":"x","a-key-beyond-a-word":2},"e":[3],"d":true}\n'
        b'{"a":null,"b":{"c":"\\n","a-key-beyond-a-word":{}},"e":"","d":-0.5}',
        b"\n",
    ),
    "jsonl-pairs": (
        JsonGrammar(["t", "a.b", "a.c"], is_framed=False, lists={"a": True}),
        b'{"t":[1],"a":[{"b":0,"c":["x",2]}, {},{"b":null,"c":"y"}],"d":[]}',
        b"\n",
    ),
    "jsonl-lists": (
        JsonGrammar(["a.b", "a.c.d", "e.f", "t"], False, {"a": True, "a.c": True, "e": False}),
        b'[{"e":[{"f":1},[{"f":[2]}],3],"a":[{"c":[{"d":4},{"d":5}],"b":6},{"c":[]}],"t":7},{}]',
        b"\n",
    ),
    "jsonl-surrogates": (JsonGrammar(["a"], False), rb'{"a":"\ud83d\udcc3 \udcc3\ud83d\n"}', b"\n"),
    "jsonl-journal": (
        JsonGrammar(["a", "b.c"], is_framed=False, is_journal=True),
        b'{"a":[101, 0,255],"b":{"c":[10]},"d":[1]}',
        b"\n",
    ),
    "jsonl-held": (
        JsonGrammar(["a", "a.b", "a.c.d", "a.c.e", "f.b"], False, {"a": True, "a.c": True}),
        rb'{"a":" {\"b\":\"\\n\",\"c\":[{\"d\":1},{\"e\":2}]}\n","f":["{\"b\":3}","[b]"]}',
        b"\n",
    ),
    "jsonl-prefixed": (
        PrefixedGrammar(["a", "b"], is_framed=False),
        b'1 stdout P {"a":"x \r\n2 stdout P y",\n3 stdout F "b":1}\n[pod/a/b] 4 {"a":2}',
        b"\n",
    ),
    "syslog": (
        syslog.SyslogGrammar(syslog.COLUMNS),
        b"<3>Mar  4 01:02:03.5 h a[1]: b: c\nMar 14 01:02:03 a: \n2026-03-01T01:02:03Z h a[12] b",
        b"\n",
    ),
    "syslog-5424": (
        syslog.SyslogGrammar(syslog.COLUMNS),
        b'<3>1 2026-03-01T01:02:03Z h a 1 - [x a="\\"]"][y] \xef\xbb\xbfm\n1 - - - - i -',
        b"\n",
    ),
    "csv": (CsvGrammar(Dialect(b","), [b"a", b"b", b""], CELLS), b'a, "b""\n,",c"', b"\r"),
    "csv-cells": (
        CsvGrammar(Dialect(b",", 3, has_comments=True), [b"a", b"b", b"c"], [((3, 3),), ((1, 1),)]),
        b'a1,"b,",c\r\n"a", b ,d\nab,b, "c"' + b"\nlong,enough,for-the-loop-of-usual-rows",
        b"\n",
    ),
    "csv-wide": (CsvGrammar(Dialect("§".encode()), [], CELLS), '\ufeff"a"§©§"b"'.encode(), b"\n"),
    "csv-spaces": (CsvGrammar(Dialect(b" "), [], CELLS), b'a  "b c" d', b"\n"),
    "csv-backslash": (
        CsvGrammar(Dialect(b",", 3, "backslash"), [b"a", b"\\", b""], CELLS),
        b'a\\,"\\"b\\\\\\c\n""" ,"\\\\"',
        b"\n",
    ),
    "csv-comments": (
        CsvGrammar(Dialect(b",", 2, has_comments=True), [b"a", b"b"], CELLS),
        b'# a,"b\n a  , "b\n#" \n a , #',
        b"\n",
    ),
    "csv-tabs": (CsvGrammar(Dialect(b"\t", 2), [b"a", b"b"], CELLS), b'a\t"b\n\n\tc\t"', b"\n"),
    "csv-escapes": (
        CsvGrammar(Dialect(b"\t", 2, "none", has_escapes=True), [b"a", b"b"], CELLS),
        b"a\\\\n\\\t\\tb\\N\\",
        b"\n",
    ),
    "csv-unquoted": (CsvGrammar(Dialect(b"\t", 2, "none"), [b"a", b"b"], CELLS), b'"a\t b', b"\n"),
    "logfmt": (LogfmtGrammar(["a", "b", ""]), rb'x a=1=2 b="c \"\u00e9\\" d="a=3" =', b"\n"),
    "logfmt-shaped": (
        LogfmtGrammar(["a", "b"]),
        b'a=1 some words between c=2 b="x y" a=3\na= some words between c="=" b=\\ a=4=',
        b"\n",
    ),
    "logfmt-go": (LogfmtGrammar(["a b", "b"]), rb'"a b"=1 "c" b="\x1b\a\xc3\xA9\U0001f600"', b"\n"),
    "logfmt-paths": (LogfmtGrammar(['"', "b"]), rb'"\""=1 b="C:\wood\"\U00000041\ud83d"', b"\n"),
    "access-usual": (
        access.AccessGrammar(access.COLUMNS),
        b'1.2 - u [t 0] "GET /a[] HTTP/1" 20 5 "r" "a b" z\n1 - - [t] "-" 2 -\n1 - - [t] "" 2 3',
        b"\n",
    ),
    "access-host": (
        access.AccessGrammar(access.COLUMNS),
        rb'h.a:80 1.2, ::1 - a \x22 [t] "GET /\xC3\xa9" 200 5 "r\"" z',
        b"\n",
    ),
    "access-identity": (access.AccessGrammar(access.COLUMNS), b'a id u [t] "-" 1 2', b"\n"),
    "access": (
        access.AccessGrammar(access.COLUMNS),
        rb'::1 - u [t +0] "GET /a\\ b HTTP/1.1" 200 - "r" "a\x22" z',
        b"\n",
    ),
}
EDITS = [b"", *(b"%c" % byte for byte in b'"\\{}[]:,=-+.01eEu abd\t\r\n\0\x0c\x1e\xef\xff')]


def typed(value):
    return [*map(typed, value)] if isinstance(value, list) else (type(value), value)


def by_grammar(grammar, text):
    try:
        return grammar.rows(text)
    except InvalidRecord:
        return []


def compare(kernel, grammar, block, place=before_guard):
    """Return whether the native parser took all of a block itself."""
    expected = [
        (start, row)
        for start, end in grammar.spans(block)
        for row in by_grammar(grammar, block[start:end])
    ]
    batch, declined = Batch(Number), []

    def decline(start, end):
        assert (start, end) in grammar.spans(block), block
        declined.append(start)
        for row in by_grammar(grammar, block[start:end]):
            batch.add(start, row)

    batch.clear(len(access.COLUMNS))
    grammar.native_parser(kernel).parse(place(block), batch, decline)
    assert len(batch) == len(expected), block
    for record, (found, (start, row)) in enumerate(zip(batch.rows(), expected, strict=True)):
        assert (batch.position(record), typed(found[: len(row)])) == (start, typed(row)), block
    return not declined


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("grammar", "record", "end"), SAMPLES.values(), ids=SAMPLES)
def test_plain_records_need_no_python(kernel, grammar, record, end, place):
    assert compare(kernel, grammar, (record + end) * 9, place)


@swept_kernels
@pytest.mark.parametrize(("grammar", "record", "end"), SAMPLES.values(), ids=SAMPLES)
def test_a_record_that_is_changed_or_cut_short_is_read_as_python_reads_it(
    kernel, grammar, record, end
):
    changed = [record[:at] for at in range(len(record))]
    for at, new, removed in product(range(len(record)), EDITS, (0, 1)):
        changed.append(record[:at] + new + record[at + removed :])
    assert {compare(kernel, grammar, text + end) for text in changed} == {True, False}


@pytest.mark.parametrize("name", ["jsonl-shaped", "logfmt-shaped"])
def test_a_changed_record_after_others_of_its_shape_is_read_as_python_reads_it(name):
    grammar, records, end = SAMPLES[name]
    kernel, (first, record) = Kernel(KERNELS[0]), records.split(end)
    for at, new, removed in product(range(len(record) + 1), EDITS, (0, 1, 99)):
        compare(kernel, grammar, end.join([first, record[:at] + new + record[at + removed :], b""]))


@pytest.mark.parametrize(
    ("name", "alphabet"),
    [
        ("csv", b'a," \n'),
        ("csv-backslash", b'a,"\\\n'),
        ("csv-tabs", b'a\t"\n'),
        ("logfmt", b'a=" \\'),
    ],
)
@swept_kernels
def test_every_short_text(kernel, name, alphabet):
    for text in product(alphabet, repeat=6):
        compare(kernel, SAMPLES[name][0], bytes(text) + b"\n", bytes)


@pytest.mark.parametrize(
    "record",
    [
        b'{"x":' + b"[" * 10**6 + b"]" * 10**6 + b"}",
        b'{"id":1,"id":2}',
        b'{"a.b":1,"a":{"b":2}}',
        b'{"x":[1,{"y":2}]}',
    ],
    ids=["deep", "repeated", "two-ways", "object"],
)
@swept_kernels
def test_unusual_json_is_left_to_python(kernel, record):
    assert not compare(kernel, SAMPLES["jsonl"][0], record + b"\n")


@pytest.mark.parametrize("name", ["jsonl", "json", "jsonl-lists"])
def test_a_long_invalid_record_has_the_reason_of_a_short_one(kernel, monkeypatch, name):
    def reason(grammar, text):
        try:
            return len(grammar.rows(text))
        except InvalidRecord as error:
            return str(error)

    plain, helped = (JsonGrammar(["é"], is_framed=name == "json") for _ in range(2))
    helped.native_parser(kernel)
    monkeypatch.setattr("fastwc.inputs.records.json.grammar._LONG_RECORD", 0)
    record = SAMPLES[name][1].replace(b"text", "tëxt".encode())
    for at, new, removed in product(range(len(record)), EDITS, (0, 1, len(record))):
        text = record[:at] + new + record[at + removed :]
        assert reason(helped, text) == reason(plain, text), text


def test_a_block_must_end_between_records(kernel):
    with pytest.raises(ValueError, match="ends inside a record"):
        compare(kernel, SAMPLES["jsonl"][0], JSON)


def test_the_framer_and_the_searches_for_quotes_equal_their_twins(kernel):
    for random in map(Random, range(500)):
        native, plain = Framer(kernel, framing.SEPARATOR), framing.PythonFramer()
        for _ in range(6):
            piece = bytes(random.choices(b'"""\\{}[],a\n', k=random.choice([0, 1, 5, 70])))
            placed = before_guard(piece)
            one_array = random.random() < 0.5
            assert native.frame(placed, one_array) == plain.frame(piece, one_array)
            assert (native.in_array, native.depth) == (plain.in_array, plain.depth)
            assert quotes.has_odd_run(kernel, placed) == plain_quotes.has_odd_run(piece)


@pytest.mark.parametrize("name", ["jsonl", "jsonl-lists", "jsonl-held", "logfmt", "logfmt-go"])
def test_a_parser_notes_the_keys_that_its_grammar_does(kernel, name):
    grammar, record, end = SAMPLES[name]

    def noted(text, is_native):
        own, batch = copy(grammar), Batch(Number)
        own.other_keys = set()
        batch.clear(len(access.COLUMNS))
        if is_native:
            own.native_parser(kernel).parse(text + end, batch, lambda *_: by_grammar(own, text))
        else:
            by_grammar(own, text)
        return own.other_keys

    edits = product(range(len(record)), [b"", b"q", b'"'])
    texts = [record[:at] + new + record[at + 1 :] for at, new in edits]
    assert [text for text in texts if noted(text, True) != noted(text, False)] == []
    assert any(noted(text, True) for text in texts)
