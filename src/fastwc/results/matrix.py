"""A sparse matrix of documents by tokens: the choice of its columns, and its assembly."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from _fastwc.count.lookup import Index
from _fastwc.documents import assembly
from _fastwc.order.rank import rank
from _fastwc.rows import pack
from fastwc.counting.pipeline import new_seed
from fastwc.counting.ranked import Ranked
from fastwc.counting.seams import DocumentIndex, RowBlock
from fastwc.errors import InputError, UsageError, require
from fastwc.results.ranking import Ranking
from fastwc.results.write import formats
from fastwc.rows import Rows
from fastwc.runtime import atomic
from fastwc.tokens.text import as_text, encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Most of a column's bytes are those of its token's `str`.
_ENTRY_BYTES, _ROW_BYTES, _COLUMN_BYTES = 12, 12, 100
_MOST_32 = (1 << 31) - 1

Numbers = NDArray[np.int32]


class Matrix(NamedTuple):
    """`counts[row, column]` is how often `documents[row]` has `tokens[column]`."""

    counts: Any  # a scipy.sparse.csr_array
    tokens: list[str]
    documents: Sequence[str] | Sequence[int]

    def __repr__(self) -> str:
        rows, columns = self.counts.shape
        return f"Matrix: {rows:,} documents × {columns:,} tokens, {self.counts.nnz:,} entries"

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table` with a row for each entry: `document`, `token` and `count`."""
        import pyarrow as pa

        def column(names: Sequence[Any], numbers: Any) -> Any:
            if isinstance(names, range):
                return pa.array(numbers, pa.int64())
            return pa.array([as_text(encode(name)) for name in names], pa.large_string()).take(
                numbers
            )

        entries = self.counts.tocoo()
        documents, tokens = column(self.documents, entries.row), column(self.tokens, entries.col)
        return pa.table({"document": documents, "token": tokens, "count": entries.data})

    def to_pandas(self) -> Any:
        """Return the same as a `pandas.DataFrame`. This needs the `pandas` extra."""
        from fastwc.results.write import arrow

        return arrow.to_pandas(self.to_arrow())

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the same as an Arrow or a Parquet file."""
        from fastwc.results.write import arrow

        if (format := formats.choose(path, format)) not in formats.SAVED_FORMATS:
            raise UsageError(f"{os.fspath(path)}: a matrix is saved only as .arrow or .parquet")
        with atomic.replacing(os.path.expanduser(path)) as draft:
            arrow.write(draft, format, self.to_arrow().to_reader())

    def plot(self, k: int = 20, ax: Axes | None = None) -> Axes:
        """Draw the `k` most frequent tokens as bars. This needs the `plot` extra."""
        totals = self.counts.sum(axis=0)
        first = np.argsort(-totals, kind="stable")[:k].tolist()
        return Ranking([(self.tokens[n], int(totals[n])) for n in first], int(totals.sum())).plot(
            ax
        )


class Limits(NamedTuple):
    """A `float` is a share of the documents."""

    min_df: int | float
    max_df: int | float
    k: int | None

    @property
    def are_on_documents(self) -> bool:
        """Whether either is not its default. Python takes 1 document and the share 1.0 as equal."""
        has_default_types = isinstance(self.min_df, int) and isinstance(self.max_df, float)
        return not (has_default_types and self.min_df == self.max_df == 1)


def of_counted(documents: DocumentIndex, counted: Ranked, limits: Limits, memory: int) -> Matrix:
    """The columns are those of the counted tokens that keep to the limits, in byte order."""
    total = len(counted)
    _check_fits(documents.count, total, 0, memory)
    index = Index(_with_counts(counted, np.arange(1, total + 1)), new_seed())

    def numbers_of(rows: Rows) -> Numbers:
        return np.subtract(index.counts_of(rows), 1).astype(np.int32)

    numbers = [numbers_of(block.tokens) for block in documents.row_blocks]
    frequencies = _frequencies(documents.row_blocks, numbers, total)
    least, most = (n * documents.count if isinstance(n, float) else n for n in limits[:2])
    if least > most and documents.count:
        raise UsageError(f"min_df asks for {least:g} documents, and max_df for at most {most:g}")
    kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))[: limits.k]
    entries = int(frequencies[kept].sum())
    _check_fits(documents.count, len(kept), entries, memory)

    weights = np.ones(total, np.int64)  # Equal counts rank in byte order, and higher ones first.
    weights[kept] = 2
    tokens = rank([*map(pack, _with_counts(counted, weights))])[: len(kept)]
    columns = np.full(total + 1, -1, np.int32)  # The last is for the number -1.
    columns[numbers_of(tokens)] = np.arange(len(tokens))
    return _assembled(documents, [columns[n] for n in numbers], assembly.texts(tokens), entries)


def of_vocabulary(documents: DocumentIndex, vocabulary: Mapping[str, int], memory: int) -> Matrix:
    """`vocabulary` has the tokens in the order of their columns, each with its number."""
    columns = [
        np.array([vocabulary.get(token, -1) for token in assembly.texts(block.tokens)], np.int32)
        for block in documents.row_blocks
    ]
    entries = int(_frequencies(documents.row_blocks, columns, len(vocabulary)).sum())
    _check_fits(documents.count, len(vocabulary), entries, memory)
    return _assembled(documents, columns, list(vocabulary), entries)


def _with_counts(ranked: Ranked, counts: NDArray[np.int64]) -> list[Rows]:
    edges = np.cumsum([len(piece) for piece in ranked.pieces], dtype=np.int64)
    shares = zip(np.split(counts, edges), ranked.pieces, strict=False)
    return [Rows(share, piece.offsets, piece.data) for share, piece in shares]


def _frequencies(
    row_blocks: list[RowBlock], numbers: list[Numbers], total: int
) -> NDArray[np.int64]:
    pairs = zip(numbers, (block.documents for block in row_blocks), strict=True)
    return np.asarray(assembly.frequencies(pairs, total))


def _check_fits(rows: int, columns: int, entries: int, memory: int) -> None:
    size = entries * (_ENTRY_BYTES if entries <= _MOST_32 else 2 * _ENTRY_BYTES)
    size += rows * _ROW_BYTES + columns * _COLUMN_BYTES
    if size > memory or columns > _MOST_32:
        least = f"with {entries:,} entries needs" if entries else "needs more than"
        raise InputError(
            f"a matrix of {rows:,} documents by {columns:,} tokens {least} {size / 1e6:,.1f} MB, "
            f"and there are {memory / 1e6:,.1f} MB; keep fewer tokens with min_df, max_df or k, "
            "give more memory, or make it in parts with one vocabulary"
        )


def _assembled(
    documents: DocumentIndex, columns: list[Numbers], tokens: list[str], entries: int
) -> Matrix:
    data, indices = np.empty(entries, np.int64), np.empty(entries, np.int32)
    starts = np.empty(documents.count + 1, np.int64)
    pairs = zip(columns, (block.documents for block in documents.row_blocks), strict=True)
    assembly.fill(pairs, max(len(tokens), 1), data, indices, starts)
    # SciPy would widen the indices to match, and some of scikit-learn's models refuse wide ones.
    arrays = data, indices, starts.astype(np.int32) if entries <= _MOST_32 else starts
    counts = require("scipy.sparse", "matrix").csr_array(arrays, (documents.count, len(tokens)))
    counts.has_canonical_format = True
    names = documents.files if documents.kind == "file" else range(documents.count)
    return Matrix(counts, tokens, names)
