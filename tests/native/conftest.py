"""These tests use `_fastwc` alone, as they are also run under AddressSanitizer."""

import pytest

from _fastwc.cut.scan import Kernel, supported


@pytest.fixture(params=supported())
def kernel_name(request):
    return request.param


@pytest.fixture
def kernel(kernel_name):
    return Kernel(kernel_name)
