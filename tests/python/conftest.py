import numpy as np
import pyopencl as cl
import pytest


@pytest.fixture(scope="session")
def queue():
    context = cl.create_some_context(interactive=False)
    yield cl.CommandQueue(context)


@pytest.fixture
def other_queue(queue):
    """A queue of another context."""
    context = cl.Context([queue.device])
    yield cl.CommandQueue(context)


@pytest.fixture
def integers():
    """Makes arrays of small integers, on which sums and products are exact in half."""
    random = np.random.default_rng(1)
    return lambda *shape, dtype=np.float16: random.integers(-4, 5, shape).astype(dtype)
