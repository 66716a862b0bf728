"""The steps that drop tokens can still be applied to saved counts of single tokens."""

from __future__ import annotations

from collections.abc import Iterable

from fastwc.tokens import stop_lists
from fastwc.tokens.rule import Rule


def narrowed(saved: Rule, asked: Rule) -> Rule:
    """Return the rule of saved counts once they have lost what `asked` drops.

    N-grams stay as they are: a token of theirs may hold the space that joins them.
    """
    if saved.ngram > 1:
        return saved
    stop_words = stop_lists.as_tokens(asked.stop_words, saved.cut, saved.fold_function)
    if saved.transform:  # The transform may have returned capitals.
        stop_words |= asked.stop_words
    return saved._replace(
        stop_words=saved.stop_words | stop_words, min_length=max(saved.min_length, asked.min_length)
    )


def matched(rule: Rule, others: Iterable[Rule]) -> Rule:
    """Stop the capitals of a rule's stop words too, if other counts do.

    Counts that were saved before a language's list had its capitals then add up with newer ones.
    """
    capitals = stop_lists.with_capitals(rule.stop_words)
    for other in others:
        if rule.stop_words < other.stop_words <= capitals:
            return narrowed(rule, Rule(stop_words=other.stop_words))
    return rule


def for_text(saved: Rule, asked: Rule) -> Rule:
    """Return the rule for text beside saved counts. They hold no function and no tokenizer."""
    document, transform = saved.document or asked.document, asked.transform or saved.transform
    tokenizer = asked.tokenizer or saved.tokenizer
    return saved._replace(document=document, transform=transform, tokenizer=tokenizer)


def unmet(saved: Rule, asked: Rule, names_rule: bool) -> list[str]:
    """Name the options of `asked` that saved counts do not meet, even when they are narrowed.

    Without `names_rule`, the user has chosen at most the steps that drop, the transform and the
    kind of document.
    """
    rule, given = narrowed(saved, asked), asked
    if not names_rule:
        stop_words = asked.stop_words or saved.stop_words
        asked = rule._replace(stop_words=stop_words, min_length=asked.min_length or rule.min_length)
    # Either may be left out, and is then that of the saved counts.
    document = saved.document and (given.document or saved.document)
    asked = asked._replace(document=document, transform=given.transform or saved.transform)
    if asked.stop_words and saved.ngram == 1:
        asked = asked._replace(stop_words=rule.stop_words)
    return asked.differences(rule)
