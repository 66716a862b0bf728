"""These tests use `fastwc._ext` alone, as they are also run under AddressSanitizer."""

import pytest

from fastwc._ext.cut.scan import Kernel, supported


@pytest.fixture(params=supported())
def kernel_name(request):
    return request.param


@pytest.fixture
def kernel(kernel_name):
    return Kernel(kernel_name)
