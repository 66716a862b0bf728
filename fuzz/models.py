"""The cut into pre-tokens against the published patterns, and BPE against its plain twin.

An input is a byte each for the pattern, the special tokens and the kernel, and then the text.
"""

from array import array
from collections import Counter

from oracle import to_bytes, to_text
from pretokens import CODE, PROSE, PUBLISHED, SCRIPTS, count_pretokens, random_text
from samples import AS_THEY_ARE
from tight import before_stale, held_by, on_heap
from twins import KERNELS, assert_agree, now_and_then, pick

from _fastwc.count.table import Table
from _fastwc.cut.scan import Kernel
from _fastwc.models import merges
from _fastwc.models.pretokens import PretokenCutter
from fastwc.rows import Rows
from fastwc.tokens.models import merges as plain_merges
from fastwc.tokens.models.cuts import WordCuts
from fastwc.tokens.models.pretokens import classes_of

GUIDES = ["tokens.models"]
LONGEST = 400
SPECIALS = [(), (), ("<s>",), ("a", "a.", "é'")]


def check(data):
    pattern, specials, kernel = map(pick, ([*PUBLISHED], SPECIALS, KERNELS), data[:3].ljust(3))
    text, place = data[3:], pick([on_heap, before_stale], len(data))

    def counted(name, specials, blocks):
        cutter = PretokenCutter(Kernel(kernel), name, map(to_bytes, specials), False, classes_of)
        table = Table(1)
        for block in blocks:
            cutter.cut(place(block), array("I"), table)
        return Counter(held_by(table))

    tokens = count_pretokens(pattern, [to_text(text)], specials)
    expected = {to_bytes(token): count for token, count in tokens.items()}
    # The places where readers divide a text, and where a tokenizer's words end, change nothing.
    words = counted("gpt2 words" if pattern == "gpt2" else "cl100k words", (), [text]).elements()
    for blocks in ([text], pieces_of(text, WordCuts(pattern)), words):
        assert counted(pattern, specials, blocks) == expected, (text, pattern, specials, kernel)

    native, plain = merges.Trainer(), plain_merges.Trainer()
    for trainer in (native, plain):
        trainer.add(Rows.from_pairs([*expected.items()]))
    assert native.merges(30) == plain.merges(30), text
    if now_and_then(data):
        assert_agree(text, kernel, {"tokens": pattern, "special": specials} | AS_THEY_ARE)


def pieces_of(text, cuts):
    start = 0
    while (end := cuts.next(text, start)) is not None:
        yield text[start:end]
        start = end
    yield text[start:]


def seeds():
    texts = [PROSE, CODE, SCRIPTS, "\udce2\udc80 \udcff a\udcc2\x85", *map(random_text, range(8))]
    for number, text in enumerate(texts * 3):
        yield bytes([number // len(texts), number, number]) + to_bytes(text)
