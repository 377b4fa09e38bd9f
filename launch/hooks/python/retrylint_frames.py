"""Finds the frames of the program's own code, also across a task or a thread pool."""

from __future__ import annotations

import os
import sys

from retrylint_patching import after_import, quietly, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any
    from weakref import WeakKeyDictionary

    Frames = list[tuple[str, int]]

# retrylint keeps three, and prefers those under its working directory.
_MAX_FRAMES = 8

_OWN, _LIBRARY, _SCHEDULER = range(3)
_LIBRARY_FOLDERS = tuple(os.path.dirname(path) + os.sep for path in (os.__file__, __file__))
# What lies outside one of these started the event loop or the tests, not this request.
_SCHEDULERS = ("/asyncio/events.py", "/asyncio/base_events.py", "/asyncio/runners.py", "/_pytest/runner.py", "/unittest/case.py")

_kinds: dict[str, int] = {}
_task_origins: WeakKeyDictionary[object, Frames] | None = None


def install() -> None:
    after_import("asyncio.base_events", lambda module: _patch_loop(module.BaseEventLoop))
    after_import("uvloop", lambda module: _patch_loop(module.Loop))
    after_import("concurrent.futures.thread", _patch_pool)


def own_frames() -> Frames:
    """Returns the file and line of the program's frames, innermost first."""
    frames: Frames = []
    frame: FrameType | None = sys._getframe()
    while frame is not None and len(frames) < _MAX_FRAMES:
        kind = _kind_of(frame.f_code.co_filename)
        if kind == _OWN:
            frames.append((os.path.abspath(frame.f_code.co_filename), frame.f_lineno))
        elif kind == _SCHEDULER:
            return frames or quietly(_task_origin) or []
        elif frame.f_code is _run_submitted.__code__:
            return frames or list(frame.f_locals["origin"])
        frame = frame.f_back
    return frames


def _kind_of(file: str) -> int:
    if file not in _kinds:
        path = file.replace(os.sep, "/")
        is_installed = "/site-packages/" in path or "/dist-packages/" in path or file.startswith(_LIBRARY_FOLDERS)
        is_launcher = os.path.dirname(file) == os.path.dirname(sys.executable) and not file.endswith(".py")
        if is_installed and path.endswith(_SCHEDULERS):
            _kinds[file] = _SCHEDULER
        else:
            _kinds[file] = _LIBRARY if is_installed or is_launcher or file.startswith("<") else _OWN
    return _kinds[file]


def _task_origin() -> Frames | None:
    return _task_origins.get(sys.modules["asyncio"].current_task()) if _task_origins else None


def _is_library_code(code: Any) -> bool:
    return code is None or _kind_of(code.co_filename) != _OWN


def _patch_loop(loop_class: Any) -> None:
    """A library's coroutine that is given straight to gather has none of our frames above it."""
    from weakref import WeakKeyDictionary

    global _task_origins
    origins = _task_origins = WeakKeyDictionary() if _task_origins is None else _task_origins
    real_create_task = loop_class.create_task

    def remember(task: object, coro: object) -> None:
        if _is_library_code(getattr(coro, "cr_code", None)):
            origins[task] = own_frames()

    def create_task(self: object, coro: object, *args: object, **options: object) -> object:
        task = real_create_task(self, coro, *args, **options)
        quietly(remember, task, coro)
        return task

    replace(loop_class, "create_task", create_task)


def _run_submitted(origin: Frames, function: Callable[..., object], args: tuple[object, ...], options: dict[str, object]) -> object:
    """own_frames reads origin from this frame."""
    return function(*args, **options)


def _patch_pool(module: Any) -> None:
    """The same holds for a library's function that is given straight to a thread pool."""
    real_submit = module.ThreadPoolExecutor.submit

    def submit(*args: Any, **options: object) -> object:
        # A subclass may send the function to another interpreter, where ours is unknown.
        is_plain = len(args) > 1 and type(args[0]) is module.ThreadPoolExecutor
        if is_plain and quietly(_is_library_code, getattr(args[1], "__code__", None)):
            return real_submit(args[0], _run_submitted, quietly(own_frames) or [], args[1], args[2:], options)
        return real_submit(*args, **options)

    replace(module.ThreadPoolExecutor, "submit", submit)
