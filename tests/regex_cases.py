"""A differential fuzz of fastwc's regular expressions against Python's `re`.

The tests run a few seeds. For a long run: python tests/regex_cases.py FIRST_SEED LAST_SEED
"""

import re
import sys
import warnings
from collections import Counter
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from random import Random
from unittest.mock import patch

from tight import PLACES, held_by

from _fastwc.count.table import Table
from _fastwc.cut.ngrams import Joiner
from _fastwc.cut.scan import Kernel, supported
from _fastwc.records.batch import Batch
from fastwc.inputs.records.values.types import Number
from fastwc.regex import routes
from fastwc.regex.columns import GroupParser, value_filter
from fastwc.regex.cutting import PatternCutter
from fastwc.regex.filtering import LineFilter
from fastwc.regex.matchers import pcre2_version
from fastwc.regex.replacing import Replacer, route_of

# Letters with unusual cases, digits and spaces of other scripts, and characters of every size.
CHARACTERS = [
    *"aaabbbccABC  12_-.,\t\0\x1c\x0b",
    *"sSſkK\u212aiIİıéÉßẞσςΣιΙ\u0345жЖ٣²\xa0\x85\u2028\u0301山😀\U00010400\U00010428",
]
STRAYS = [b"\xff", b"\xc3", b"\xa9", b"\xe2\x82", b"\xed\xa0\x80", b"\xc0\xa0", b"\xf4\x90\x80\x80"]
CLASSES = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S"]
RANGES = ["a-c", "a-z", "A-Z", "0-9", "а-я", r"\x00-\x7f", r"\x80-\U0010ffff", r"\udc80-\udcff"]
ANCHORS = ["^", "$", r"\b", r"\b", r"\B", r"\A", r"\Z"]
REPEATS = [*"**+++??", "{2}", "{0}", "{1}", "{2,}", "{0,2}", "{,3}", "{1,2}", "{2,4}"]
FLAGS = ["", "", "", "", "(?i)", "(?i)", "(?a)", "(?ai)", "(?s)", "(?m)"]
OPENINGS = ["(", "(", "(", "(?:", "(?:", "(?:", "(?i:", "(?-i:", "(?=", "(?!", "(?>"]


class Case:
    """A pattern and some blocks of text, drawn from a few characters so that they often match."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.characters = [*"ab", *random.choices(CHARACTERS, k=random.randint(1, 6))]
        self.words = [self.word() for _ in range(random.choice([1, 2, 4, 12]))]
        self.pattern = self.valid_pattern()
        self.compiled = re.compile(self.pattern)
        self.blocks = [self.block() for _ in range(3)]
        self.kernel = Kernel(random.choice(supported()))
        self.place = random.choice(PLACES)

    def word(self):
        length = self.random.choice([1, 2, 3, 4, 5, 6, 9, 20])
        return "".join(self.random.choices(self.characters, k=length))

    def valid_pattern(self):
        while True:
            shape = self.random.choice([self.choice] * 8 + [self.class_run, self.phrases])
            pattern = self.random.choice(FLAGS) + shape()
            try:
                re.compile(pattern)
            except re.error:
                continue
            return pattern

    def class_run(self):
        atom, edges = self.atom(), ["", "", r"\b"]
        run = atom * self.random.randint(1, 3) + self.random.choice(["+", "*", "{3,}"])
        return self.random.choice(edges) + run + self.random.choice(edges)

    def phrases(self):
        edges = ["", "", r"\b", "a?", "b??"]
        choices = "|".join(map(re.escape, self.words))
        return f"{self.random.choice(edges)}({choices}){self.random.choice(edges)}"

    def choice(self, depth=0):
        return "|".join(self.series(depth) for _ in range(self.random.choice([1, 1, 1, 2, 3])))

    def series(self, depth):
        length = self.random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5][: 10 - 2 * depth])
        return "".join(self.item(depth) for _ in range(length))

    def item(self, depth):
        random = self.random
        roll = random.random()
        if roll < 0.1:
            return random.choice(ANCHORS)
        if roll < 0.14:
            return random.choice(["(?<=", "(?<!"]) + self.atom() * random.randint(1, 2) + ")"
        if roll < 0.15:
            return random.choice([r"\1", "(?(1)a|b)", "(?>a+)", "b*+", r"(?a:\w)", "(?!)"])
        if roll < 0.2:
            return re.escape(random.choice(self.words))
        if roll < 0.38 and depth < 2:
            unit = random.choice(OPENINGS) + self.choice(depth + 1) + ")"
        else:
            unit = self.atom()
        if random.random() < 0.4:
            return unit + random.choice(REPEATS) + random.choice(["", "", "", "", "?", "+"])
        return unit

    def atom(self):
        random = self.random
        literals = [*map(re.escape, self.characters)] * 4 + [r"\n", r"\r", r"\udcc3"]
        roll = random.random()
        if roll < 0.55:
            return random.choice(literals)
        if roll < 0.75:
            return random.choice([".", *CLASSES])
        members = random.choices([*literals, *CLASSES, *RANGES], k=random.randint(1, 3))
        return f"[{random.choice(['', '', '^'])}{''.join(members)}]"

    def block(self):
        random = self.random
        pieces = [*self.characters, *self.characters, *self.words, random.choice(CHARACTERS)]
        pieces += [piece.swapcase() for piece in random.choices(pieces, k=3)]
        pieces = [piece.encode() for piece in pieces] + random.choices(
            STRAYS, k=random.randint(0, 2)
        )
        if random.random() < 0.3:
            pieces = [piece for piece in pieces if piece.isascii()]
        ends = random.choice([[b"\n"], [b"\n", b"\r\n", b"\r"]])
        block = b""
        for _ in range(random.choice([1, 4, 12, 30])):
            line = b"".join(random.choices(pieces, k=random.randint(0, 9)))
            block += line[: self.longest_line()]
            block += random.choice(ends)
        return block if random.random() < 0.9 else block.rstrip(b"\r\n")

    def longest_line(self):
        """With repeated groups, `re` might never finish on a longer one."""
        repeated_groups = len(re.findall(r"\)[*+{]", self.pattern))
        return {0: 100, 1: 11}.get(repeated_groups, 6)

    def check_filter(self):
        for keep in (True, False):
            line_filter = LineFilter(self.pattern, keep, self.kernel)
            for block in self.blocks:
                wanted = [x for x in lines_of(block) if bool(self.compiled.search(x)) == keep]
                assert lines_of(line_filter(self.place(block))) == wanted, (self.pattern, block)
        return routes.choose(self.pattern, "filter")

    def check_cutter(self):
        numbers = range(self.compiled.groups + 1)
        groups = tuple(self.random.choices(numbers, k=self.random.choice([0, 1, 1, 2])))
        in_pairs = self.random.random() < 0.3
        cutter = PatternCutter(self.pattern, groups, in_pairs, self.kernel)
        for block in self.blocks:
            table, wanted = Table(1), Counter()
            sink = Joiner(table, 2) if in_pairs else table
            cutter.cut(self.place(block), sink)
            if in_pairs:
                sink.ends()
            for line in lines_of(block):
                matches = [match for match in self.compiled.finditer(line) if match[0]]
                tokens = [" ".join(match[n] or "" for n in groups or [0]) for match in matches]
                tokens = [to_bytes(token) for token in tokens if token]
                wanted.update(map(b" ".join, pairwise(tokens)) if in_pairs else tokens)
            assert held_by(table) == wanted, (self.pattern, groups, block)
        return routes.choose(self.pattern, "cut", groups)

    def check_parser(self):
        pattern = re.sub(r"(?<![\\?])\((?!\?)", lambda at: f"(?P<g{at.start()}>", self.pattern)
        compiled = re.compile(pattern)
        groups = [*compiled.groupindex.values()][::-1][:3]
        parser, batch = GroupParser(pattern, groups, self.kernel), Batch(Number)
        for block in self.blocks:
            declined = []
            batch.clear(len(groups))
            unmatched = parser.parse(self.place(block), batch, lambda *span: declined.append(span))  # noqa: B023
            if not declined:
                found = [(x, compiled.search(x)) for x in lines_of(block) if x]
                wanted = [
                    [m[n] if m[n] is None else to_bytes(m[n]) for n in groups]
                    for _, m in found
                    if m
                ]
                assert batch.rows() == wanted, (pattern, block)
                assert unmatched == sum(not m and bool(to_bytes(x).strip()) for x, m in found)
        return routes.for_parsing(pattern)

    def check_values(self):
        """A value may have several lines."""
        is_negated, batch, declined = self.random.random() < 0.5, Batch(Number), []
        keep = value_filter(self.pattern, is_negated, self.kernel, lambda *_: declined.append(1))
        for block in self.blocks:
            size = self.random.randint(1, min(self.longest_line(), 20))
            values = [block[at : at + size - at % 2] for at in range(0, len(block), size)]
            batch.clear(1)
            for value in values:
                batch.add(0, [value])
            keep(batch, 0)
            found = [self.compiled.search(x.decode("utf-8", "surrogateescape")) for x in values]
            wanted = [[x] for x, m in zip(values, found, strict=True) if bool(m) != is_negated]
            assert declined or batch.rows() == wanted, (self.pattern, values)
        return routes.choose(self.pattern, "value")

    def check_replacer(self):
        pieces = ["N", "é", r"\t", r"\\", *(rf"\g<{n}>" for n in range(self.compiled.groups + 1))]
        steps = [(self.pattern, "".join(self.random.choices(pieces, k=self.random.randint(0, 3))))]
        steps += self.random.choice([[], [], [(r"\W+", "")], [("é|ab", r"<\g<0>>")]])
        route = route_of(*steps[0])
        if route.matcher:
            replacer = Replacer(steps, self.kernel)
            for block in self.blocks:
                table, tokens = Table(1), lines_of(block)
                replacer.before(table).take_tokens([*map(to_bytes, tokens)])
                wanted = Counter({b"": tokens.count("")})
                for pattern, text in steps:
                    tokens = [re.sub(pattern, text, token) for token in tokens]
                wanted.update(map(to_bytes, filter(None, tokens)))
                assert held_by(table) == +wanted, (steps, block)
        return route


def lines_of(block):
    return [line.decode("utf-8", "surrogateescape") for line in bytes(block).splitlines()]


def to_bytes(text):
    return text.encode("utf-8", "surrogateescape")


def pcre2_window(window):
    """Let short texts, too, take several calls of PCRE2."""
    if not pcre2_version():
        return nullcontext()
    from _fastwc.regex import pcre2

    return patch.object(pcre2, "Pcre2Finder", partial(pcre2.Pcre2Finder, window=window))


def check(seeds):
    """Check each seed's case in every use. Return how often each matcher ran."""
    matchers = Counter()
    with warnings.catch_warnings(action="ignore"):
        for seed in seeds:
            case = Case(seed)
            with pcre2_window(case.random.choice([1, 7, 4096, 4096])):
                on_lines = case.check_filter, case.check_cutter, case.check_replacer
                for use in (*on_lines, case.check_parser, case.check_values):
                    matcher = use().matcher
                    matchers[type(matcher).__name__ if matcher else "re"] += 1
    return matchers


if __name__ == "__main__":
    print(dict(check(range(int(sys.argv[1]), int(sys.argv[2]) + 1))))
