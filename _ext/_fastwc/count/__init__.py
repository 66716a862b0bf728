"""Counters: the sinks that tokens end in."""
