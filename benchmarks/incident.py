"""The questions of an incident, each beside its peers: spans, percentiles, masks and examples.

Where a peer answers the same question, the figures in the named columns must be equal.
"""

import contests
from contests import Job

_TOP = "GROUP BY path ORDER BY c DESC LIMIT 10"
JOBS = {
    "per": Job(
        "events.jsonl",
        "fastwc count --per 5m --by req.status {}",
        {
            "DuckDB": "SELECT time_bucket(INTERVAL 5 MINUTE, time), req.status, count(*) "
            "FROM '{}' GROUP BY ALL ORDER BY ALL",
            "ClickHouse": "SELECT toStartOfFiveMinutes(parseDateTimeBestEffort(time)) t, "
            "req.status s, count() FROM file('{}', JSONEachRow, "
            "'time String, req Tuple(status Int32)') GROUP BY t, s ORDER BY t, s",
        },
        (1, 2),
    ),
    "stats": Job(
        "events.csv",
        "fastwc top10 --field path --stats ms {}",
        {
            "DuckDB": "SELECT path, avg(ms), quantile_disc(ms, [0.5, 0.95, 0.99]), count(*) c, "
            f"min(ms), max(ms) FROM '{{}}' {_TOP}",
            "ClickHouse": "SELECT path, avg(ms), quantilesExact(0.5, 0.95, 0.99)(ms), count() c, "
            f"min(ms), max(ms) FROM file('{{}}', CSVWithNames) {_TOP}",
        },
        (1, 2, 7),
    ),
    "mask": Job(
        "auth.log",
        "fastwc top10 --field 6- --mask {}",
        {"--replace": r"fastwc top10 --field 6- --replace '\d+' N {}"},
    ),
    "columns": Job("events.csv", "fastwc columns {}", {"DuckDB": "SUMMARIZE SELECT * FROM '{}'"}),
    "frequency": Job("events.csv", "fastwc columns {}", {"qsv": "qsv frequency {}"}),
    "examples": Job(
        "auth.log",
        "fastwc top10 --field 7 --examples 3 {}",
        {"no examples": "fastwc top10 --field 7 {}"},
    ),
}

if __name__ == "__main__":
    contests.main(__doc__, JOBS)
