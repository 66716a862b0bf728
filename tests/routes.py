"""The ways that a count can run. None may change its answer."""

import pytest

from _fastwc.cut.scan import supported

KERNELS = [*supported(), "python"]

# With no run options a small input is counted in the caller's memory. Naming tasks keeps it in the
# caller, with temporary files; naming workers gives it a pool.
ROUTES = {
    "direct": {},
    "inline": {"chunk_size": 61},
    "inline-reducers": {"chunk_size": 61, "reduces": 3},
    "pool": {"chunk_size": 61, "workers": 2},
    "pool-reducers": {"chunk_size": 61, "workers": 2, "reduces": 3},
}
IN_CALLER = ["direct", "inline", "inline-reducers"]


def sweep(*values):
    """Mark values of a parameter to run only with `-m sweep` or `-m ""`, as in `.ci/run`."""
    return [pytest.param(value, marks=pytest.mark.sweep) for value in values]


every_kernel = pytest.mark.parametrize("kernel", KERNELS)
# For a long test of what the kernels share: the other native kernels are part of the sweeps.
swept_kernels = pytest.mark.parametrize("kernel", [KERNELS[0], *sweep(*KERNELS[1:-1]), "python"])
both_paths = pytest.mark.parametrize("kernel", ["auto", "python"])
ignoring_warnings = pytest.mark.filterwarnings("ignore::fastwc.FastwcWarning")


def on_routes(*names):
    """Parametrize `route` by the run options of these routes, or of all."""
    names = names or list(ROUTES)
    return pytest.mark.parametrize("route", [ROUTES[name] for name in names], ids=names)
