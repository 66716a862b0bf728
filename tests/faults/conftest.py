import pytest

pytest.register_assert_rewrite("faults.harness")

from faults.harness import Run, prose  # noqa: E402


@pytest.fixture(scope="session")
def text():
    return prose(seed=1)


@pytest.fixture
def source(tmp_path, text):
    path = tmp_path / "input.txt"
    path.write_bytes(text)
    return path


@pytest.fixture
def quarters(text):
    """Options that make four map tasks of the text."""
    return ["--chunk-size", len(text) // 4 + 1]


@pytest.fixture
def temp(tmp_path):
    (tmp_path / "temp").mkdir()
    return tmp_path / "temp"


@pytest.fixture
def python(tmp_path, temp):
    """Starts the interpreter."""
    runs = []

    def start(*arguments, **options):
        runs.append(Run(tmp_path / f"run-{len(runs)}", temp, arguments, **options))
        return runs[-1]

    yield start
    for run in runs:
        run.abandon()


@pytest.fixture
def start(python):
    """Starts the command."""
    return lambda *arguments, **options: python("-m", "fastwc", *arguments, **options)


@pytest.fixture
def fastwc(start):
    """Runs the command to its end."""

    def run(*arguments, stdin_bytes=None, **options):
        return start(*arguments, **options).wait(stdin_bytes)

    return run
