"""The readers of CSV, JSON and logs, against their grammars in plain Python.

An input is a byte each for the format, the job and the kernel, and then the text. The parser is
given the text in an allocation of just its size, or before stale bytes. A whole count tries
headers, chunks and decimals.
"""

from native.test_parsers import SAMPLES, compare
from tight import before_stale, on_heap
from twins import KERNELS, assert_agree, now_and_then, pick

from _fastwc.cut.scan import Kernel

GUIDES = [f"inputs.records.{name}" for name in ("csv", "json", "logs")]
LONGEST = 400

FILES = {
    "csv": b'a,b,c\r\nelm,1.5,"x, ""y""\nz"\noak,-2e3,\n\n "elm",7\n',
    "jsonl": b'{"a":"elm","b":1.5}\n{"a":["o\\u00e9k",null,true],"b":-2e3,"c":{"a":1}}\n',
    "json": b'[{"a":"elm ]","b":1.5},\n {"a":["oak\\"",false],"b":20,"c":{"d":[]}}]',
    "logfmt": b'a=elm b=1.5 c\nb=-2e3 a="oak \\"x\\"\\n"\n',
    "access": b'::1 - u [10/Oct/2000:13:55:36 -0700] "GET /a?b HTTP/1.1" 200 15 "r" "x \\"y\\""\n',
    "syslog": b'Mar  4 10:00:00 gate sshd[15]: a b\n<34>1 - gate su 7 - [x a="1"] c\n',
}
ODD_CSV = [
    b'# c\na,b\nelm,"x\noak,2\n# d\n"ash",3\n',
    b'a,b\n"x \\"y\\"",1\n',
    b'a\tb\n"x\t1\ny"\t2\n',
]


def jobs(text, number):
    """Return the options of some jobs on a column of text and one of numbers."""
    return [
        {"field": text},
        {"field": f"{text}[1:3]", "skip_invalid": True},
        {"column": text, "tokens": "words", "skip_invalid": True},
        {"field": text, "where": f"{number} >= 1.5", "skip_invalid": True},
        {"field": text, "sum": number, "skip_invalid": True},
        {"field": text, "quoted": False, "skip_invalid": True},
        {"field": 1},
        {"by": text, "distinct": number, "field": text, "skip_invalid": True},
    ]


def check(data):
    choice, job, kernel = data[:3].ljust(3)
    text, kernel, name = data[3:], pick(KERNELS, kernel), pick([*SAMPLES], choice)
    grammar, _, end = SAMPLES[name]
    compare(Kernel(kernel), grammar, text + end, pick([on_heap, before_stale], len(text)))
    if now_and_then(data):
        format = name.partition("-")[0]
        columns = {"access": ("path", "bytes"), "syslog": ("message", "pid")}.get(
            format, ("a", "b")
        )
        options = {"records": format, **pick(jobs(*columns), job)}
        # In several tasks, which of two invalid records is reported first is left to chance.
        run = {"chunk_size": job // 2} if job > 128 and "skip_invalid" in options else {}
        assert_agree(text, kernel, options, **run)


def seeds():
    for choice, (name, (_, record, end)) in enumerate(SAMPLES.items()):
        yield bytes([choice, 0, choice]) + record + end + record
        for job in (*range(8), 130):
            yield bytes([choice, job, job]) + FILES[name.partition("-")[0]]
        for text in ODD_CSV if name == "csv" else ():
            yield bytes([choice, 1, choice]) + text
