"""Where a command's result goes. That is checked before any work is done."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fastwc.base.checks import check_names
from fastwc.counting.line_formats import LINE_FORMATS
from fastwc.counting.query import TextFile
from fastwc.errors import OutputError, UsageError
from fastwc.inputs.sources import STDIN, Source, unbundled
from fastwc.results.counts import Counts
from fastwc.results.write import formats
from fastwc.runtime import atomic
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.counting.query import Query
    from fastwc.results.result import Result


class Output:
    def __init__(
        self, options: dict[str, Any], can_save: bool = True, fixed_format: str = ""
    ) -> None:
        """Take the output's options out of a command's."""
        self._path: str | None = options.pop("output", None)
        self._plot: str | None = options.pop("plot", None)
        self._kernel: str = options.get("kernel", "auto")
        self._force: bool = options.pop("force", False)
        format = options.pop("format", None)
        if self._path == "":  # An unset shell variable gives an empty name.
            raise UsageError("-o needs the name of a file")
        if fixed_format:
            formats.check_tokenizer_path(self._path or "")
            self._path, self.format = None if self._path == "-" else self._path, fixed_format
        elif self._path in (None, "-"):
            self._path, self.format = None, format or ("table" if os.isatty(1) else "tsv")
            if can_save and format in formats.SAVED_FORMATS:
                raise UsageError(f"--format {format} is written only to a file; give -o FILE")
            check_names([self.format], formats.TEXT_FORMATS, "format")
        else:
            self.format = formats.choose(str(self._path), format)
        if self.format in formats.SAVED_FORMATS and not can_save:
            raise UsageError(f"{self._path}: only counts can be saved as {self.format.title()}")
        written = {self._path: self.format} if self._path else {}
        if self._plot is not None:
            from fastwc.results.display import plots

            written[self._plot] = plots.check_path(self._plot)
        for path in written:
            atomic.check_writable(path)
        self._existing = {path: kind for path, kind in written.items() if os.path.isfile(path)}
        read = ("stop_words", "only", "tokenizer")
        lists = (os.path.expanduser(options.get(name, "")) for name in read)
        self._spare_inputs([Source(path, path, "text") for path in lists if os.path.isfile(path)])

    def left_out_of(self, sources: list[Source], names: Sequence[str]) -> list[Source]:
        """Leave out an earlier run's output, if a folder holds it and the user did not name it."""
        for earlier in map(os.stat, self._existing):
            if not any(_is_same(Source(name, name, "text"), earlier) for name in names):
                sources = [kept for source in sources for kept in _without(source, earlier)]
        return sources

    def spare(self, sources: Sequence[Source], replaceable: Sequence[str] = ()) -> None:
        """Refuse to write over an input, or without `--force` over what fastwc did not write.

        `replaceable` names the saved counts whose every row will be in the result.
        """
        self._spare_inputs(sources, replaceable)
        if not self._force:
            for path, format in self._existing.items():
                _check_replaceable(path, format)

    def _spare_inputs(self, sources: Sequence[Source], replaceable: Sequence[str] = ()) -> None:
        for path in self._existing:
            for source in unbundled(sources):
                may_replace = source.name in replaceable and self.format in formats.SAVED_FORMATS
                if _is_same(source, os.stat(path)) and not may_replace:
                    raise UsageError(f"{path}: is an input, and would be lost; write elsewhere")

    def check_holds(self, query: Query) -> None:
        """Refuse a format that has no room for a summary's columns."""
        if query.breakdown:
            formats.check_holds(self.format, query.breakdown.record_options)
        if query.examples:
            formats.check_holds(self.format, ["`--examples`"])

    def text_file(self) -> TextFile | None:
        """Return the output, if it is nothing but a file of lines, which workers could write."""
        if not self._path or self._plot or self.format not in LINE_FORMATS:
            return None
        # The first row of word2vec is known only at the end.
        if self.format == "word2vec" or not atomic.can_replace(self._path):
            return None
        return TextFile(self._path, LINE_FORMATS[self.format])

    def write_result(self, result: Result) -> None:
        self._draw(result)
        if self._path and self.format in formats.SAVED_FORMATS:
            result.save(self._path, self.format)
        else:
            self.write(result._text(self.format, self._kernel))

    def _draw(self, result: Any) -> None:
        """Draw a top k as bars, and any other counts as a Zipf curve."""
        if not self._plot:
            return
        from fastwc.results.display import plots

        if not isinstance(result, Counts):
            plots.save(result.plot, len(result), self._plot)
        elif result._provenance.k is None:
            plots.save(result.plot_zipf, None, self._plot)
        else:
            plots.save(result.top(plots.MOST_BARS).plot, len(result), self._plot)

    def write(self, pieces: Iterable[Bytes]) -> None:
        if self._path:
            with atomic.replacing(self._path) as draft, open(draft, "wb") as file:
                file.writelines(pieces)
            return
        try:
            with open(os.dup(1), "wb") as stdout:
                stdout.writelines(pieces)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(f"standard output: {error.strerror}") from error


def _check_replaceable(path: str, format: str) -> None:
    """A slip such as `-o *.txt` must not cost the user a file."""
    if not os.path.getsize(path) or not atomic.can_replace(path):
        return
    from fastwc.results.write import signatures

    with atomic.blaming(path):
        if not signatures.is_output(path, format):
            raise UsageError(
                f"{path}: is not fastwc's output as {format}, and would be lost; "
                "write elsewhere, or give --force"
            )


def _without(source: Source, output: os.stat_result) -> list[Source]:
    if not source.below or not source.is_local_file:
        return [source]
    files = [*unbundled([source])]
    kept = [file for file in files if not _is_same(file, output)]
    return [source] if len(kept) == len(files) else kept


def _is_same(source: Source, output: os.stat_result) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(0 if source.path == STDIN else source.path), output)
    return False
