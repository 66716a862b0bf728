"""What every reader is given: how the job reads, and the state of one task's reading."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Literal, TypeVar, cast

from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.inputs.formats import Format
from fastwc.inputs.read import characters
from fastwc.inputs.scanner import LineFilter, Scanner
from fastwc.inputs.selection import Selection
from fastwc.inputs.stats import InputStats, Intake
from fastwc.inputs.storage.compression.inflation import AdmitWindow
from fastwc.tokens.cuts import Cuts, cuts_for
from fastwc.tokens.rule import Rule
from fastwc.tokens.selectors import Selector

T = TypeVar("T")
AdmitPages = Callable[[str, int], None]

_WHOLE_LINE = Selector()
_MOST_REUSED = 16


class ReadSpec(NamedTuple):
    """How to read. It is the same for every task of a job."""

    selection: Selection
    needs_lines: bool  # whether the step after the reader needs whole lines
    scanner: Scanner
    selectors: tuple[Selector, ...] = ()  # the columns of its batches; none if it reads just text
    # The next step takes the batches' text, their values, a dict for each record, or the values of
    # each column by itself.
    gives: Literal["text", "values", "dicts", "columns"] = "text"
    notes_other_keys: bool = False  # whether the statistics are to name the keys that it passes by
    gives_passages: bool = False  # whether the next step must know where records and files end
    needs_characters: str = ""  # the option, if any, whose answer stray bytes would make wrong
    checks_values: bool = False  # whether that option sees only the first column of each batch
    shows_rows: bool = False  # whether a task may also read the other columns of a table
    is_followed: bool = False  # whether each line of a pipe is to be counted as soon as it comes
    admit_window: AdmitWindow | None = None  # of a codec, if `--memory` is given
    model_cuts: Cuts | None = None  # those that keep a model's tokens, if lines are no documents

    @property
    def gives_values(self) -> bool:
        return self.gives in ("values", "columns")

    @property
    def gives_dicts(self) -> bool:
        return self.gives == "dicts"

    @property
    def ignores_order(self) -> bool:
        """Whether a count of it is the same if equal records are taken together."""
        return not (self.gives_passages or self.selection.keeps_records_apart)

    @property
    def reads_batches(self) -> bool:
        return bool(self.selectors) or self.gives_dicts

    @property
    def reads_all_columns(self) -> bool:
        return self.gives_dicts and not self.selectors

    @property
    def all_selectors(self) -> list[Selector]:
        """The selectors of the batch's columns, and then the distinct ones of `--where`."""
        return [*self.selectors, *dict.fromkeys(test.selector for test in self.selection.where)]

    @property
    def tested_columns(self) -> list[int]:
        """The place in `all_selectors` of each condition of `--where`."""
        places: dict[Selector, int] = {}
        first, tests = len(self.selectors), self.selection.where
        return [places.setdefault(test.selector, first + len(places)) for test in tests]

    @property
    def has_steps(self) -> bool:
        """Whether any selector has steps after its slice, which a file's head may settle."""
        return any(selector.later_steps for selector in self.all_selectors)

    @property
    def lacks_zone(self) -> bool:
        """Whether a step may read times, and the first of several files is to give their zone."""
        steps = (step for selector in self.all_selectors for step in selector.later_steps)
        has_times = any("time" in getattr(step, "kinds", ()) for step in steps)
        return has_times and self.selection.time_zone is None and self.selection.has_several_files

    @property
    def text_columns(self) -> int:
        """How many of a batch's columns hold its text, or its first field."""
        beside = self.selection.beside
        return len(self.selectors) - len(beside) if self.gives_records else 1

    @property
    def gives_records(self) -> bool:
        """Whether a summary takes the text of each record apart."""
        by_file = self.selection.by_file and self.model_cuts and self.selectors
        return bool(self.selection.beside or by_file)

    @property
    def reads_records(self) -> bool:
        """Whether the input is in some format of records, and not plain lines."""
        has_names = any(selector.name is not None for selector in self.selectors)
        return self.selection.names_records or has_names or self.gives_dicts

    @property
    def text_cuts(self) -> Cuts:
        """Where the selected text may be cut."""
        return self.model_cuts or cuts_for(self.needs_lines or self.selection.filters_lines)

    @property
    def cuts(self) -> Cuts:
        """Where the input may be cut. Some formats of records allow only some of these."""
        return cuts_for(True) if self.reads_batches else self.text_cuts

    def line_filters(self) -> list[LineFilter]:
        """Make the filters of the lines that a reader gives."""
        tests = self.selection.text_tests if self.selectors else self.selection.record_tests
        return self.scanner.line_filters(tests)

    def keeps_type(self, number: int) -> bool:
        """Whether one of `all_selectors` gives a dict its value as it is. A slice is text."""
        is_given = self.gives_dicts and number < len(self.selectors)
        return is_given and not self.selectors[number].characters

    def refuse_whole_lines(self, name: str, row: Format) -> None:
        """Refuse to take a record's line for its text, for an input whose records are no lines."""
        if not self.gives_dicts and (not self.selectors or _WHOLE_LINE in self.selectors):
            lines = ", or count its lines with `--records text`" if row.kind == "text" else ""
            raise UsageError(
                f"{name}: is {row.title}; name its text with `--column`, or a `--field`{lines}"
            )

    def refuse_lines(self, name: str, row: Format) -> None:
        """Also refuse to pick records by their lines."""
        self.refuse_whole_lines(name, row)
        if self.selection.record_tests:
            raise UsageError(
                f"{name}: is {row.title}, which has no lines for `--grep` or `--exclude-lines` "
                "to pick; use `--where` 'NAME ~ RE'"
            )

    def for_step(self, option: str) -> ReadSpec:
        """Note that a step on the selected text needs its characters, if `option` names one."""
        if not option or self.needs_characters or self.selection.keeps_bytes:
            return self
        has_one_text = bool(self.selectors) and self.text_columns == 1
        return self._replace(needs_characters=option, checks_values=has_one_text)

    def why_not_stray_bytes(self) -> str:
        selection = self.selection
        if selection.has_several_files:
            cure = "convert this file to UTF-8, as with iconv -f cp1252 -t utf-8"
        else:
            cure = "name the file's `--encoding`, such as cp1252"
        return (
            f"is not {selection.encoding or 'UTF-8'}, and {self.needs_characters} must know its "
            f"characters; {cure}, or give `--encoding utf-8` to count its bytes as they are"
        )


def make_spec(
    selection: Selection, rule: Rule, scanner: Scanner, keys: tuple[Selector, ...] | None = None
) -> ReadSpec:
    """Work out what a count needs of each record, or a flow that wants dicts with some `keys`."""
    # Only a plain count joins the n-grams of a line that two tasks share.
    needs_lines = rule.needs_lines or (rule.ngram > 1 and selection.keeps_records_apart)
    if not selection.columns:  # The rule's way to split a line is then also that of a record.
        delimiter, quoted = rule.delimiter or selection.delimiter, rule.quoted or selection.quoted
        selection = selection._replace(delimiter=delimiter, quoted=quoted)
    _check_format(selection, rule)
    spec, beside = ReadSpec(selection, needs_lines, scanner), selection.beside
    if rule.is_of_model:
        spec = _for_model(spec, rule)
    if keys is not None:
        spec = spec._replace(selectors=keys, gives="dicts")
    elif selection.columns:  # A numbered field is then one of their text, and the cutter finds it.
        if rule.selector:
            raise UsageError(f"`--column` and `--field` {rule.selector!r} conflict: choose one")
        spec = spec._replace(selectors=(*selection.columns, *beside))
    elif gives_values(selection, rule):
        spec = spec._replace(selectors=(rule.field_selector, *beside), gives="values")
    elif selection.reads_values:
        spec = spec._replace(selectors=(_WHOLE_LINE, *beside))
    if selection.keeps_bytes:
        return spec
    if option := characters.needed_to_pick(selection, spec.all_selectors):
        return spec._replace(needs_characters=option)
    return spec.for_step(characters.needed_by(rule))


def _for_model(spec: ReadSpec, rule: Rule) -> ReadSpec:
    """A model sees each document as it is, and whole."""
    from fastwc.tokens.models.cuts import cuts_of

    selection = spec.selection._replace(is_verbatim=True, strip_ansi=False)
    cuts = None if rule.document == "line" else cuts_of(rule.model_pattern)
    return spec._replace(selection=selection, model_cuts=cuts)


def _check_format(selection: Selection, rule: Rule) -> None:
    if selection.columns and rule.quoted and rule.delimiter:
        raise UsageError("`--quoted` with `--delimiter` reads CSV, so it conflicts with `--column`")
    if selection.is_quoted_table and (selection.parse or selection.records not in (None, "csv")):
        other = "`--parse`" if selection.parse else f"`--records {selection.records}`"
        raise UsageError(f"`--quoted` with `--delimiter` reads CSV, so it conflicts with {other}")
    if selection.records == "text" and (selection.names_records or rule.field_selector.name):
        raise UsageError("`--records text` has no columns to name; give a field's number")


def gives_values(selection: Selection, rule: Rule) -> bool:
    """Whether the reader finds each token itself, as the value of `--field`."""
    reads_batches = rule.selector or selection.reads_values
    is_csv = rule.quoted and rule.delimiter
    return rule.cut == "field" and bool(reads_batches or is_csv) and not selection.columns


class ReadContext:
    """The state of one task's reading.

    `may_map` is for processes that can afford to die of a truncated file (SIGBUS).
    Readers call `advance` with the stored bytes that they have read, and add to `stats`.
    """

    def __init__(
        self, spec: ReadSpec, may_map: bool = False, advance: Callable[[int], None] = lambda _: None
    ) -> None:
        self.spec, self.may_map, self.advance = spec, may_map, advance
        self.stats = InputStats()
        self.block_lines = (0, 0)  # the `id` of the block that was just cleaned, and its lines
        self.may_weigh = False  # whether one record of a batch may stand for its equals
        self.has_stray_bytes = False  # in any block so far, if the spec `checks_values`
        # It gets each block's source, its size, and the bytes that the items of its lists may take.
        # It raises if `--memory` has no room for them.
        self.admit: Callable[[str, int, int], None] = lambda name, size, items: None
        self.admit_pages: AdmitPages | None = None  # the same for Parquet, if memory is limited
        self.coding = ""  # of the source that is being read, as its `Intake` says
        self._made: dict[Hashable, Any] = {}

    def take(self, name: str, intake: Intake) -> None:
        """Note what was read of a source."""
        self.stats.bytes += intake.inflated
        self.coding = intake.coding
        if intake.is_left_out:
            self.leave_out(name)

    def leave_out(self, name: str) -> None:
        """Note a file that is not text. A user who gave `--skip-binary` need not be told."""
        self.stats.not_text[name] = not self.spec.selection.files.skip_binary

    def reused(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` gave for an earlier file: a task may have thousands that are alike."""
        if (made := self._made.get(key)) is None:
            if len(self._made) == _MOST_REUSED:
                self._made.clear()
            made = self._made[key] = make()
        return cast(T, made)

    def latest(self, name: str, of: object, make: Callable[[], T]) -> T:
        """Like `reused`, for something large: only that of the latest file is kept."""
        if self._made.get(name, [None])[0] != of:
            self._made[name] = of, make()
        return cast(T, self._made[name][1])
