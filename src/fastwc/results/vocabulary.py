"""The tokens of a byte-level BPE."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fastwc.errors import require
from fastwc.results.write import formats
from fastwc.runtime import atomic
from fastwc.tokens.models import byte_level

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Vocabulary:
    """What `bpe` trains. `count(..., tokenizer=vocabulary)` counts its tokens.

    `tokens` has each token at its id, as `tokenizers` spells it: the 256 bytes, then one for each
    of `merges`, and then the special tokens. `merges` has the pairs in the order of training.
    """

    def __init__(
        self, pattern: str, merges: Sequence[tuple[int, int, int]], special: Sequence[str]
    ) -> None:
        """A merge is the ids of its pair, and how often that occurred."""
        self._pattern, self._merges, self._special = pattern, merges, special
        self.tokens = [*byte_level.spellings(merges), *special]
        self.merges = [(self.tokens[left], self.tokens[right]) for left, right, _ in merges]

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} tokens, over the pre-tokens of {self._pattern}>"

    def to_str(self) -> str:
        """Return the text of the tokenizer.json."""
        return byte_level.tokenizer_json(self._pattern, self._merges, self._special)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tokenizer.json, whole or not at all."""
        formats.check_tokenizer_path(path)
        with atomic.replacing(os.path.expanduser(path)) as draft, open(draft, "wb") as file:
            file.write(self.to_str().encode())

    def to_arrow(self) -> Any:
        """Return a table of `id`, `token`, and the `count` of its pair when that was merged."""
        import pyarrow as pa

        counts = [*[None] * 256, *self._counts, *[None] * len(self._special)]
        columns = {"id": range(len(self)), "token": self.tokens, "count": counts}
        return pa.table(columns, pa.schema({"id": "int64", "token": "string", "count": "int64"}))

    def to_pandas(self) -> Any:
        """Return the same as a DataFrame. This needs the `pandas` extra."""
        pandas = require("pandas", "pandas")
        return self.to_arrow().to_pandas().astype({"count": pandas.Int64Dtype()})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the counts of the first merges as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        merged = zip(self.tokens[256:286], self._counts, strict=False)
        bars = [plots.Bar(token, count, f"{count:,}") for token, count in merged]
        return plots.bars(ax, bars, f"The first {len(bars)} merges", "count")

    @property
    def _counts(self) -> list[int]:
        return [count for _, _, count in self._merges]
