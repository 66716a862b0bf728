"""Awkward inputs and options, drawn from a seeded `random.Random`."""

import json

BOM = b"\xef\xbb\xbf"
AS_THEY_ARE = {"encoding": "utf-8", "strip_ansi": False}  # Under these, every byte is counted.
SPACES = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]
LINE_ENDS = [b"\n", b"\r\n", b"\r"]
# Characters whose bytes are nearly those of a space, and spaces that are cut short.
NEAR_SPACES = [
    *(char.encode() for char in "à\x08\x0e\x1b!\x84\xa1\u1681\u200b\u2027\u202a\u2060\u3001\ufeff"),
    *(b"\xc2", b"\xa0", b"\x85", b"\xe2\x80", b"\xe1\x9a", b"\xe3\x80", b"\x80\x80", b"\xe2\x81"),
]
STRAYS = [b"\xff", b"\xfe", b"\xc3", b"\xa9", b"\xed\xa0\x80", b"\xc0\xa0", b"\xf4\x90\x80\x80"]
# A key of up to 15 bytes lies in its slot, and a mask covers 64.
SIZES = [1, 2, 3, 7, 8, 9, 14, 15, 16, 17, 31, 32, 33, 62, 63, 64, 65, 66, 127, 128, 129]
COLLIDING_SEED = int.from_bytes(b"collides", "little")
WORDS = [
    *("elm", "Elm", "ELM", "oak", "of", "the", "The", "a", "I", "x1", "404", "3.14", "1,000"),
    *("won't", "won’t", "e.g.", "out-of-date", "(ash)", "a_b", "a:b", "--", "pur\xe9e"),
    *("pure\u0301e", "ΟΔΟΣ", "οδος", "İz", "Straße", "ель", "किताब", "山水。", "カタカナ", "한글"),
    *(
        "👩\u200d👩\u200d👧",
        "🇫🇷🇮🇹",
        "unselfconsciousness",
        "a\0",
        '"',
        '""',
        '\\"',
        "\\\\",
        '"a b"',
    ),
]


def token(random):
    """Tokens repeat often, and long ones differ in a single byte."""
    if random.random() < 0.4:
        pieces = [b"a", b"b", b"\0", random.choice(NEAR_SPACES), random.choice(STRAYS)]
        return b"".join(random.choices(pieces, k=random.randint(1, 3)))
    letters = bytearray(b"q" * random.choice(SIZES))
    letters[random.choice([0, len(letters) // 2, -1])] = random.choice(b"q\0r")
    return bytes(letters)


def raw_text(random, tokens=40):
    """Any bytes, with every kind of space. Either end may be inside a token."""
    gaps = [b" "] * 20 + LINE_ENDS * 5 + SPACES + [b"", b" " * 70]
    parts = (token(random) + random.choice(gaps) for _ in range(random.randint(0, tokens)))
    return random.choice([b"", b"", BOM, b"\n"]) + b"".join(parts) + random.choice([b"", b"z"])


def vocabulary(random, size):
    """Distinct tokens with their counts, most of which are tied."""
    counts = [1, 1, 1, 1, 2, 3, 255, 256, 257, 1 << 32, 1 << 40]
    tokens = [token(random) + random.choice([b"", b"%d" % n]) for n in range(size)]
    return {token: random.choice(counts) for token in [*tokens, b""][:: random.choice([1, -1])]}


def colliding(count):
    """Tokens of many sizes whose hash is 0 under `COLLIDING_SEED`.

    A hash ends with a product, one factor of which is a word of the token XOR the seed: the first
    word of a short token, and the last but one of a long token.
    """
    word = COLLIDING_SEED.to_bytes(8, "little")
    short = [word + b"%d" % n for n in range(count // 2)]
    return [*short, *(b"x" * (n % 40) + word + b"%08d" % n for n in range(count - len(short)))]


def prose(random, words=40):
    """Lines of words in several scripts, with what fields and quotes are made of."""
    chosen = [word.encode() for word in random.sample(WORDS, 10)] + [random.choice(STRAYS)]
    gaps = [b" "] * 12 + LINE_ENDS * 2 + [b"", b",", b",", b",,", b"\t", b"::", b"\xc2\xa0", b"\f"]
    parts = (random.choice(chosen) + random.choice(gaps) for _ in range(words))
    return random.choice([b"", b"", BOM, b"\r\n"]) + b"".join(parts) + random.choice([b"", b"z"])


def json_lines(random, records=12):
    """Records in which `text`, `a.b` and `tags` never hold an object."""

    def scalar():
        text = " ".join(random.choices([*WORDS, "\n", "\r", "\t", "/", "\x7f"], k=3))
        return random.choice([text, text, text, "", None, True, False, 0, -12, 2.5, 1e30])

    def value():
        return random.choice([scalar(), scalar(), scalar(), [scalar(), [scalar()]], []])

    def record():
        fields = {
            "text": value(),
            "tags": [value(), value()],
            "a": random.choice([{"b": value()}, [{"b": value()}, {"c": 1}, 7], value(), {}]),
            "a.b": value(),
            "other": random.choice([value(), {"text": "inner", "é": [{}]}]),
        }
        kept = dict(random.sample(sorted(fields.items()), random.randint(0, 5)))
        separators = random.choice([(",", ":"), (", ", ": "), (" ,\t", "\t: ")])
        return json.dumps(kept, ensure_ascii=random.random() < 0.5, separators=separators)

    first = '{"text": "elm", "tags": null, "a": {"b": 1}}'
    lines = [first, *(random.choice([record(), record(), "", " \t"]) for _ in range(records))]
    return b"".join(line.encode() + random.choice(LINE_ENDS) for line in lines)


def cut(random):
    fields = {
        "field": random.choice(["1", "2", "3,1", "2-", "2-3", "-1", "-2-", "1,-1", "2--2"]),
        "delimiter": random.choice([None, None, ",", r"\t", "::", " ", "é"]),
    }
    fields["quoted"] = random.random() < 0.5 and not fields["delimiter"]
    patterns = [
        {"pattern": r"\w+"},
        {"pattern": r"^\S*|\d*$"},
        {"pattern": r"(\w)(\w)?\w*", "group": random.choice(["0", "2", "2,1"])},
        {"pattern": r"[^,]+"},
    ]
    kinds = [{"tokens": kind} for kind in ("words", "words", "lines", "graphemes")]
    return random.choice([{}, {}, *kinds, fields, fields, random.choice(patterns)])


def options(random):
    """Any combination of the options that pick lines, make tokens and prune."""
    searches = ["elm", "a", "é", r"\.", "a b", '"', "^[a-z]", r"\d$", "(?i)ELM", "^$"]
    rewrites = [(r"\d+", "N"), ("[aeiou]", ""), (r"^\W+$", ""), (r"(\w)\1", r"\1"), ("^", "É")]
    steps = {
        "grep": random.sample(searches, random.randint(1, 2)),
        "exclude_lines": random.sample(searches, random.randint(1, 2)),
        "replace": random.sample(rewrites, random.randint(1, 2)),
        random.choice(["lower", "fold"]): True,
        "stop_words": [*random.sample(WORDS, 12), " e ", "é", ""],
        "min_length": random.randint(1, 5),
        "ngram": random.randint(2, 4),
        "k": random.randint(0, 8),
        "min_count": 2,
        "mask": True,
    }
    chosen = cut(random) | {name: step for name, step in steps.items() if random.random() < 0.25}
    if "field" in chosen or chosen.get("tokens") == "lines":
        chosen.pop("ngram", None)
    return chosen


def zipf_text(random, tokens, distinct=2000):
    """Lines of ten words, the n-th commonest of which has a share in proportion to 1/n."""
    ranks = range(1, distinct + 1)
    words = random.choices([b"w%x" % n for n in ranks], [1 / n for n in ranks], k=tokens)
    return b"".join(b" ".join(words[n : n + 10]) + b"\n" for n in range(0, tokens, 10))
