"""Chooses where a count runs: directly in the caller, or as a job."""

from __future__ import annotations

import time

from fastwc.counting import direct
from fastwc.counting.corpus import Corpus
from fastwc.counting.plan import fit_workers
from fastwc.counting.query import Answer, Counted, Query
from fastwc.runtime.report import Report
from fastwc.runtime.settings import Settings


def answer(query: Query, settings: Settings, corpus: Corpus, counted: Counted) -> Answer:
    began, limit = time.monotonic(), direct.limit_for(query) - counted.size
    names_engine = settings.workers or settings.checkpoint or settings.cluster is not None
    names_tasks = settings.chunk_size or settings.reduces or settings.memory
    chunk = None if names_engine or names_tasks else corpus.whole_if_under(limit)
    if chunk is not None:
        found = direct.count(query, chunk, counted)
        Report(False, settings.verbose).tell(
            f"kernel {query.kernel}, full count in this process, {time.monotonic() - began:.2f} s"
        )
        return found

    from fastwc.counting.pipeline import Pipeline
    from fastwc.runtime.job import Job

    inline = not names_engine and corpus.is_known_under(limit)
    with Job(fit_workers(settings), inline=inline) as job:
        return Pipeline(job, settings, query, corpus, counted).run()
