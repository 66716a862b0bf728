"""`--mask` hides what varies from line to line of a log, so that like messages count together."""

import re

_WORD = re.compile(r'[^\s"]+')
_PIECE = re.compile(r"""[^\s/=,;()\[\]"']+""")
_DIGIT = re.compile("[0-9]")
_PARAMETER = re.compile("[A-Za-z0-9_.%-]+=")


def mask(token: str) -> str:
    """Drop each URL's query, and write `*` for each piece that has a digit, but for `v2` and such.

    >>> mask('GET /api/v2/items/81f3?page=2 from 10.0.0.7 (uid=0)')
    'GET /api/v2/items/* from * (uid=*)'
    """
    return _PIECE.sub(_masked, _WORD.sub(_without_queries, token) if "?" in token else token)


def _masked(match: re.Match[str]) -> str:
    piece = match[0]
    digit = _DIGIT.search(piece)
    return "*" if digit and not (digit.end() == len(piece) and piece[:-1].isalpha()) else piece


def _without_queries(match: re.Match[str]) -> str:
    word, kept, at = match[0], [], 0
    follows_slash = is_quoted = False
    while at < len(word):
        character, at = word[at], at + 1
        if character == "?" and at < len(word) and (follows_slash or _PARAMETER.match(word, at)):
            at, follows_slash = _end_of_query(word, at, is_quoted), False
        else:
            kept.append(character)
            follows_slash |= character == "/"
            is_quoted ^= character == "'"
    return "".join(kept)


def _end_of_query(word: str, start: int, is_quoted: bool) -> int:
    """A query runs to the end of its word, or to the end of a quote or bracket around its URL."""
    depth = 0
    for at in range(start, len(word)):
        depth += (word[at] in "([") - (word[at] in ")]")
        if depth < 0 or (is_quoted and word[at] == "'"):
            return at
    return len(word)
