import logging
from functools import partial

import pytest
from runtime.scripts import Script

from fastwc.runtime.job import Job
from fastwc.runtime.settings import make_settings


@pytest.fixture
def temp(tmp_path):
    (tmp_path / "temp").mkdir()
    return tmp_path / "temp"


@pytest.fixture
def new_job(temp):
    def make(inline=False, **options):
        return Job(make_settings(temp_dir=temp, **options), "inline" if inline else "pool")

    return make


@pytest.fixture
def script(tmp_path):
    return partial(Script, tmp_path)


@pytest.fixture
def told(caplog):
    """Finds the messages of the `fastwc` logger that hold a word."""
    caplog.set_level(logging.INFO, "fastwc")
    return lambda word: [message for message in caplog.messages if word in message]
