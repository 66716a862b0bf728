"""The native side of the token rule: blocks of text to spans, and spans to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.cut.sink import Sink
from fastwc.counting.query import Query
from fastwc.counting.seams import Ends
from fastwc.inputs.context import gives_values
from fastwc.inputs.reader import Block
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from fastwc._ext.cut.refine import Refiner
    from fastwc.regex import Replacer

Cutter = Callable[[Any, Sink], None]


def feed(
    query: Query, blocks: Iterable[Block], counter: Sink, aside: Sink, seed: int, memory: int
) -> Ends | None:
    """Give `counter` the final tokens of some text, and `aside` the spans that must be refined.

    Stop words are left in, since it is cheaper to drop each once it is counted. N-grams can leave
    nothing for later, and remember how each span was refined, in up to `memory` bytes.
    """
    if query.rule.ngram == 1:
        cut, sink = _for_tokens(query, counter, aside)
        for block in blocks:
            cut(block, sink)
        return None
    from fastwc._ext.cut.ngrams import Joiner

    joiner = Joiner(counter, query.rule.ngram)
    cut, sink = _for_ngrams(query, joiner, seed, memory)
    for block in blocks:
        cut(block, sink)
    head, tail, has_break = joiner.ends()
    return Ends([*map(decode, head)], [*map(decode, tail)], has_break)


def refining_at_once(query: Query, sink: Sink, seed: int, memory: int) -> tuple[Cutter, Sink]:
    """Return the cutter and the first sink of steps that leave nothing for later.

    So `sink` has all the tokens of a text by the time that the cutter returns.
    """
    rule = query.span_rule
    if rule.ngram > 1:
        from fastwc._ext.cut.ngrams import Joiner

        return _for_ngrams(query, Joiner(sink, rule.ngram), seed, memory)
    from fastwc._ext.cut.lexicon import Lexicon

    kept = _dropper(Rule(stop_words=rule.stop_words), sink) if rule.stop_words else sink
    return _for_tokens(query, kept, Lexicon(_refiner(rule), sink, seed, memory))


def _for_tokens(query: Query, sink: Sink, aside: Sink) -> tuple[Cutter, Sink]:
    """Return the cutter, and the first of the sinks. They are put together from the last."""
    rule, cut, lower = query.span_rule, _cutter(query), query.rule.folds_case
    aside = _dividing(rule, aside)
    if query.sets_all_aside:
        sink, lower = aside, False
    elif rule.min_length:
        sink = _dropper(Rule(min_length=rule.min_length), sink)
    if rule.cut == "words" or (rule.cut == "space" and lower):
        cut = _ascii_cutter(query, lower, aside)
    elif lower:
        from fastwc._ext.cut.ascii import Folder

        sink = Folder(Kernel(query.kernel), sink, aside)
    if query.replaces_first:
        sink = replacer(query).before(sink, gives_values(query.selection, rule))
    return cut, sink


def _for_ngrams(query: Query, joiner: Sink, seed: int, memory: int) -> tuple[Cutter, Sink]:
    rule = query.rule
    sink = _dropper(rule, joiner) if rule.stop_words or rule.min_length else joiner
    if not rule.rewrites:
        return _cutter(query), sink
    from fastwc._ext.cut.lexicon import Lexicon

    lexicon = _dividing(rule, Lexicon(_refiner(rule), joiner, seed, memory))
    if rule.cut in ("space", "words") and not rule.replace:
        return _ascii_cutter(query, rule.folds_case, lexicon), sink
    return _cutter(query), lexicon


def _dividing(rule: Rule, sink: Sink) -> Sink:
    """Text without spaces can be one span of millions of words or graphemes."""
    if rule.cut not in ("words", "graphemes"):
        return sink
    from fastwc._ext.cut.dividing import Divider
    from fastwc.tokens import segments

    return Divider(partial(segments.divide, rule.cut), segments.PIECE, sink)


def _ascii_cutter(query: Query, lower: bool, aside: Sink) -> Cutter:
    from fastwc._ext.cut.ascii import AsciiCutter

    return AsciiCutter(Kernel(query.kernel), query.rule.cut == "words", lower, aside).cut


def _dropper(rule: Rule, sink: Sink) -> Sink:
    from fastwc._ext.cut.dropping import Dropper, DropRule

    return Dropper(DropRule(rule.stop_words, rule.min_length), sink)


def row_steps(query: Query) -> list[Callable[[Rows], Rows]]:
    """Make the functions that turn counted spans into tokens, one after the other."""
    rule = query.span_rule
    if not (rule.replace and query.replaces_natively):
        return [_refiner(rule).refine_rows]
    before, after = Rule(rule.cut), rule._replace(cut="space", replace=())
    steps: list[Callable[[Rows], Rows]] = [replacer(query).replace_rows]
    if before.refines:
        steps.insert(0, _refiner(before).refine_rows)
    if after.refines:
        steps.append(_refiner(after).refine_rows)
    return steps


def replacer(query: Query) -> Replacer:
    from fastwc import regex

    return regex.Replacer(query.rule.replace, Kernel(query.kernel))


def _refiner(rule: Rule) -> Refiner:
    from fastwc._ext.cut.refine import Refiner
    from fastwc.tokens import segments, steps

    segment = segments.batch_segmenter(rule.cut)
    return Refiner(rule, steps.refiner(rule), segment, segments.NEWER_LETTERS)


def _cutter(query: Query) -> Cutter:
    """Make the function that gives a block's spans to a sink."""
    rule, kernel = query.rule, Kernel(query.kernel)
    if gives_values(query.selection, rule):
        return lambda records, sink: records.batch.give(0, sink)
    if rule.cut == "lines":
        return kernel.cut_lines
    if rule.cut == "field":
        from fastwc._ext.cut.fields import FieldCutter

        return FieldCutter(kernel, rule.field, encode(rule.delimiter), rule.quoted).cut
    if rule.cut == "pattern":
        from fastwc import regex

        return regex.PatternCutter(rule.pattern, rule.group, rule.ngram > 1, kernel).cut
    return kernel.cut_spaces
