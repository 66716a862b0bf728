"""Fast, exact word counts and small MapReduce flows for large text files.

>>> import fastwc
>>> fastwc.count_texts(["to be or not to be"]).most_common(2)
[('be', 2), ('to', 2)]
"""

__version__ = "0.1.0"

TYPE_CHECKING = False  # Importing `typing` would slow every worker's start.
if TYPE_CHECKING:
    from fastwc import flow
    from fastwc.api.bench.timings import bench
    from fastwc.api.bpe import bpe
    from fastwc.api.columns import columns
    from fastwc.api.compare import compare
    from fastwc.api.count import count, count_texts, load, phrases, top
    from fastwc.api.matrix import matrix, matrix_texts
    from fastwc.api.stats import stats
    from fastwc.errors import FastwcError, FastwcWarning
    from fastwc.flow.classic import mapreduce
    from fastwc.results.counts import Counts
    from fastwc.results.ranking import Ranking
    from fastwc.results.summary import Summary
    from fastwc.results.vocabulary import Vocabulary

__all__ = [
    "Counts",
    "FastwcError",
    "FastwcWarning",
    "Ranking",
    "Summary",
    "Vocabulary",
    "bench",
    "bpe",
    "columns",
    "compare",
    "count",
    "count_texts",
    "flow",
    "load",
    "mapreduce",
    "matrix",
    "matrix_texts",
    "phrases",
    "stats",
    "top",
]

# Each name is imported when it is first used. The functions that count are in `api.count`.
_HOMES = {
    "Counts": "results.counts",
    "FastwcError": "errors",
    "FastwcWarning": "errors",
    "Ranking": "results.ranking",
    "Summary": "results.summary",
    "Vocabulary": "results.vocabulary",
    "bench": "api.bench.timings",
    "bpe": "api.bpe",
    "columns": "api.columns",
    "compare": "api.compare",
    "flow": "flow",
    "matrix": "api.matrix",
    "matrix_texts": "api.matrix",
    "sklearn": "sklearn",
    "stats": "api.stats",
    "mapreduce": "flow.classic",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in (*__all__, "sklearn"):  # That one needs an extra, so `import *` spares it.
            raise AttributeError(f"module 'fastwc' has no attribute '{name}'")
        from importlib import import_module

        module = import_module(f"fastwc.{_HOMES.get(name, 'api.count')}")
        return module if name in ("flow", "sklearn") else getattr(module, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
