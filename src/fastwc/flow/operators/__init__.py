"""What steps do on a worker, to the items of one partition.

The per-item operators are native: see `_fastwc.flow.peritem`.
"""
