"""The reference has all that the product has, and nothing that it has not."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

import fastwc
from fastwc import errors
from fastwc.api.bench import timings
from fastwc.cli import arguments as arguments_of
from fastwc.cli import command_line
from fastwc.counting.backend import KERNELS
from fastwc.counting.measures.breakdown import SORTS
from fastwc.inputs.formats import RECORD_FORMATS
from fastwc.inputs.records.logs import access
from fastwc.options.request import SummaryOptions
from fastwc.results import comparison
from fastwc.results.result import Result
from fastwc.results.write import formats
from fastwc.tokens.rule import KINDS

ROOT = Path(__file__).parents[2]
REFERENCE = "".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/reference/*.md")))
CODE = re.findall(r"`([^`\n]+)`", REFERENCE)

FLAGS = {flag for command in command_line.COMMANDS for flag in arguments_of.flags_of(command)}


def undocumented(names):
    return [n for n in names if not any(re.match(rf"{re.escape(n)}(?![\w-])", c) for c in CODE)]


def test_every_command_is_documented():
    assert undocumented(f"fastwc {command}" for command in command_line.COMMANDS) == []


def test_the_options_defined_are_those_that_exist():
    cells = re.findall(r"\| ((?:`-[^`]+`(?:, )?)+) \| [A-Z`]", REFERENCE)
    defined = {flag for cell in cells for flag in re.findall(r"`(-[\w-]+)", cell)}
    assert defined == FLAGS - {"-h", "--help"}


def test_every_keyword_is_an_option_of_the_same_name():
    assert {f"--{name.replace('_', '-')}" for name in SummaryOptions.__annotations__} <= FLAGS


def test_every_choice_and_column_is_documented():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = extras["optional-dependencies"].keys() - {"test", "lint", "fuzz", "bench"}
    names = [*KERNELS, *formats.TEXT_FORMATS, *formats.SAVED_FORMATS, *formats._EXTENSIONS, *extras]
    names += [*timings.Timing._fields, *comparison.Difference._fields]
    names += [f"--tokens {kind}" for kind in KINDS]
    assert undocumented([*names, *SORTS, *RECORD_FORMATS, *access.COLUMNS]) == []


def test_every_python_name_is_documented():
    names = [f"fastwc.{name}" for name in fastwc.__all__]
    shared = {*dir(Result), "plot"}
    members = {
        "result": shared,
        "counts": set(dir(fastwc.Counts)) - shared,
        "summary": set(dir(fastwc.Summary)) - shared - set(dir(list)),
        "ranking": set(dir(fastwc.Ranking())) - shared - set(dir(list)),
    }
    names += [f"{owner}.{name}" for owner, its in members.items() for name in its if name[0] != "_"]
    names += [name for name in vars(errors) if name.endswith("Error") and name != "FastwcError"]
    assert undocumented(names) == []


def test_the_signatures_shown_are_the_real_ones():
    owners = {"fastwc": fastwc, "counts": fastwc.count_texts([]), "result": fastwc.Ranking()}
    calls = re.findall(r"`(fastwc|counts|result)\.(\w+)\(([^`]*)\)`", REFERENCE)
    assert calls
    for owner, name, shown in calls:
        real = inspect.signature(getattr(owners[owner], name)).parameters.values()
        assert shown == ", ".join(str(p.replace(annotation=p.empty)) for p in real), name


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]), ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
