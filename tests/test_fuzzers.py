"""Each fuzzer passes its own seeds. This needs no Atheris, so a fuzzer cannot go stale unseen."""

from importlib import import_module
from pathlib import Path

import pytest
from routes import ignoring_warnings

FUZZ = Path(__file__).parents[1] / "fuzz"
TARGETS = sorted({path.stem for path in FUZZ.glob("*.py")} - {"run", "twins"})


@ignoring_warnings
@pytest.mark.filterwarnings("ignore::FutureWarning")  # `re` warns of some random patterns.
@pytest.mark.parametrize("name", TARGETS)
def test_a_fuzzer_passes_its_seeds(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(FUZZ)
    monkeypatch.chdir(tmp_path)
    target = import_module(name)
    assert all(import_module(f"fastwc.{guide}").__path__ for guide in target.GUIDES)
    seeds = list(target.seeds())
    assert seeds
    for seed in seeds:
        target.check(seed)
