"""Runs tasks to completion, whatever dies. Knows nothing of words.

A `Job` runs stages. A stage is a series of pure `Task`s; its coordinator starts an `Attempt` at
each on an `Engine`, and keeps the first `Outcome`.
"""
