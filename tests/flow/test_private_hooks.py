"""What flows need of cloudpickle and `dataclasses`, though neither promises it.

A failure here names the version that has changed, and the module that must follow it.
"""

import pickletools
import platform
from dataclasses import dataclass
from types import CodeType

import cloudpickle

CLOUDPICKLE = f"shipping/pickling.py is for cloudpickle 3.0 to 3.1, not {cloudpickle.__version__}"
PYTHON = f"flow/keys.py is written for Python 3.11 to 3.14, not {platform.python_version()}"


def test_cloudpickle_sets_up_a_class_by_a_function_of_a_known_name():
    class Tree:
        pass

    named = [argument for _, argument, _ in pickletools.genops(cloudpickle.dumps(Tree))]
    assert "_class_setstate" in named, CLOUDPICKLE


def test_cloudpickle_reduces_code_by_its_dispatch_table():
    code = compile("6 * 7", "sums.py", "eval")
    assert CodeType in cloudpickle.Pickler.dispatch_table, CLOUDPICKLE
    make, arguments = cloudpickle.Pickler.dispatch_table[CodeType](code)
    assert make(*arguments).co_code == code.co_code, CLOUDPICKLE


def test_a_dataclass_tells_that_it_is_frozen_and_its_eq_generated():
    @dataclass(frozen=True)
    class Place:
        name: str

    assert getattr(vars(Place).get("__dataclass_params__"), "frozen", None) is True, PYTHON
    assert Place.__eq__.__code__.co_qualname.startswith("__create_fn__"), PYTHON
