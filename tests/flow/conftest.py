import cloudpickle
import pytest


@pytest.fixture(scope="module", params=["inline", "pool", "dask"])
def on(request):
    """The options that choose each engine in turn: `dataset.collect(**on)`."""
    if request.param == "dask":
        return {"cluster": request.getfixturevalue("dask_cluster").address}
    return {"workers": 0 if request.param == "inline" else 2}


@pytest.fixture(scope="module", autouse=True)
def functions_travel_as_a_scripts_would(request):
    """Workers cannot import a test module."""
    cloudpickle.register_pickle_by_value(request.module)
    yield
    cloudpickle.unregister_pickle_by_value(request.module)
