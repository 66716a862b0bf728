import sys

import pytest
from servers import need

from fastwc.regex import pcre2_version, routes


@pytest.fixture
def pcre2():
    need(pcre2_version(), "PCRE2")


@pytest.fixture
def without_pcre2(monkeypatch):
    """As in a build that lacks the module."""
    monkeypatch.setitem(sys.modules, "_fastwc.regex.pcre2", None)
    routes.choose.cache_clear()
    yield
    routes.choose.cache_clear()
