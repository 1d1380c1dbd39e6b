"""Events, threads, and the lifetime of queues and of the process."""

import gc
import re
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from layouts import assert_holds, put, refused
from pyopencl.tools import ImmediateAllocator, MemoryPool

import halfcl

COMPLETE = cl.command_execution_status.COMPLETE
ONES = np.ones(64, np.float16)


@pytest.fixture
def unordered(queue):
    return cl.CommandQueue(queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)


@contextmanager
def held_back(x):
    """Until the block ends, whatever depends on x cannot run."""
    gate = cl.UserEvent(x.context)
    x.add_event(gate)
    try:
        yield
    finally:
        gate.set_status(COMPLETE)


def is_pending(x):
    return any(event.command_execution_status != COMPLETE for event in x.events)


def test_a_call_waits_for_its_arrays_and_for_nothing_else(unordered):
    x, y, unrelated = (put(unordered, ONES) for _ in range(3))
    with held_back(x):
        for _ in range(50):
            halfcl.axpy(1, x, y)
        total = halfcl.sum(halfcl.add(y.reshape(8, 8), 1), axis=0)
        assert halfcl.to_host(halfcl.add(unrelated, 1)).tolist() == [2] * 64
        assert is_pending(y) and is_pending(total)
    assert_holds(total, np.full(8, 8 * 52))
    assert len(x.events) == len(y.events) == 1


def test_a_write_does_not_overtake_a_read(unordered):
    x, y = put(unordered, ONES), put(unordered, ONES)
    with held_back(y):
        halfcl.axpy(1, x, y)
        halfcl.fill(100, x[::-1])
        assert_holds(halfcl.fill(100, put(unordered, ONES)), 100 * ONES)
        assert is_pending(x)
    assert_holds(y, 2 * ONES)


def test_temporary_copies_keep_their_order(unordered):
    x, y = put(unordered, ONES.reshape(8, 8), "gaps"), put(unordered, 2 * ONES.reshape(8, 8), "gaps")
    with held_back(x):
        halfcl.swap(x, y)
        total = halfcl.asum(x)
        assert is_pending(y) and is_pending(total)
    assert_holds(total, 128)
    assert_holds(y, ONES.reshape(8, 8))


def test_an_unfinished_transfer_does_not_block_a_call(queue):
    x = put(cl.CommandQueue(queue.context), ONES)
    with held_back(x):
        halfcl.scal(2, x)
        x.set(3 * ONES, async_=True)
        halfcl.scal(2, x)
    assert_holds(x, 6 * ONES)
    assert len(halfcl.scal(2, x).events) == 1


def test_arrays_may_have_different_queues_or_none(queue, unordered):
    x, y = put(unordered, ONES), put(cl.CommandQueue(queue.context), ONES)
    with held_back(x):
        halfcl.axpy(1, halfcl.scal(2, x), y)
        result = halfcl.add(x.with_queue(None), y)
        assert result.queue is y.queue and is_pending(result)
    assert_holds(result, 5 * ONES)


def test_a_result_comes_from_its_inputs_pool(queue):
    pool = MemoryPool(ImmediateAllocator(queue))
    x = cl.array.to_device(queue, ONES, allocator=pool)
    result = halfcl.add(x, x)
    assert pool.active_blocks == 2
    assert_holds(result, 2 * ONES)


def test_threads_share_a_queue_and_arrays(unordered):
    shared = put(unordered, ONES)

    def work(number):
        y = put(unordered, 0 * ONES)
        for _ in range(200):
            halfcl.add(halfcl.axpy(1, shared, y), number, out=y)
            with refused(ValueError, rf"x has shape \({number + 2}\)"):
                halfcl.axpy(1, shared[: number + 2], y)
        assert_holds(y, 200 * (number + 1) * ONES)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert len(shared.events) <= 4


def test_a_dropped_queue_is_released_without_the_collector(queue):
    dropped = cl.CommandQueue(queue.context)
    witness = cl.CommandQueue.from_int_ptr(dropped.int_ptr)
    gc.disable()
    try:
        x = put(dropped, np.ones(1 << 20, np.float16))
        assert_holds(halfcl.amax(halfcl.add(x, 1)), 0, np.int64)
        assert witness.reference_count > 2
        del x, dropped
        # The runtime's own threads let go a moment after the work is done.
        deadline = time.monotonic() + 60
        while witness.reference_count > 1 and time.monotonic() < deadline:
            time.sleep(0.01)
        assert witness.reference_count == 1
    finally:
        gc.enable()


def test_describe_and_warm_up(queue):
    assert halfcl.describe(queue).startswith(f"halfcl {halfcl.__version__} on ")
    assert "HALFCL_DEVICE_H" in halfcl.device_source()
    halfcl.warm_up(queue, "level1")
    with refused(ValueError, "families is 'level4', but must be one of: cast, "):
        halfcl.warm_up(queue, "level4")


START = """
import atexit, os, sys, threading
import numpy as np, pyopencl as cl
import halfcl
def new_array():
    context = cl.create_some_context(interactive=False)
    return halfcl.to_device(cl.CommandQueue(context), np.ones(1 << 20, np.float16))
"""

SCRIPTS = {
    "work in flight": """
        x = new_array()
        for _ in range(100):
            halfcl.scal(1, x)
        print("done")
    """,
    "work in flight on a dropped queue": """
        halfcl.scal(1, new_array())
        print("done")
    """,
    "work that can never run": """
        x = new_array()
        x.add_event(cl.UserEvent(x.context))
        halfcl.scal(1, x)
        print("done")
    """,
    "a cycle, and a call at exit": """
        x = new_array()
        x.queue.cycle = sys.kept = x
        atexit.register(lambda: halfcl.sum(x[:5]).get() == 5 and print("done"))
    """,
    "a daemon thread": """
        x, started = new_array(), threading.Event()
        def work():
            while True:
                halfcl.scal(1, x[:64])
                started.set()
        threading.Thread(target=work, daemon=True).start()
        started.wait()
        print("done")
    """,
    "a fork": """
        x = halfcl.scal(2, new_array())
        x.finish()
        if os.fork() == 0:
            assert halfcl.to_half([0.5]) == 0.5
            for routine in (halfcl.sum, halfcl.to_host):
                try:
                    routine(x)
                    sys.exit(1)
                except halfcl.Error as error:
                    assert "forked" in str(error)
            sys.exit(0)
        assert os.wait()[1] == 0 and halfcl.sum(x[:5]).get() == 10
        print("done")
    """,
    "a fork before the first use": """
        if os.fork() == 0:
            sys.exit(int(halfcl.sum(new_array()[:5]).get() != 5))
        assert os.wait()[1] == 0
        print("done")
    """,
    "no OpenCL platform": """
        os.environ["OCL_ICD_VENDORS"] = os.devnull
        assert halfcl.from_half(halfcl.to_half([0.5])) == 0.5
        print("done")
    """,
}


def output_of(*arguments):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_the_process_ends_cleanly(script):
    assert output_of("-c", START + textwrap.dedent(script)) == "done\n"


ROOT = Path(__file__).parents[2]


def test_the_example():
    lines = output_of(ROOT / "examples/arrays.py").splitlines()
    assert lines == [
        "2 x + 1 = [3.0, 1.599609375, -13.0, 11.0], largest magnitude at 2",
        "00 -> 0, 01 -> 1, 10 -> 1, 11 -> 0",
    ]


def test_the_manuals_sample():
    sample = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    assert output_of("-c", sample).splitlines() == re.findall("# prints: (.*)", sample) != []
