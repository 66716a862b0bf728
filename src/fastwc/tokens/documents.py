"""What each kind of place in the text does to documents and to n-grams, under a rule."""

from fastwc.base.tuples import NamedTuple
from fastwc.tokens.rule import Rule


class Effect:
    """Bit flags. `_fastwc/documents/boundaries.pyx` repeats their values."""

    BREAK = 1  # No n-gram goes across.
    DOCUMENT = 2  # A document ends.
    PARAGRAPH = 4  # A document ends, if it has any text or any span.
    TEXT = 8  # The document has text.


class Effects(NamedTuple):
    line: int  # the end of a line that has more than white space
    blank: int  # the end of any other line
    record: int
    file: int
    punctuation: int


def effects_of(rule: Rule) -> Effects:
    places = dict.fromkeys(Effects._fields, 0)

    def give(effect: int, *names: str) -> None:
        for name in names:
            places[name] |= effect

    if rule.ngram > 1:
        give(Effect.BREAK, "file", *_ENDED_BY[rule.ngram_within])
    if rule.document == "paragraph":
        give(Effect.TEXT, "line")
        give(Effect.PARAGRAPH | Effect.BREAK, *_ENDED_BY["paragraph"], "file")
    elif rule.document == "line":
        give(Effect.DOCUMENT | Effect.BREAK, *_ENDED_BY["line"])
    elif rule.document:
        give(Effect.DOCUMENT | Effect.BREAK, rule.document)
    return Effects(**places)


_ENDED_BY = {
    "line": ("line", "blank"),
    "clause": ("punctuation", "blank", "record"),
    "paragraph": ("blank", "record"),
    "document": (),
}
