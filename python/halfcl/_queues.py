"""Each queue's handle, and how a call takes its place among the arrays' events."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

from ._arguments import choice, class_name
from ._errors import ArgumentTypeError, ArgumentValueError, Error
from ._library import check, enumerators, failure, ffi, lib, text

__all__ = ["describe", "device_source", "warm_up"]

_FAMILIES = enumerators("FAMILY")
_EVENT_POINTER = ffi.typeof("cl_event *")
_address_of = operator.attrgetter("int_ptr")
_event_at = cl.Event.from_int_ptr


class Handle:
    """A `halfcl_handle`. It is an attribute of its queue, and so goes when that does."""

    any_made = False
    # A runtime's threads do not survive a fork, so in the child any wait would last for ever.
    is_forked = False

    def __init__(self, queue: cl.CommandQueue) -> None:
        made = ffi.new("halfcl_handle *")
        check(lib.halfcl_create(queue.int_ptr, made))
        Handle.any_made = True
        self.raw = ffi.gc(made[0], Handle._destroy)
        self.context: cl.Context = queue.context
        self.max_buffer_bytes: int = queue.device.max_mem_alloc_size
        self.constants: dict[bytes, cl.Buffer] = {}

    @classmethod
    def _destroy(cls, raw: Any, destroy: Callable[[Any], None] = lib.halfcl_destroy) -> None:
        # At exit this may run after the module's names are gone, so it uses none.
        if not cls.is_forked:
            destroy(raw)

    @classmethod
    def after_fork(cls) -> None:
        cls.is_forked = cls.any_made


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Handle.after_fork)


def handle_of(queue: Any) -> Handle:
    if Handle.is_forked:
        raise Error('OpenCL does not work in a process forked after its first use: use the "spawn" start method')
    handle: Handle | None = getattr(queue, "_halfcl", None)
    if handle is not None:
        return handle
    if not isinstance(queue, cl.CommandQueue):
        raise ArgumentTypeError(f"queue must be a pyopencl.CommandQueue, not {class_name(queue)}")
    # If threads race, they all get the first one.
    first: Handle = vars(queue).setdefault("_halfcl", Handle(queue))
    return first


def first_with_queue(arrays: Mapping[str, Array]) -> Array:
    for array in arrays.values():
        if array.queue is not None:
            return array
    raise ArgumentValueError(f"no queue among {', '.join(arrays)}: give an array one by with_queue")


def queue_of(arrays: Mapping[str, Array]) -> Any:
    return first_with_queue(arrays).queue


def enqueue(
    routine: Callable[..., int],
    arrays: Mapping[str, Array],
    arguments: tuple[object, ...],
    renamed: Mapping[str, str] | None = None,
) -> None:
    """Calls a device routine after the events of `arrays`, whose output comes first, and gives them all its event.

    The inputs get it too, or a later write to one of them could overtake this call. `arguments` are those between the
    handle and the events, and `renamed` is for `failure`.
    """
    queue: Any = None
    has_other_queues = False
    # This list keeps the events alive, whatever other threads do to the arrays meanwhile.
    waited = []
    for array in arrays.values():
        if array.queue is not queue:
            if queue is None:
                queue = array.queue
            elif array.queue is not None:
                has_other_queues = True
        waited += array.events
    handle = handle_of(queue or queue_of(arrays))
    if has_other_queues:
        _flush_queues(arrays, handle)

    wait_list, made = [*map(_address_of, waited)], ffi.new(_EVENT_POINTER)
    status = routine(handle.raw, *arguments, len(wait_list), wait_list, made)
    if status:
        raise failure(status, renamed)
    new_event = _event_at(made[0], False)
    if has_other_queues:
        queue.flush()

    # `Array.add_event` would keep a dozen events and then block. The new one implies those that it waited for, so
    # here it takes their place.
    for array in arrays.values():
        events = array.events
        earlier = events.copy()
        events.append(new_event)
        for event in earlier:
            if event in waited and (type(event) is cl.Event or not _blocks_when_released(event)):
                try:
                    events.remove(event)
                except ValueError:
                    pass  # Another thread has removed it.


def _blocks_when_released(event: cl.Event) -> bool:
    """The event of an unfinished transfer does, to keep its host array alive."""
    return isinstance(event, cl.NannyEvent) and event.command_execution_status > cl.command_execution_status.COMPLETE


def _flush_queues(arrays: Mapping[str, Array], handle: Handle) -> None:
    """A command may wait for one of another queue only once that queue is flushed."""
    for name, array in arrays.items():
        if array.context != handle.context:
            raise ArgumentValueError(f"{name} belongs to another context than the other arrays")
        if array.queue is not None:
            array.queue.flush()


def warm_up(queue: cl.CommandQueue, *families: str) -> None:
    """Compiles now what would otherwise be compiled at its first use. Other threads run meanwhile.

    `families` are among "cast", "level1", "level2", "level3", "elementwise" and "tensor". Without any it compiles all.
    """
    mask = sum({choice("families", family, _FAMILIES) for family in families})
    check(lib.halfcl_warm_up(handle_of(queue).raw, mask))


def describe(queue: cl.CommandQueue) -> str:
    """One line for a bug report: the device, its driver, the profile, the work-arounds and the matrix unit."""
    return text(lib.halfcl_describe(handle_of(queue).raw))


def device_source() -> str:
    """The text of halfcl_device.h, to put before the source of a kernel that uses it."""
    return text(lib.halfcl_device_source())
