"""Print saved results as a Markdown table: `python benchmarks/report.py RESULTS.json`."""

import json
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

HEADER = """\
| Job | Program | Seconds | Runs | Peak MB | Ratio | Answer | Target |
|---|---|--:|---|--:|--:|---|---|"""


class Row(NamedTuple):
    program: str
    seconds: list[float]  # empty if the program failed
    peak: int
    ratio: float | None
    answer: str
    targets: dict[str, str]  # "met", "missed" or "not judged"


def markdown(job: str, rows: list[Row]) -> str:
    return "\n".join(_line(job, row) for row in rows)


def _line(job: str, row: Row) -> str:
    figures = [""] * 4
    if row.seconds:
        spread = f"{len(row.seconds)}: {min(row.seconds):.3g} to {max(row.seconds):.3g}"
        figures = [
            f"{statistics.median(row.seconds):.3g}",
            spread if len(row.seconds) > 1 else "1",
            f"{row.peak / 1e6:,.0f}" if row.peak else "",
            f"{row.ratio:.2f}" if row.ratio else "",
        ]
    targets = "; ".join(f"{target}: {verdict}" for target, verdict in row.targets.items())
    cells = [job, row.program, *figures, row.answer, targets]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def load(path: Path) -> dict[str, list[Row]]:
    jobs = json.loads(path.read_text("utf-8"))
    return {job: [Row(**row) for row in rows] for job, rows in jobs.items()}


def save(path: Path, job: str, rows: list[Row]) -> None:
    """Put a job's rows in a file, beside those of the other jobs that it holds."""
    jobs = (load(path) if path.exists() else {}) | {job: rows}
    plain = {job: [row._asdict() for row in rows] for job, rows in jobs.items()}
    path.write_text(json.dumps(plain, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(HEADER)
    for job, rows in load(Path(sys.argv[1])).items():
        print(markdown(job, rows))
