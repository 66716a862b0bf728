"""Waiting for what can be observed, however slow the machine is."""

import time

import psutil

PATIENCE = 120  # seconds; only a test that is about to fail uses them up


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def state_of(pid):
    try:
        return psutil.Process(pid).status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_DEAD


def has_ended(pid):
    return state_of(pid) in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)


def is_stopped(pid):
    return state_of(pid) == psutil.STATUS_STOPPED
