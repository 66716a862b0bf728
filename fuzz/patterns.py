"""The translation of regular expressions, and each native matcher, against Python's `re`.

An input is a byte that chooses the use and the kernel, a line with the pattern, and the text.
"""

import re
import signal
from random import Random

from regex_cases import Case, lines_of, pcre2_window
from tight import before_stale, on_heap
from twins import KERNELS, pick

from _fastwc.cut.scan import Kernel

GUIDES = ["regex"]
LONGEST = 200
PATIENCE = 0.02  # seconds of CPU for `re`, which takes for ever on some patterns


class GivenCase(Case):
    def __init__(self, choice, pattern, text):
        self.random = Random(choice)
        self.pattern, self.compiled, self.blocks = pattern, re.compile(pattern), [text]
        self.kernel = Kernel(pick(KERNELS, choice))
        self.place = pick([on_heap, before_stale], len(text))


def check(data):
    choice, (pattern, _, text) = sum(data[:1]), data[1:].partition(b"\n")
    pattern = pattern.decode("utf-8", "surrogateescape")
    if pattern and re_answers(pattern, text):
        case = GivenCase(choice, pattern, text)
        with pcre2_window(pick([1, 7, 4096], choice)):
            case.random.choice([case.check_filter, case.check_cutter, case.check_replacer])()


def re_answers(pattern, text):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
            compiled = re.compile(pattern)
            for line in lines_of(text):
                compiled.findall(line)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (re.error, OverflowError, RecursionError, TimeoutError, ValueError):
        return False
    return True


def seeds():
    for case in map(Case, range(60)):
        line = case.pattern.encode("utf-8", "surrogateescape")
        yield (b"%c%s\n%s" % (len(line) % 256, line, case.blocks[0]))[:LONGEST]
