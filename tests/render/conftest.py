import pytest

from murmur_gpu.gpu.runtime.device import shared_device
from murmur_gpu.render import Renderer


@pytest.fixture(scope="session")
def renderer():
    return Renderer(shared_device())
