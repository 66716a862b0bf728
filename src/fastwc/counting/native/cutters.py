"""The native side of the token rule: blocks of text to spans, and spans to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink
from fastwc.base.tuples import NamedTuple
from fastwc.counting.plan import TokenPlan
from fastwc.counting.seams import Ends
from fastwc.inputs.read.reader import Block
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from _fastwc.cut.refine import Refiner
    from fastwc.regex import Replacer

Cutter = Callable[[Any, Any], None]  # of a block and a sink
Wrap = Callable[[Sink], Sink]


class Chain(NamedTuple):
    cut: Cutter
    first: Sink  # the one to give the cutter
    tells_places: bool  # whether the spans that it gives are where they stand in the block


def _as_it_is(sink: Sink) -> Sink:
    return sink


def feed(
    plan: TokenPlan, blocks: Iterable[Block], counter: Sink, aside: Sink, seed: int, memory: int
) -> Ends | None:
    """Give `counter` the final tokens of some text, and `aside` the spans that must be refined.

    Stop words are left in, since it is cheaper to drop each once it is counted. N-grams can leave
    nothing for later, and remember how each span was refined, in up to `memory` bytes.
    """
    if plan.in_order:
        sink = joined(plan.rule, counter)
        cut, first, _ = in_order(plan, sink, seed, memory)
    else:
        sink = counter
        cut, first, _ = _chain(plan, counter, aside)
    for block in blocks:
        cut(block, first)
    return ends_of(sink)


def joined(rule: Rule, sink: Sink) -> Sink:
    """Return the sink that takes single tokens, and gives `sink` the rule's n-grams of them."""
    if rule.ngram == 1:
        return sink
    from _fastwc.cut.ngrams import Joiner

    return Joiner(sink, rule.ngram, rule.least_ngram, rule.joint)


def ends_of(sink: Sink) -> Ends | None:
    """Return the edges of a chunk's n-grams, from the sink that `joined` made."""
    if not hasattr(sink, "ends"):
        return None
    head, tail, has_break = sink.ends()
    return Ends([*map(decode, head)], [*map(decode, tail)], has_break)


def in_order(plan: TokenPlan, sink: Sink, seed: int, memory: int, wrap: Wrap = _as_it_is) -> Chain:
    """Put together steps that leave nothing for later, so each text's tokens reach `sink` at once.

    Up to `memory` bytes remember how spans were refined. `wrap` wraps any further sink that the
    cutter gives spans to.
    """
    from _fastwc.cut.lexicon import Lexicon

    rule = plan.span_rule
    if plan.rule.transform:
        from _fastwc.cut.transformer import Transformer

        memory //= 2
        sink = Lexicon(Transformer(plan.rule), sink, seed, memory)
    lexicon = Lexicon(_refiner(rule, plan.kernel), sink, seed, memory) if rule.rewrites else Sink()
    return _chain(plan, sink, lexicon, wrap)


def _chain(plan: TokenPlan, sink: Sink, aside: Sink, wrap: Wrap = _as_it_is) -> Chain:
    """Put the steps together, from the last. `aside` gets the spans that they cannot finish."""
    rule, kernel = plan.span_rule, Kernel(plan.kernel)
    aside = _with_divider(rule, aside)
    if plan.refines_all:
        sink = aside
    else:
        sink = _with_filter(rule.stop_words - plan.late_stop_words, rule.min_length, sink)
    if plan.lowers and plan.cutter != "ascii":
        from _fastwc.cut.ascii import Lowercaser

        sink = Lowercaser(kernel, sink, aside)
    if plan.replaces == "spans":
        sink = replacer(plan).before(sink, plan.cutter == "values")
    cut = _cutter(plan, kernel, wrap(aside))
    return Chain(cut, sink, tells_places=rule.cut != "field" and len(rule.group) < 2)


def _with_divider(rule: Rule, sink: Sink) -> Sink:
    """Divide long spans: text without spaces can be one span of millions of words or graphemes."""
    if rule.cut not in ("words", "graphemes"):
        return sink
    from _fastwc.cut.refine import Divider
    from fastwc.tokens import segments

    return Divider(partial(segments.divide, rule.cut), segments.PIECE, sink)


def _with_filter(stop_words: frozenset[str], min_length: int, sink: Sink) -> Sink:
    if not stop_words and not min_length:
        return sink
    from _fastwc.cut.filters import Dropper, DropRule

    return Dropper(DropRule(stop_words, min_length), sink)


def row_steps(plan: TokenPlan) -> list[Callable[[Rows], Rows]]:
    """Make the functions that turn counted spans into tokens, one after the other."""
    rule = plan.span_rule
    if plan.replaces != "rows":
        return [_refiner(rule, plan.kernel).refine_rows]
    before, after = Rule(rule.cut), rule._replace(cut="space", replace=(), mask=False)
    steps: list[Callable[[Rows], Rows]] = [replacer(plan).replace_rows]
    if before.refines:
        steps.insert(0, _refiner(before, plan.kernel).refine_rows)
    if after.refines:
        steps.append(_refiner(after, plan.kernel).refine_rows)
    return steps


def replacer(plan: TokenPlan) -> Replacer:
    from fastwc import regex

    return regex.Replacer(plan.rule.replace, Kernel(plan.kernel), plan.rule.mask)


def _refiner(rule: Rule, kernel: str) -> Refiner:
    from _fastwc.cut.masking import Masker
    from _fastwc.cut.refine import Refiner, Translator
    from fastwc.tokens import normal_forms, segments, steps

    if rule.tokenizer:
        from _fastwc.models.encoder import Encoder

        return Encoder(rule)
    segment, translate = segments.batch_segmenter(rule.cut), Translator(normal_forms.MAPPING)
    fold = partial(normal_forms.fold, translate=translate) if rule.fold else None
    mask = Masker(Kernel(kernel)).mask if rule.mask else None
    return Refiner(rule, steps.refiner(rule), segment, segments.NEWER_LETTERS, fold, mask)


def _cutter(plan: TokenPlan, kernel: Kernel, aside: Sink) -> Cutter:
    """Make the function that gives a block's spans to a sink."""
    rule = plan.rule
    if plan.cutter == "ascii":
        from _fastwc.cut.ascii import AsciiCutter

        return AsciiCutter(kernel, rule.cut == "words", plan.lowers, aside).cut
    if plan.cutter == "model":
        return _model_cutter(rule, kernel)
    if plan.cutter == "values":
        return lambda records, sink: records.batch.give(0, sink)
    if plan.cutter == "lines":
        return kernel.cut_lines
    if plan.cutter == "field":
        from _fastwc.cut.fields import FieldCutter

        return FieldCutter(kernel, rule.field, encode(rule.delimiter), rule.quoted).cut
    if plan.cutter == "pattern":
        from fastwc import regex

        cutter = regex.PatternCutter(rule.pattern, rule.group, rule.ngram > 1, kernel)
        return cutter.cut_in_place if rule.has_boundaries else cutter.cut
    return kernel.cut_spaces


def _model_cutter(rule: Rule, kernel: Kernel) -> Cutter:
    """A tokenizer is given the text between safe cuts, which is about a word."""
    from _fastwc.models.pretokens import PretokenCutter
    from fastwc.inputs.read.passages import as_passage
    from fastwc.tokens.models.pretokens import classes_of

    pattern, specials = rule.model_pattern, map(encode, rule.special)
    if rule.tokenizer and pattern:
        pattern = "gpt2 words" if pattern == "gpt2" else "cl100k words"
    cutter = PretokenCutter(kernel, pattern, specials, rule.document == "line", classes_of)

    def cut(block: Any, sink: Sink) -> None:
        passage = as_passage(block)
        cutter.cut(passage.text, passage.record_ends, sink)

    return cut
