"""Every count: survey the input, make a plan, open a job, and let the back end run the stages."""

from __future__ import annotations

import os
from functools import partial
from importlib import import_module
from typing import Any

from fastwc.counting.backend import backend_for
from fastwc.counting.corpus import Corpus, Files, Followed
from fastwc.counting.defaults import settled
from fastwc.counting.job import CountJob
from fastwc.counting.plan import (
    Division,
    Plan,
    Workload,
    for_tasks,
    make_plan,
    must_stay_in_caller,
    small_limit,
)
from fastwc.counting.query import Answer, Counted, PriorCounts, Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.shortlist import Entries, Shortlist
from fastwc.errors import UsageError, warn
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import unbundled
from fastwc.runtime.job import Job
from fastwc.runtime.machine import Machine, return_free_memory
from fastwc.runtime.pool import forking
from fastwc.runtime.settings import Settings
from fastwc.tokens.rule import Rule

_NO_PRIOR = PriorCounts()


def count(
    query: Query, settings: Settings, corpus: Corpus, prior: PriorCounts = _NO_PRIOR
) -> Counted:
    return count_settled(settled(query, settings, corpus), settings, corpus, prior)


def count_settled(asked: Query, settings: Settings, corpus: Corpus, prior: PriorCounts) -> Counted:
    if settings.cluster is not None:  # Only a running cluster can tell its size.
        with Job(settings) as job:
            return _count_in(job, asked, settings, corpus, prior)
    query = for_tasks(asked, corpus.has_text)
    workload = corpus.survey(small_limit(query, settings, prior.size))._replace(prior=prior.size)
    plan = make_plan(query, settings, workload, Machine())
    if plan.engine == "memory" and isinstance(corpus, Followed):
        from fastwc.runtime.pool import processes

        processes.end_idle()  # The burst that needed them is over, and the pipe may last for days.
        return_free_memory()
    if forks := forking.is_safe():
        backend_for(query.kernel).preload(plan)
        if query.examples and query.is_native:
            for module in ("examples", "native.examples"):
                import_module(f"fastwc.counting.{module}")
    waits = forks and plan.forks_late
    with Job(settings._replace(workers=plan.workers), plan.engine, waits) as job:
        return Counted(asked, _run(job, query, plan, workload, corpus, prior, settings))


def count_in(job: Job, query: Query, settings: Settings, corpus: Corpus) -> Counted:
    """Count on the engine of a job that is open already."""
    return _count_in(job, settled(query, settings, corpus), settings, corpus, _NO_PRIOR)


def _count_in(
    job: Job, asked: Query, settings: Settings, corpus: Corpus, prior: PriorCounts
) -> Counted:
    query = for_tasks(asked, corpus.has_text)
    if must_stay_in_caller(query):
        raise UsageError(
            f"transform {query.rule.transform} cannot be pickled, so it cannot go to the workers; "
            "define it as a function in a module that they can import"
        )
    workload = corpus.survey(-1)._replace(prior=prior.size)
    plan = make_plan(query, settings, workload, Machine(job.engine.slots, engine=job.engine.name))
    return Counted(asked, _run(job, query, plan, workload, corpus, prior, settings))


def add_up(rows: PriorCounts, kernel: str, settings: Settings, k: int | None = None) -> Ranked:
    """Rank rows that are counted already, with no text beside them."""
    return count(Query(Rule(), Selection(), kernel, k), settings, Files([]), rows).answer.ranked


def shortlist(entries: Entries, kernel: str) -> Shortlist:
    """Read the entries of `--only` into the form that a kernel looks tokens up in."""
    return Shortlist.of(entries, partial(backend_for(kernel).shortlist, seed=new_seed()))


def _run(
    job: Job,
    query: Query,
    plan: Plan,
    workload: Workload,
    corpus: Corpus,
    prior: PriorCounts,
    settings: Settings,
) -> Answer:
    for warning in filter(None, [plan.warning, *(use.warning for use in plan.patterns)]):
        warn(warning)
    seed, backend = new_seed(), backend_for(query.kernel)
    if query.only and plan.engine in ("pool", "cluster"):
        query = query._replace(only=query.only.shared(job.new_path()))
    if settings.checkpoint:
        if workload.stored is None or any(source.held for source in corpus.sources):
            raise UsageError("`--checkpoint` needs files: a later run cannot read a pipe or memory")
        chosen = {"seed": seed, "division": plan.division}
        kept = job.settle(_identity(query, corpus, prior), chosen)
        seed, plan = kept["seed"], plan._replace(division=Division(*kept["division"]))
    for line in plan.describe():
        job.report.tell(line)
    room = None
    if plan.checks_room and settings.memory:
        from fastwc.counting.headroom import headroom

        room = headroom(settings.memory, query, plan, workload)
        corpus.spec = corpus.spec._replace(admit_window=room.admit_window)
    counting = CountJob(job, query, plan, seed, corpus, prior, workload.stored, room)
    answer = backend.count(counting)
    if query.examples:
        from fastwc.counting import examples

        answer = answer._replace(examples=examples.search(counting, answer.ranked))
    answer.stats.bytes += prior.bytes
    answer.stats.lines += prior.lines
    for line in answer.stats.describe_readings():
        job.report.tell(line)
    return answer._replace(documents=counting.documents) if query.rule.document else answer


def new_seed() -> int:
    """Hashes differ from job to job, so that no input is slow every time."""
    return int.from_bytes(os.urandom(8))


def _identity(query: Query, corpus: Corpus, prior: PriorCounts) -> dict[str, object]:
    """All that the tasks' output depends on. The native kernels agree to the byte."""
    from unicodedata import unidata_version

    from fastwc.runtime.checkpoint import installed_code

    transform: Any = query.rule.transform  # `settled` has refused a mere name.
    sources = [*unbundled(corpus.sources), *prior.sources]
    names_files = query.selection.by_file or query.wants_matrix
    return {
        "code": installed_code(),
        "unicode": unidata_version,
        "backend": type(backend_for(query.kernel)).__name__,
        "rule": query.rule.to_json(),
        "selection": query.selection,
        "transform": transform and transform.digest(),
        "pruning": [query.k, query.min_count, query.examples, query.only and query.only.digest()],
        "matrix": query.wants_matrix,
        "inputs": sources if names_files else [s._replace(name="") for s in sources],
        "summary": query.breakdown or query.profile,
    }
