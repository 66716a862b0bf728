import compileall
import os
import signal

import pytest

import fastwc

# A CPU that lacks AVX-512 then lists an emulation of that kernel, last.
os.environ["FASTWC_EMULATE_AVX512"] = "1"
# A shell starts a background job with SIGINT ignored, and the tests' commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = ["servers", "wordcount"]


def pytest_sessionstart():
    """Compile fastwc once. Under PYTHONDONTWRITEBYTECODE, each process of each test would."""
    compileall.compile_dir(fastwc.__path__[0], quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test with `seed` in `range(N)` runs two seeds by default, and the rest as a sweep."""
    for item in items:
        for mark in item.iter_markers("parametrize"):
            is_seeded = mark.args[:1] == ("seed",) and isinstance(mark.args[1], range)
            if is_seeded and item.callspec.params["seed"] not in mark.args[1][:2]:
                item.add_marker("sweep")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    """Let tests share idle workers, which fastwc reuses only while the environment is the same."""
    os.environ.pop("PYTEST_CURRENT_TEST", None)
