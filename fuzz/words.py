"""The cut of text into tokens, against the rule's steps in plain Python.

An input is a byte each for the cut, the later steps and the kernel, and then the text. A block
before it fills the reused buffers with bytes that would complete its last character.
"""

from collections import Counter
from functools import cache

from oracle import lines, ngrams, to_bytes, to_text
from samples import AS_THEY_ARE
from tight import before_stale, held_by, on_heap, stale_filler, to_pairs
from twins import KERNELS, assert_agree, now_and_then, pick

from _fastwc.count.table import Table
from fastwc.counting.native.cutters import feed, row_steps
from fastwc.counting.plan import plan_tokens
from fastwc.options.request import parse
from fastwc.tokens import steps

GUIDES = ["tokens"]
LONGEST = 400
PLACES = [on_heap, before_stale]

CUTS = [
    {"tokens": "words"},
    {"tokens": "words", "lower": True},
    {"tokens": "words", "fold": True},
    {"tokens": "space"},
    {"tokens": "space", "lower": True},
    {"tokens": "graphemes"},
    {"tokens": "lines"},
    {"field": "2"},
    {"field": "-1,1", "quoted": True},
    {"field": "2-", "delimiter": "§"},
]
STEPS = [{}, {}, {"ngram": 2}, {"min_length": 3}, {"stop_words": ["a", "é"], "ngram": 3}]
TEXTS = [
    b"It's 3.14, or 1,000; a_b can't e.g. U.S.A. x:y 'quoted' --dash-- THE the\r\nend\r",
    'Straße İstanbul ΟΔΟΣ cafe\u0301 é don’t א"ב カタカナ 山 🇳🇴🇳🇴 👩\u200d💻\n'.encode(),
    "\ufeffa\xa0b\u2028c\u3000d\x1ce\x85f".encode() + b" \xff\xc3 \xe2\x82 \xed\xa0\x80",
    'a§"b ""c"" \\" d"§§e\n"x y" z\t"open\n'.encode(),
    b" ".join(b"Q" * size for size in (7, 8, 15, 16, 17, 63, 64, 65)),
]


def check(data):
    cut, later, kernel = data[:3].ljust(3)
    kernel = pick(KERNELS, kernel)
    options, plan, native_steps, cut_line, refine = prepare(
        cut % len(CUTS), later % len(STEPS), kernel
    )
    text, expected = data[3:] + b"\n" * plan.rule.needs_lines, Counter()
    blocks = [stale_filler(text), text]
    for line in lines(to_text(b"".join(blocks))):
        tokens = [token for span in cut_line(line) for token in refine(span)]
        expected.update(map(to_bytes, ngrams(tokens, plan.rule.ngram)))
    final, aside = Table(1), Table(1)
    feed(plan, map(pick(PLACES, len(data)), blocks), final, aside, seed=1, memory=1 << 16)
    found, rows = Counter(held_by(final)), aside.pop_rows()
    for step in native_steps:
        rows = step(rows)
    for token, count in to_pairs(rows):
        found[token] += count
    for word in plan.late_stop_words:
        del found[to_bytes(word)]
    assert found == expected, (text, kernel, options)
    if now_and_then(data):
        assert_agree(data[3:], kernel, options | AS_THEY_ARE if len(data) % 2 else options)


@cache
def prepare(cut, later, kernel):
    options = CUTS[cut] | STEPS[later]
    if "field" in options or options["tokens"] == "lines":  # One token a line makes no n-gram.
        options.pop("ngram", None)
    plan = plan_tokens(parse({**options, "kernel": kernel}).query)
    return options, plan, row_steps(plan), steps.cutter(plan.rule), steps.refiner(plan.rule)


def seeds():
    for cut in range(len(CUTS)):
        for number, text in enumerate(TEXTS):
            yield bytes([cut, cut + number, number]) + text
