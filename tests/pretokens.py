"""The published patterns as tiktoken has them, and texts that try each of their branches."""

import random
from collections import Counter

import regex

SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PUBLISHED = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k": "|".join(
        [
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
            + SUFFIX,
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
            + SUFFIX,
            r"\p{N}{1,3}",
            r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
            r"\s*[\r\n]+",
            r"\s+(?!\S)",
            r"\s+",
        ]
    ),
}

PROSE = (
    "It's a truth—universally acknowledged—that they'll pay 1,234,567.89.\n\n"
    "  \"I'VE said so,\" Mr. O'Neill'd say; we're   here.\r\n\r\nThe end.  \n "
)
CODE = (
    "#include <stdio.h>\n/* parseHTTPHeader */\nint main(void) {\n\tif (x->y != 0x1F) {\n"
    "\t\treturn 'd';\n    }\n\n    \n// see http://a/b\n}\n//\n\x1b[31mred\x1b[0m\n"
)
SCRIPTS = (
    "Straße İstanbul ΟΔΟΣ ǅungla cafe\u0301 Привет, мир! 你好，世界。\r\nこんにちは\u3000世界\n"
    "नमस्ते दुनिया १२३४ مرحبا ٤٢ שָׁלוֹם สวัสดี 한국어 ½Ⅷ 👩\u200d💻🇳🇴\n\ufeffmark\xa0x\x85\u2028y'ſ"
)
ASCII_PIECES = [
    *"   \n\n\r\t\v\x1c\x7f/.-''aZsStdm12",
    "ll",
    "re",
    "VE",
    "'s",
    "'ll",
    "1234",
    "the",
]
OTHER_PIECES = [*"éÉǅʰ山\u0301\u093e²٤ſ—😀\xa0\x85\u2003\u3000\ufeff\u200b", "<s>", "\U00010d50"]


def random_text(seed, size=200, pieces=None):
    """Every other seed gives ASCII alone, and each favours a few pieces, to make runs of them."""
    draw = random.Random(seed)
    pieces = pieces or ASCII_PIECES + OTHER_PIECES * (seed % 2)
    return "".join(draw.choices(pieces + draw.sample(pieces, 4) * draw.randrange(12), k=size))


def pretokens(pattern, text, specials=()):
    if not specials:
        return regex.findall(PUBLISHED[pattern], text)
    found = []
    while places := [(text.index(s), -len(s), s) for s in specials if s in text]:
        start, _, special = min(places)
        found += [*pretokens(pattern, text[:start]), special]
        text = text[start + len(special) :]
    return found + pretokens(pattern, text)


def count_pretokens(pattern, documents, specials=()):
    return Counter(token for text in documents for token in pretokens(pattern, text, specials))
