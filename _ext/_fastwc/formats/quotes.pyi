from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel

def has_odd_run(kernel: Kernel, block: Buffer) -> bool: ...
