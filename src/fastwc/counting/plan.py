"""How a count will run. Every choice is made here, by a pure function, before any work."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Protocol

from fastwc.base.tuples import NamedTuple
from fastwc.counting.query import Query
from fastwc.inputs.context import ReadSpec, gives_values
from fastwc.inputs.read.chunks import EXCERPT_BYTES
from fastwc.runtime.budget import (
    ARROW_BYTES,
    CALLER_BYTES,
    WORKER_BYTES,
    Budget,
    caller_share,
    total_memory,
)
from fastwc.runtime.machine import Machine
from fastwc.runtime.settings import CLUSTER_TASK_BYTES, Settings
from fastwc.tokens.rule import Rule

if TYPE_CHECKING:
    from fastwc.counting.measures.breakdown import BatchColumns
    from fastwc.regex import PatternUse

_MB, _MIB = 1_000_000, 1 << 20
# Up to this much text, a pool would take longer to start than the caller takes to count.
_SMALL_NATIVE, _SMALL_PYTHON = 12 * _MIB, _MIB
# These bound a task's memory. More than the upper bound would make no task quicker.
_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 16 * _MB, 128 * _MIB
# A large chunk is costly to count again if its task is lost. Each small one shuffles a vocabulary.
_LEAST_CHUNK, _MOST_CHUNK = _MIB, 256 * _MIB
_SIEVE_ROUNDS, _COSTLY_SIEVE_ROUNDS, _LEAST_SIEVE_CHUNK = 4, 3, 8 * _MIB
_MOST_AFTER_SIEVE = 32 * _MIB
_LEAST_REDUCED = 1 << 16  # bytes of input for each reducer
# This many workers and reducers cost next to nothing, even for a small input.
_FEW_WORKERS, _FEW_REDUCES = 4, 16
_MOST_PARTITIONS, _PARTITIONS_OF_A_STREAM = 1024, 512
_FILES_IN_A_MB = 500  # of the caller's records of them, and the copies in forked workers
_COMMONEST = 10
_MOST_HEAP = 1 << 12  # For a larger k, sorting is quicker.
# Up to this many bytes of rows are ranked in the caller, whatever the memory.
_SMALL_ROWS = 4 * _MIB
_INDEX_ROW_BYTES = 22  # An index adds at most this many bytes to each row.
_JOIN_COPIES = 8  # Ranking and indexing a partition take up to this many times its size.
MOST_SIEVED = 1 << 13
LONG = 4 * _MIB  # A shorter line or token is taken to fit in any task's share.


class Workload(NamedTuple):
    """What is known of the input beforehand."""

    weight: int  # the work, in bytes of plain text, that is known to lie ahead
    most: int | None  # the most that the work can come to; None if a stream may go on
    stored: int | None = None  # the bytes of the input, if all of it can be read again
    kinds: frozenset[str] = frozenset()  # of files: "text", "stream", or a kind of table
    files: int = 0
    can_be_sampled: bool = True
    is_slow: bool = False  # whether some takes much longer to inflate than to count
    windows: tuple[int, ...] = ()  # the bytes that the codec holds, for each file with a large one
    prior: int = 0  # the bytes of counts that are to be added


class Division(NamedTuple):
    """How work is divided among tasks. A resumed job takes this from its checkpoint."""

    chunk_size: int
    excerpt_size: int
    workers: int
    partitions: int
    reduces: int
    sorts: int  # the most tasks that sort ranges
    weighs: bool  # whether the heap passes over partitions that have too few tokens to reach it
    sieve_chunk_size: int  # the mean size of the sieve's own chunks; 0 if it has the usual ones
    tapers: bool = False  # whether a file's chunks get ever smaller

    def for_sieve(self) -> Division:
        size = self.sieve_chunk_size
        return self._replace(chunk_size=size, tapers=True) if size else self


class TokenPlan(NamedTuple):
    """How map tasks make tokens: a cutter finds *spans*, and the rule's other steps refine them.

    The kernels finish most spans at once. The others go to a refiner, which is much slower.
    """

    rule: Rule
    span_rule: Rule  # the steps that are left for a refiner, up to any transform
    kernel: str
    unit: Literal["text", "records", "documents"]  # what a map task takes apart
    cutter: Literal["values", "lines", "field", "pattern", "ascii", "spaces", "model"]
    lowers: bool  # whether the kernels fold the case of ASCII spans
    # What `--replace` and `--mask` are natively applied to: a summary's columns, each span as it is
    # cut, or each distinct span once it is counted. It is empty if that is left to the refiner.
    replaces: Literal["columns", "spans", "rows", ""]
    refines_all: bool  # whether the kernels can finish no span
    in_order: bool  # whether tokens must stay beside their neighbours, or with their record
    late_stop_words: frozenset[str]  # those that are counted like any token, and dropped afterwards

    @property
    def sets_aside(self) -> bool:
        """Whether unfinished spans are counted apart, and refined once each afterwards."""
        return self.span_rule.rewrites and not self.in_order

    @property
    def transforms_later(self) -> bool:
        """Whether `--transform` waits until the tokens are added up."""
        return bool(self.rule.transform) and not self.in_order


class TaskPlan(Protocol):
    """What the steps of any map task are made from."""

    @property
    def query(self) -> Query: ...
    @property
    def tokens(self) -> TokenPlan: ...
    @property
    def seed(self) -> int: ...
    @property
    def memory(self) -> int: ...


class SearchPlan(NamedTuple):
    """The `TaskPlan` of the search for examples, which takes each line or record apart."""

    query: Query
    tokens: TokenPlan
    seed: int
    memory: int
    spec: ReadSpec  # as the batches are when they are matched
    columns: BatchColumns


class Plan(NamedTuple):
    tokens: TokenPlan
    engine: str  # "memory" and "inline" run in the caller; "pool" and "cluster" do not
    workers: int
    task_memory: int  # the bytes that one task may fill with tokens
    most_text: int  # A task's buffers are sized for so much text, so a small job has small ones.
    division: Division
    no_sieve: str  # why the sieve is not tried before the full count; empty if it is
    sample: tuple[int, int]  # the bytes that choose the sieve's candidates, and in how many places
    wide_sieve: int  # the log2 of the bucket counters if the sample shows no winner; 0 for no sieve
    order: str  # how a full count is ranked: "heap" or "ranges"
    workers_write: bool  # whether the tasks that sort ranges write the query's output
    compacts: bool  # whether the shuffle's files may be merged while the map goes on
    caller_transforms: bool = False  # whether `--transform` runs there, and the rest in workers
    checks_room: bool = False  # whether a line or token that is too long for `--memory` is refused
    inflates: bool = False  # whether a second pass would have to inflate or decode the input again
    forks_late: bool = False  # whether workers wait for the sample, to inherit its imports
    warning: str = ""
    patterns: tuple[PatternUse, ...] = ()

    def describe(self) -> list[str]:
        """The lines that `-v` prints."""
        division = self.division
        where = "1 worker" if self.workers == 1 else f"{self.workers} workers"
        if self.engine == "memory":
            where = "in this process"
        first = f"no sieve ({self.no_sieve})" if self.no_sieve else "the sieve, and if it fails"
        last = "ranges, which the workers write" if self.workers_write else self.order
        return [
            f"kernel {self.tokens.kernel}, {where}",
            f"plan: {self.engine} engine, chunks of {division.chunk_size:,} bytes, "
            f"{self.task_memory / _MB:.0f} MB for each task",
            f"plan: {first}: partitions {division.partitions}, reducers {division.reduces}, "
            f"ranked by {last}",
            *(["plan: the transform runs in this process"] if self.caller_transforms else []),
            *(use.describe() for use in self.patterns),
        ]


class JoinPlan(NamedTuple):
    """How a comparison finds each token of A in B."""

    partitions: int  # of both sides, on disk; 0 if one index of B fits in the memory
    memory: int


class ScoringPlan(NamedTuple):
    """How `phrases` scores its pairs."""

    first_round: int  # so many of the commonest pairs set a bar for the others; 0 for no bar
    memory: int  # for the margins of one round


class RefreshPlan(NamedTuple):
    """How `--every` keeps a refresh of a plain top from adding up the whole vocabulary."""

    common: int  # so many tokens are never set aside

    def most_held(self, aside: int) -> int:
        """Return how many tokens each refresh may add up, with so many set aside."""
        return max(4 * self.common, aside // 16)


def plan_refresh(query: Query) -> RefreshPlan | None:
    is_plain = query.is_native and not query.breakdown and not query.last
    return RefreshPlan(_MOST_HEAP) if is_plain and 0 < 4 * (query.k or 0) <= _MOST_HEAP else None


def plan_join(a_bytes: int, b_bytes: int, b_rows: int, settings: Settings) -> JoinPlan:
    memory = caller_share(settings)
    if b_bytes + _INDEX_ROW_BYTES * b_rows <= memory:
        return JoinPlan(0, memory)
    return JoinPlan(_JOIN_COPIES * max(a_bytes, b_bytes) // memory + 1, memory)


def plan_scoring(k: int | None, step: int, settings: Settings) -> ScoringPlan:
    """`step` is the number of pairs that are scored at a time."""
    first_round = step if k and k <= step // 8 else 0
    return ScoringPlan(first_round, total_memory(settings, Machine()) // 8)


def settings_to_rank(size: int, settings: Settings) -> Settings:
    """Say where to rank so many bytes of rows, which the caller makes and cannot make again."""
    return Settings() if size < _SMALL_ROWS else settings._replace(checkpoint=None, cluster=None)


def reopens_standard_input(settings: Settings) -> bool:
    """Whether a redirected file is read as a file. A cluster or a checkpoint could not open it."""
    return settings.cluster is None and not settings.checkpoint


def is_ranked_already(query: Query, files: int, has_text: bool, loses_tokens: bool) -> bool:
    """Whether saved counts are the answer as they stand, but for pruning."""
    return files == 1 and not (has_text or loses_tokens or query.only or query.breakdown)


def for_tasks(query: Query, has_text: bool) -> Query:
    """Leave out of a query what its tasks are not to do."""
    rule, output = query.rule, query.output
    # Only the caller writes a summary, or looks for tokens that hold the format's separator.
    if (
        not output
        or query.breakdown
        or query.examples
        or (output.format.blanks and rule.allows_blanks)
    ):
        output = None
    else:
        output = output._replace(format=output.format.for_rule(rule))
    if not has_text and not query.wants_matrix:
        # With no text, there is nothing for the steps to do, and no function for a transform.
        rule = Rule(document="file" if rule.has_documents else "")
    return query._replace(rule=rule, output=output)


def small_limit(query: Query, settings: Settings, prior: int) -> int:
    """The most text that is counted in the caller's memory; negative if options rule that out."""
    if _names_engine(settings) or settings.chunk_size or settings.reduces or settings.memory:
        return -1
    return _small(query) - prior


def make_plan(query: Query, settings: Settings, workload: Workload, machine: Machine) -> Plan:
    engine = machine.engine or _engine(query, settings, workload)
    workers = machine.cpus if machine.engine else _workers(engine, settings, workload, machine)
    task_memory, warning = _task_memory(engine, workers, settings, workload, machine)
    if settings.memory and not query.is_native:
        warning = "`--memory` does not apply to the python kernel, which holds the whole vocabulary"
    fits_heap = query.k is not None and query.k <= _MOST_HEAP and not query.has_groups
    order = "heap" if fits_heap else "ranges"
    # A checkpoint keeps every task's output, and a cluster's workers may not see the caller's disk.
    is_local = engine != "cluster" and not settings.checkpoint
    tokens = plan_tokens(query)
    division = _division(query, tokens, workers, task_memory, settings, workload)
    no_sieve = _why_no_sieve(query, tokens, engine, workload)
    most_text = _most_text(query, division, workload)
    is_frugal = not tokens.sets_aside or (query.k or 0) <= _COMMONEST
    if not no_sieve and fits_heap and query.rule.ngram == 1 and is_frugal:
        # What a sieve leaves to the partitions seldom repeats, so large buffers would gain nothing.
        # For spans that are set aside they gain a twentieth, but a top ten is to stay small.
        most_text = min(most_text, _MOST_AFTER_SIEVE)
    return Plan(
        tokens=tokens,
        engine=engine,
        workers=workers,
        task_memory=task_memory,
        most_text=most_text,
        division=division,
        no_sieve=no_sieve,
        sample=_sample(query.k or 0, workload),
        wide_sieve=_wide_sieve(query, task_memory, workload) if fits_heap and is_local else 0,
        order=order,
        workers_write=bool(query.output) and order == "ranges" and is_local and query.is_native,
        compacts=not settings.checkpoint,
        caller_transforms=tokens.transforms_later and query.has_local_transform,
        checks_room=bool(settings.memory) and query.is_native,
        inflates="stream" in workload.kinds,
        # The readers of records are slow to import, and those of other kinds may start threads.
        forks_late=not no_sieve and query.selection.names_records and workload.kinds == {"text"},
        warning=warning,
        patterns=_patterns(query),
    )


def plan_tokens(query: Query, in_order: bool = False) -> TokenPlan:
    rule, selection, in_order = query.rule, query.selection, in_order or _keeps_order(query)
    values = gives_values(selection, rule)
    replaces = _what_is_replaced(query, values)
    spans = rule.before_transform
    if replaces in ("columns", "spans"):
        spans = spans._replace(replace=(), mask=False)
    refines_all = spans.cut in ("graphemes", "tokenizer") or bool(spans.replace) or spans.mask
    if rule.ngram > 1 and spans.cut not in ("space", "words"):
        refines_all = spans.rewrites
    lowers = rule.folds_case and not refines_all
    cutter: Any = rule.cut if rule.cut in ("lines", "field", "pattern") else "spaces"
    cuts_words = rule.cut == "words" and not (refines_all and rule.ngram > 1)
    if cuts_words or (rule.cut == "space" and lowers):
        cutter = "ascii"
    elif rule.is_of_model:
        cutter = "model"
    unit: Any = "documents" if rule.has_boundaries or query.wants_matrix else "text"
    # Under `--only`, an unlisted stop word would never reach the place where it is dropped.
    drops_late = not in_order and not query.only
    return TokenPlan(
        rule=rule,
        span_rule=spans,
        kernel=query.kernel,
        unit="records" if selection.keeps_records_apart else unit,
        cutter="values" if values else cutter,
        lowers=lowers,
        replaces=replaces,
        refines_all=refines_all,
        in_order=in_order,
        late_stop_words=spans.stop_words if drops_late else frozenset(),
    )


def _keeps_order(query: Query) -> bool:
    return query.rule.ngram > 1 or query.has_documents or query.selection.keeps_records_apart


def _what_is_replaced(query: Query, of_values: bool) -> Literal["columns", "spans", "rows", ""]:
    """Lines and fields seldom repeat until they are replaced, so that comes before counting."""
    rule = query.rule
    if not query.is_native or not (rule.replace or rule.mask):
        return ""
    from fastwc import regex

    if rule.replace and not regex.replaces_natively(rule):
        return ""
    if of_values and query.selection.keeps_records_apart:
        return "columns"
    if rule.cut in ("lines", "field"):
        return "spans"
    if rule.replace:
        return "rows"
    # A mask costs less than counting the ids that it hides, but a cutter may fold as it cuts.
    is_alone = rule.cut in ("space", "pattern") and not rule.folds_case
    return "spans" if is_alone and not _keeps_order(query) else ""


def must_stay_in_caller(query: Query) -> bool:
    """Whether map tasks need a function that cannot be sent to a worker."""
    return query.has_local_transform and (_keeps_order(query) or query.examples > 0)


def _patterns(query: Query) -> tuple[PatternUse, ...]:
    """The python kernel leaves every pattern to `re`, and has no routes to tell."""
    rule, selection = query.rule, query.selection
    where = [test.texts[0] for test in selection.where if "~" in test.operator]
    has_patterns = rule.cut == "pattern" or rule.replace or selection.filters_lines
    if not ((has_patterns or where or selection.parse) and query.is_native):
        return ()
    from fastwc import regex

    return tuple(
        regex.uses_of(rule, selection.grep, selection.exclude_lines, selection.parse, where)
    )


def _small(query: Query) -> int:
    """The most text that the caller counts by itself: less, if Python sees each line or token."""
    all_native = query.is_native and all(use.is_native for use in _patterns(query))
    size = _SMALL_NATIVE if all_native else _SMALL_PYTHON
    return size // sum(query.rule.ngram_lengths)


def _names_engine(settings: Settings) -> bool:
    return bool(settings.workers or settings.checkpoint) or settings.cluster is not None


def _engine(query: Query, settings: Settings, workload: Workload) -> str:
    if settings.cluster is not None:
        return "cluster"
    if must_stay_in_caller(query):
        is_small = (workload.most or 0) <= small_limit(query, settings, workload.prior)
        return "memory" if is_small and workload.most is not None else "inline"
    if _names_engine(settings) or workload.most is None:
        return "pool"
    if workload.most <= small_limit(query, settings, workload.prior):
        return "memory"
    return "inline" if workload.most + workload.prior <= _small(query) else "pool"


def _workers(engine: str, settings: Settings, workload: Workload, machine: Machine) -> int:
    if engine in ("memory", "inline"):
        return 1
    wanted = _budget(settings, workload, machine).workers()
    return _needed(wanted, workload, settings.chunk_size or _LEAST_CHUNK, _FEW_WORKERS)


def _needed(wanted: int, workload: Workload, share: int, few: int) -> int:
    """Limit workers or tasks to those that could get a `share` of bytes, but allow a few."""
    if workload.most is None:
        return wanted
    return min(wanted, max(_ceil(max(workload.most, workload.weight) + workload.prior, share), few))


def _task_memory(
    engine: str, workers: int, settings: Settings, workload: Workload, machine: Machine
) -> tuple[int, str]:
    """Return each task's share, and a warning if `--memory` leaves less than a task needs."""
    if engine == "memory" or (engine == "cluster" and not settings.memory):
        return min(CLUSTER_TASK_BYTES, _MOST_TASK_BYTES), ""
    share, _ = _budget(settings, workload, machine).share(workers)
    # A window may stay nearly empty, and one that outgrows the memory has a refusal of its own.
    _, warning = _budget(settings, workload._replace(windows=()), machine).share(workers)
    return min(share, _MOST_TASK_BYTES), warning


def _budget(settings: Settings, workload: Workload, machine: Machine) -> Budget:
    has_tables = bool(workload.kinds - {"text", "stream"})
    worker = WORKER_BYTES + ARROW_BYTES if has_tables else WORKER_BYTES
    caller = CALLER_BYTES + workload.files // _FILES_IN_A_MB * _MB
    if workload.prior:  # The caller reads saved counts itself, and checks them.
        caller += ARROW_BYTES + caller_share(settings, machine)
    if len(workload.windows) > 1:
        worker += max(workload.windows)
    else:
        caller += sum(workload.windows)
    return Budget(settings, machine, _LEAST_TASK_BYTES, worker, caller)


def _division(
    query: Query,
    tokens: TokenPlan,
    workers: int,
    task_memory: int,
    settings: Settings,
    workload: Workload,
) -> Division:
    weight = workload.weight
    # Equal ranges of one plain file take equal time. Other chunks even out over two rounds.
    is_even = workers == 1 or (workload.files == 1 and workload.kinds == {"text"})
    rounds = max(1 if is_even else 2, _ceil(weight, workers * _MOST_CHUNK))
    chunk_size = settings.chunk_size or max(_ceil(weight, workers * rounds), _LEAST_CHUNK)
    # An excerpt is held by its worker, by the caller, and once more while the next is read.
    excerpt_size = min(settings.chunk_size or EXCERPT_BYTES, EXCERPT_BYTES, task_memory // 8)
    if workload.stored is None:  # The weight of a pipe is not known yet.
        chunk_size = max(chunk_size, excerpt_size)

    # Few partitions are quicker to fill, and small ones to add up: both grow as the square root.
    partitions = int(((weight + workload.prior) / 2048) ** 0.5)
    if query.selection.beside and query.rule.cut == "field":  # A key is a small part of its record.
        partitions //= 2
    if workload.most is None:
        partitions = max(partitions, _PARTITIONS_OF_A_STREAM)
    partitions = min(max(partitions, 1), _MOST_PARTITIONS)
    reduces = settings.reduces or min(workers * min(rounds, 4), partitions)
    reduces = _needed(reduces, workload, _LEAST_REDUCED, _FEW_REDUCES)
    # Ranges differ in cost, so each worker gets several.
    sorts = 1 if workers == 1 else 4 * workers
    partitions = max(partitions, reduces)
    weighs = _weighs(query, tokens, partitions)
    # The sieve's tasks cost next to nothing to add up. So it has many, of which a quick core takes
    # more. There are fewer where each must set up a reader, or partitions for spans.
    sieved = 0
    if workers > 1 and workload.kinds == {"text"} and not settings.chunk_size:
        is_costly = tokens.sets_aside or query.selection.names_records
        rounds = _COSTLY_SIEVE_ROUNDS if is_costly else _SIEVE_ROUNDS
        sieved = min(chunk_size, max(_ceil(weight, workers * rounds), _LEAST_SIEVE_CHUNK))
    return Division(chunk_size, excerpt_size, workers, partitions, reduces, sorts, weighs, sieved)


def _most_text(query: Query, division: Division, workload: Workload) -> int:
    text = max(division.chunk_size, division.excerpt_size)
    if workload.most is not None:
        text = min(text, max(workload.weight, workload.most))
    return text * sum(query.rule.ngram_lengths) + workload.prior


def _weighs(query: Query, tokens: TokenPlan, partitions: int) -> bool:
    """Whether so few partitions can hold a winner that the others need not be read.

    With stop words they must all be read, to find the total without those.
    """
    if query.breakdown:  # A partition's weight is no bound on its sums, or on its rarest tokens.
        return False
    return 0 < 4 * (query.k or 0) <= partitions and not tokens.late_stop_words


def _sample(k: int, workload: Workload) -> tuple[int, int]:
    """Return the size and the places. Both grow with k, since rarer tokens come in clusters."""
    size = max(min(k * 4096, 8 * _MIB, workload.weight // 32), _MIB)
    return size, min(max(32 * k, 128), size // 128)


def _wide_sieve(query: Query, task_memory: int, workload: Workload) -> int:
    """The commonest long n-grams are too rare for a sample. Yet a full count would write out many
    times the text, so it pays to look for them with a bucket counter for every few dozen n-grams.
    """
    if query.rule.ngram == 1 or workload.stored is None:
        return 0
    counters = min(workload.weight // 128, task_memory // 32)
    return max(counters.bit_length() - 1, 16)


def _why_no_sieve(query: Query, tokens: TokenPlan, engine: str, workload: Workload) -> str:
    if not query.is_native:
        return "the python kernel has none"
    if query.breakdown:
        return "a summary is wanted"
    if query.rule.doc_freq or query.wants_matrix or query.rule.is_of_model:
        return "a sample shows no whole documents"
    if query.rule.transform:
        return "a transform needs each distinct token"
    if query.only:
        return "only listed tokens are counted"
    if not query.k:
        return "every token is wanted"
    if query.k > MOST_SIEVED:
        return f"k is above {MOST_SIEVED}"
    if engine == "memory":
        return "the input is small"
    if workload.prior:
        return "saved counts are added"
    if not workload.kinds or workload.stored is None or not workload.can_be_sampled:
        return "the input cannot be sampled"
    # Only the commonest words are nearly sure to be the same at a stream's start as in its rest.
    are_words = query.rule.cut in ("space", "words") and query.rule.ngram == 1
    if workload.is_slow and not (are_words and query.k <= _COMMONEST):
        return "the input is slow to inflate twice"
    if tokens.refines_all and not tokens.in_order:
        return "every span is refined after it is counted"
    if len(tokens.late_stop_words) > MOST_SIEVED:
        return f"there are more than {MOST_SIEVED} stop words"
    return ""


def _ceil(amount: int, unit: int) -> int:
    return -(-amount // unit)
