"""Normal forms of text: NFC in linear time, words as they were typed, and NFKC_Casefold.

`unicodedata` orders combining marks by insertion, which takes ten seconds for a run of 80,000. So
a long run is put in order first, which leaves its NFC as it was.

Python lacks the property NFKC_Casefold, so it is derived as Unicode derives it. It differs from
`normalize("NFKC", text).casefold()`, which keeps soft hyphens and may leave marks uncomposed.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

_LONG = 256
# A mark is not `\w`. The lookbehind keeps the search from starting again inside a short run.
_MAYBE_MARK = r"[^\0-\x7f\w]"
_LONG_RUN = re.compile(f"{_MAYBE_MARK}(?<!{_MAYBE_MARK}{{2}}){_MAYBE_MARK}{{{_LONG},}}")
# The soft hyphen, Unicode's Bidi_Control characters, and the Latin ligatures.
_TYPESET = re.compile(r"[\xad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufb00-\ufb06]")
# Default_Ignorable_Code_Point, which `unicodedata` lacks. It includes reserved code points.
_IGNORABLE = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def nfc(text: str) -> str:
    """The same as `unicodedata.normalize("NFC", text)`."""
    # This check is quick: it stops at the first marks that are out of order.
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _LONG_RUN.sub(_in_order, text))


def _in_order(run: re.Match[str]) -> str:
    pieces = (run.string[n : min(n + _LONG, run.end())] for n in range(*run.span(), _LONG))
    text = "".join(unicodedata.normalize("NFD", piece) for piece in pieces)
    marks = "".join(sorted(filter(unicodedata.combining, set(text))))
    return re.sub(f"[{marks}]{{{_LONG},}}", _sorted, text) if marks else text


def _sorted(run: re.Match[str]) -> str:
    """Sort marks by class, stably. A pass for each class needs no object for each mark."""
    marks = run[0]
    classes = {ord(mark): unicodedata.combining(mark) for mark in set(marks)}
    return "".join(
        marks.translate({code: code if its == wanted else None for code, its in classes.items()})
        for wanted in sorted(set(classes.values()))
    )


def as_typed(text: str) -> str:
    """Drop soft hyphens and direction marks, spell out ligatures, and straighten apostrophes.

    >>> as_typed("\\u200eof\\xad\\ufb01ce’s")
    "office's"
    """
    return _TYPESET.sub(_typed, text.replace("’", "'"))


def _typed(match: re.Match[str]) -> str:
    if match[0] >= "\ufb00":
        return unicodedata.normalize("NFKC", match[0])
    # After a stray byte a mark is in no word, and without it two stray bytes could join.
    is_after_stray = "\udc80" <= match.string[match.start() - 1 : match.start()] <= "\udcff"
    return match[0] if is_after_stray else ""


class _Mapping(dict[int, str]):
    """NFKC_Casefold of the characters that have been met, for `str.translate`."""

    def __missing__(self, code: int) -> str:
        before, text = None, chr(code)
        while text != before:
            before = text
            text = unicodedata.normalize("NFKC", re.sub(_IGNORABLE, "", text.casefold()))
        self[code] = text
        return text


MAPPING = _Mapping()


def _translate(text: str) -> str:
    return text.translate(MAPPING)


def fold(text: str, translate: Callable[[str], str] = _translate) -> str:
    """Fold some text. Nothing reaches across a tab or a line end, and stray bytes are kept.

    >>> fold("Stra\\xadße ﬁn²")
    'strasse fin2'
    """
    if text.isascii():
        return text.lower()
    folded = nfc(translate(text))
    # Stray bytes that are now adjacent may form valid UTF-8.
    return folded.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
