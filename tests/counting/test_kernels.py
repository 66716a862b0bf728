"""Which kernel runs. All give the same answers, so no count can show it."""

import platform
import shutil
import sys
from pathlib import Path

import pytest
from servers import need

import fastwc
from _fastwc.cut import scan
from fastwc.counting.backend import backend_for
from fastwc.counting.native import cutters, partitions, passages

ON_X86_LINUX = (sys.platform, platform.machine()) == ("linux", "x86_64")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc/cpuinfo")
def test_the_best_kernel_that_the_cpu_has_is_the_default(write, told, monkeypatch):
    monkeypatch.delenv("FASTWC_EMULATE_AVX512")
    flags = set(Path("/proc/cpuinfo").read_text().split())
    own = ["avx2"] if {"avx2", "bmi2"} <= flags else ["neon"] if "asimd" in flags else []
    own = ["avx512", *own] if "avx512_vbmi2" in flags else own
    assert scan.supported() == [*own, "portable"]
    fastwc.count(write("elm"))
    assert f"kernel {(own or ['portable'])[0]}," in told()


@pytest.mark.skipif(not ON_X86_LINUX, reason="emulates other x86 CPUs")
@pytest.mark.parametrize("lacking", ["avx2", "bmi2"])
def test_a_cpu_that_lacks_an_instruction_gets_the_portable_kernel(run, lacking, monkeypatch):
    monkeypatch.delenv("FASTWC_EMULATE_AVX512")
    need(shutil.which("qemu-x86_64"), "qemu-x86_64")
    program = "from _fastwc.cut.scan import supported; print(*supported())"
    command = ["qemu-x86_64", "-cpu", f"max,-{lacking}", sys.executable, "-c", program]
    assert run(command=command).output() == b"portable\n"


@pytest.mark.parametrize("name", scan.supported())
@pytest.mark.parametrize(
    "options",
    [
        {"tokens": "words"},
        {"field": 1, "lower": True, "replace": ("e+", "E")},
        {"pattern": "[a-z]+", "grep": "elm", "document": "line", "doc_freq": True},
    ],
    ids=["words", "fields", "documents"],
)
def test_every_step_uses_the_kernel_that_was_named(write, monkeypatch, name, options):
    used, kernel, cache = set(), scan.Kernel, partitions.Cache
    for module in (cutters, passages):
        monkeypatch.setattr(module, "Kernel", lambda name: used.add(name) or kernel(name))
    monkeypatch.setattr(partitions, "Cache", lambda *given: used.add(given[-1]) or cache(*given))
    assert fastwc.count(write("elm oak"), kernel=name, **options)
    assert used == {name} == {backend_for(name).scanner._kernel.name}


def test_the_python_kernel_loads_no_native_code(run, write):
    program = """
import sys, fastwc
assert fastwc.count(sys.argv[1], kernel="python", lower=True).most_common() == [("elm", 2)]
print(*(name for name in sys.modules if name.startswith("_fastwc.")))
"""
    assert run(command=[sys.executable, "-c", program, write("elm Elm")]).output() == b"\n"


def test_a_kernel_of_another_cpu_is_refused(write):
    other = "avx2" if "neon" in scan.supported() else "neon"
    with pytest.raises(ValueError, match=f"cannot run the {other} kernel"):
        fastwc.count(write("elm"), kernel=other)


def test_a_stray_lead_byte_at_the_end_of_a_piece_stays_in_its_token(write):
    path = write(b"abc\xc4\x80 " + b"x " * 32764 + b"it\xe2\x80 y\n")
    counts = fastwc.count(path, lower=True, encoding="utf-8")
    assert counts == {"x": 32764, "abcā": 1, "it\udce2\udc80": 1, "y": 1}
