"""Makes a fault strike at an exact moment, in a program that knows nothing of it.

Python loads this into every process of a command under test. It notes the process's id, and
follows the interpreter's audit events: when one trips a wire, the wire's action runs on the spot.
See `Wire` in harness.py.
"""

import json
import os
import re
import resource
import signal
import sys
import time

FOLDER = os.environ["TRIPWIRES"]
CALLER = int(os.environ.setdefault("TRIPWIRES_CALLER", str(os.getpid())))

with open(f"{FOLDER}/wires.json") as file:
    WIRES = json.load(file)


def note(name, text):
    """Append to a file that all the processes share, and return its length just after."""
    with open(f"{FOLDER}/{name}", "ab", buffering=0) as file:
        file.write(text.encode())
        return file.tell()


def follow(event, arguments):
    for number, (its_event, pattern, in_caller, turns, action) in enumerate(WIRES):
        here = event == its_event and in_caller == (os.getpid() == CALLER)
        if here and re.search(pattern, str(arguments[0])) and note(number, ".") in turns:
            note("tripped", f"{number} ")
            # Compiled apart: Python takes any interrupt that leaves `exec(text)` as unhandled.
            exec(compile(action, "<wire>", "exec"), {"os": os, "time": time, "caller": CALLER})


def begin():
    """A process starts, as a new interpreter or as a fork."""
    note("pids", f"{os.getpid()} ")
    follow("begin", [""])


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if limit := int(os.environ.get("TRIPWIRES_FILE_LIMIT", 0)):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
# As in a terminal, even if the tests run in the background or under nohup.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

begin()
os.register_at_fork(after_in_child=begin)
sys.addaudithook(follow)
