"""What is available inside a container, from files as Linux lays them out."""

import pytest

from fastwc.runtime import machine

MB = 10**6


@pytest.mark.parametrize(
    ("entry", "files", "available"),
    [
        ("0::/a", {"a/memory.max": 400 * MB, "a/memory.current": 350 * MB}, 50 * MB),
        ("0::/a", {"a/memory.max": "max", "a/memory.high": 200 * MB}, 200 * MB),
        ("0::/a", {"a/memory.high": 200 * MB, "a/memory.current": 210 * MB}, 1),
        ("0::/a/b", {"a/memory.max": 400 * MB, "a/memory.current": 300 * MB}, 100 * MB),
        ("0::/a", {"a/memory.max": "max", "a/memory.current": 300 * MB}, 512 * MB),
        (
            "0::/",
            {
                "memory.max": 400 * MB,
                "memory.current": 390 * MB,
                "memory.stat": f"file 9\nactive_file {100 * MB}\ninactive_file {200 * MB}",
            },
            310 * MB,
        ),
        (
            "4:memory:/a",
            {
                "memory/a/memory.limit_in_bytes": 400 * MB,
                "memory/a/memory.usage_in_bytes": 390 * MB,
                "memory/a/memory.stat": f"inactive_file 1\ntotal_inactive_file {200 * MB}",
            },
            210 * MB,
        ),
        (
            "9:memory:/ecs/task/container",
            {
                "memory/memory.limit_in_bytes": 9223372036854771712,
                "memory/memory.usage_in_bytes": 50 * MB,
                "memory/memory.stat": f"cache 0\nhierarchical_memory_limit {300 * MB}",
            },
            250 * MB,
        ),
    ],
)
def test_memory_in_use_is_not_available(monkeypatch, write, tmp_path, entry, files, available):
    write(entry, "proc/self/cgroup"), write("MemAvailable: 500000 kB", "proc/meminfo")
    for name, content in files.items():
        write(f"{content}\n", f"cgroup/{name}")
    monkeypatch.setattr(machine, "_PROC", str(tmp_path / "proc"))
    monkeypatch.setattr(machine, "_CGROUPS", str(tmp_path / "cgroup"))
    assert machine.available_memory() == available
