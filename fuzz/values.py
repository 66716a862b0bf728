"""The parsers of numbers, durations and times, against their twins in plain Python.

An input is a byte each for the job and the kernel, a line for `--time-format` or a condition's
VALUE, and then the values of a column, one on each line. A whole count settles their spelling.
"""

import json
from contextlib import suppress
from fractions import Fraction

from twins import KERNELS, assert_agree, now_and_then, pick

from _fastwc.records.batch import Batch
from fastwc.errors import UsageError
from fastwc.inputs.records.values import numbers, times
from fastwc.inputs.records.values.numbers import Numbers
from fastwc.inputs.records.values.order import KINDS, make_order
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.spellings import Clues, candidates
from fastwc.inputs.records.values.types import Number

GUIDES = ["inputs.records.values"]
LONGEST = 120

CLUES = Clues(zone="Australia/Lord_Howe")
FORMS = [
    *(
        form
        for kind in KINDS
        for spelling in candidates(kind, "$5\n5 €\n".encode(), CLUES)
        for form in (*spelling.forms, *spelling.rivals)
    ),
    times.Times("%Y-%m-%d%~", CLUES.zone),
    times.Epoch(0, is_declared=True),
    Numbers(",", "R$", "kg"),
]
TWINS = [(form, form.native()) for form in FORMS]
ORDER = make_order(CLUES)
ORDERER = ORDER.native()
READING = Reading(("number",), is_summed=True)
READER = READING.native()

SEEDS = [
    "1,000\n1.200,5\n-12,34,567.5\n１２\n1 200e3\n#N/A",
    "$6\n$5\n-$1,200.50\n5\xa0€",
    "1e-30\n1e-31\n.0000000000000000005\n99999999999999999999.5",
    "500ms\n1h2m3.5s\n250 µs\n-PT1.5S\n0",
    "2025-03-01 12:00\n2025-04-06T01:45:60,5\n2024-02-29 1:02 PM +05:30 (x)",
    "15/Feb/2025\n[28/Jan/2025:00:30:00 +0100]\nSat, 1 Mar 2025 07:00 EST",
    "Jan 1\nDec 31 23:59:59\nThu Feb 29 01:02:03.5 2024\n20250301T120000Z",
    "3/1/2025\n13/1/2025\n1.3.2025 9:05\n1740830400250.5\n10:00",
    "%G-W%V-%u %I%p %Z\n2020-W53-7 12AM UTC",
    "%y %U %a %H.%f%z\n24 00 Mon 7.25+01",
    "%Y%j %%\n2024366 %",
]


def check(data):
    job, kernel = data[:2].ljust(2)
    first, _, lines = data[2:].partition(b"\n")
    given, twins, batch = first.decode("utf-8", "replace"), TWINS, Batch(Number)
    with suppress(UsageError):
        if (format := times.parse_format(given)) != "%s":
            declared = times.Times(format, CLUES.zone)
            twins = [(declared, declared.native())]
    for text in lines.split(b"\n"):
        for form, native in twins:
            number, scaled = form.read(text), native.scaled(text)
            assert (number is None) == (scaled is None), (form, text)
            if scaled and scaled[1] and (number or scaled[0]):
                assert Fraction(scaled[0], 10**18) == number, (form, text)
        batch.clear(1)
        batch.add(0, [text])
        READER.apply(batch, 0)
        number = getattr(READING.apply(text), "number", None)
        assert batch.total(0) == ((number and numbers.scaled(number)) or 0), text
        assert ORDER.key(text) == ORDERER.key(text), text
    if now_and_then(data):
        values = lines.decode("utf-8", "replace").split("\n")
        text = "".join(json.dumps({"k": str(n), "v": v}) + "\n" for n, v in enumerate(values))
        options = {"field": "k", "records": "jsonl", "skip_invalid": True, **pick(jobs(given), job)}
        run = {"chunk_size": job // 2} if job > 128 else {}
        assert_agree(text.encode(), pick(KERNELS, kernel), options, **run)


def jobs(given):
    return [
        *({"where": f"v {operator} {given}"} for operator in (">=", "=", "not in")),
        {"where": "v < 2025-01-01", "time_format": given},
        {"sum": "v"},
        {"by": "v"},
    ]


def seeds():
    return (bytes([job, job]) + seed.encode() for seed in SEEDS for job in (*range(6), 130))
