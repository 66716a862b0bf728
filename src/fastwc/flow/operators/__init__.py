"""What steps do on a worker, to the items of one partition.

The per-item operators are native: see `fastwc._ext.flow.peritem`.
"""
