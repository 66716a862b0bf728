"""fastwc in a real Jupyter kernel."""

import os
import re
from pathlib import Path

import nbformat
import psutil
import pytest
from faults.waiting import PATIENCE, has_ended, until

TOUR = Path(__file__).parents[2] / "docs" / "tour.ipynb"

QUICK = "fastwc.top('elm.txt', 1, workers=2)"
# This pattern backtracks for ever in a worker, holding the GIL.
ENDLESS = "fastwc.count('endless.txt', pattern='(q+)+b', workers=2)"
LITTLE_TO_TIME = """
from functools import partial
from fastwc.api.bench import generate, timings as bench
generate.generate, bench._MOST_ROUNDS = partial(generate.generate, size="1MB"), 1
"""


class Notebook:
    def __init__(self, manager):
        self._manager, self._client = manager, manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(PATIENCE)

    def start(self, code):
        self._cell = self._client.execute(code, stop_on_error=False)

    def outputs(self):
        """Yield the running cell's outputs, as `(kind, content)`, until it ends."""
        while True:
            message = self._client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != self._cell:
                continue
            if content.get("execution_state") == "idle":
                return
            if kind not in ("status", "execute_input"):
                yield kind, content

    def run(self, code):
        self.start(code)
        outputs = list(self.outputs())
        assert not [content for kind, content in outputs if kind in ("error", "stream")]
        return [content["data"] for _, content in outputs]

    def traceback(self):
        """Return the error that the running cell ends with, without its colours."""
        [lines] = [content["traceback"] for kind, content in self.outputs() if kind == "error"]
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(lines))

    def workers(self):
        return set(psutil.Process(self._manager.provisioner.pid).children(recursive=True))

    def start_endless_count(self):
        self.start(ENDLESS)
        return until(lambda: [w for w in self.workers() if w.cpu_times().user > 0.5])[0]

    def close(self):
        self._client.stop_channels()


@pytest.fixture
def notebook(manager, write):
    write("elm elm oak", "elm.txt")
    write("q" * 100 + " b", "endless.txt")
    notebook = Notebook(manager)
    notebook.run("import fastwc")
    yield notebook
    notebook.close()


def test_a_second_call_starts_no_new_workers(notebook):
    assert "66.67%" in notebook.run(QUICK)[-1]["text/html"]
    first = notebook.workers()
    notebook.run("fastwc.count('elm.txt', lower=True, workers=2)")
    assert len(first) == 2 and notebook.workers() == first


def test_progress_is_one_bar_that_moves_and_then_goes(notebook):
    notebook.start("fastwc.top('elm.txt', workers=1, chunk_size=2, progress=True)")
    *bar, result = notebook.outputs()
    assert [kind for kind, _ in bar] == ["display_data"] + ["update_display_data"] * (len(bar) - 1)
    assert re.fullmatch(r"map <progress value=.*</progress> \d+%", bar[0][1]["data"]["text/html"])
    assert not any(bar[-1][1]["data"].values()) and result[0] == "execute_result"
    assert len(notebook.run("fastwc.top('elm.txt', workers=1, progress=False)")) == 1


def test_errors_and_warnings_show_the_users_lines_and_none_of_ours(notebook):
    notebook.run("def invert(n):\n    return 1 / n")
    failing = "fastwc.flow.items([0]).map(invert).collect"
    for code, wanted in [
        ("fastwc.count('absent.txt')", "absent.txt: No such file"),
        (f"{failing}(workers=0)", "return 1 / n"),
        (f"{failing}(workers=1)", "in invert"),
    ]:
        notebook.start(code)
        shown = notebook.traceback()
        assert code in shown and wanted in shown and not re.search(r"fastwc/\w", shown), shown
    notebook.start(code := "fastwc.count('elm.txt', min_count=10**9);")
    [warning] = [content["text"] for kind, content in notebook.outputs() if kind == "stream"]
    assert warning.endswith(f"\n  {code}\n")


def test_an_interrupt_stops_the_work_and_leaves_the_kernel_usable(notebook, manager, tmp_path):
    busy = notebook.start_endless_count()
    manager.interrupt_kernel()
    shown = notebook.traceback()
    assert "KeyboardInterrupt" in shown and "pipeline" not in shown
    until(lambda: has_ended(busy.pid))
    assert not [name for name in os.listdir(tmp_path) if name.startswith("fastwc")]
    assert "66.67%" in notebook.run(QUICK)[-1]["text/html"]


@pytest.mark.parametrize("killed", [False, True], ids=["asked", "killed"])
@pytest.mark.sweep
def test_a_restart_leaves_no_process(notebook, manager, killed):
    notebook.start_endless_count()
    workers = notebook.workers()
    manager.restart_kernel(now=killed)
    assert len(workers) == 2
    until(lambda: all(has_ended(worker.pid) for worker in workers))


def test_the_tour_runs_and_shows_what_it_was_saved_with(notebook):
    def kinds(outputs):
        shown = [data for data in outputs if any(data.values())]
        return [sorted(data) for data in shown if "<progress" not in data.get("text/html", "")]

    cells = [cell for cell in nbformat.read(TOUR, 4).cells if cell.cell_type == "code"]
    assert cells
    notebook.run(LITTLE_TO_TIME)
    for cell in cells:
        saved = [output.data for output in cell.outputs]
        assert kinds(notebook.run(cell.source)) == kinds(saved), cell.source
    notebook.run("assert scores.mean() > 0.8 and list(guesses) == sorted(set(labels))")
