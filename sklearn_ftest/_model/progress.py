"""One line of progress for each task, which leaves the rest of the process as it found it."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from itertools import count
from operator import length_hint
from threading import Event, RLock, Thread
from typing import Any, TypeVar

from tqdm import tqdm

from .._data.design.terms import Terms
from .._search.criteria.base import Step

T = TypeVar("T")

_DELAY, _INTERVAL = 2, 0.25  # Seconds.
_COUNTING = "[{elapsed}<{remaining}] {desc} {n_fmt}/{total_fmt} |{bar}|"


class _Bar(tqdm):
    """A bar with no monitor thread, and with a lock for threads only.

    tqdm's default lock fixes the multiprocessing start method.
    """

    monitor_interval = 0

    @classmethod
    def renew_lock(cls) -> None:
        cls.set_lock(RLock())

    def refresh(self, *args: Any, **kwargs: Any) -> None:
        # tqdm's own would keep the lock after Ctrl-C, and so block other threads.
        with self.get_lock():
            super().refresh(nolock=True)


_Bar.renew_lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Bar.renew_lock)


def _stderr_is_open() -> bool:
    return sys.stderr is not None and not getattr(sys.stderr, "closed", False)


def _stderr_is_watched() -> bool:
    """Whether stderr is a terminal or a notebook's cell."""
    if not _stderr_is_open():
        return False
    if type(sys.stderr).__module__.startswith(("ipykernel.", "marimo.")):
        return True
    return hasattr(sys.stderr, "isatty") and sys.stderr.isatty()


class _Line:
    """Says what a task is doing, once it has taken ``delay`` seconds."""

    def __init__(self, label: str, delay: float) -> None:
        self.text, self.done, self.total = label, 0, 0
        self.started, self.delay = time.time(), delay
        self.bar: _Bar | None = None
        self.ended = Event()

    def tick(self) -> None:
        """Keep the clock running through long calls, which report nothing."""
        while not self.ended.wait(_INTERVAL):
            self.draw()

    def draw(self) -> None:
        if time.time() < self.started + self.delay:
            return
        with _Bar.get_lock():
            if self.bar is None:
                self.bar = _Bar(bar_format="{desc}", leave=not self.delay, dynamic_ncols=True)
                self.bar.start_t = self.bar.last_print_t = self.started
            bar = self.bar
            bar.desc, bar.n, bar.total = self.text, self.done, self.total
            bar.bar_format = _COUNTING if self.total else "[{elapsed}] {desc}"
            bar.refresh()
            bar.fp.write("\r")  # A warning then writes over the line.

    def close(self) -> None:
        if not self.delay:
            self.draw()  # It stays, so it must show the last step.
        if self.bar is not None:
            self.bar.close()


_line: ContextVar[_Line | None] = ContextVar("line", default=None)


@contextmanager
def _reporting_to(line: _Line | None) -> Iterator[None]:
    token = _line.set(line)
    try:
        yield
    finally:
        _line.reset(token)


def silence() -> AbstractContextManager[None]:
    """Keep a part of a task, such as the search in one fold, from reporting."""
    return _reporting_to(None)


@contextmanager
def progress(label: str, *, at_once: bool = False) -> Iterator[None]:
    """Give a task the line that its stages, loops and steps report to.

    Unless it is asked for ``at_once``, the line shows only on a terminal or in a notebook, only
    after two seconds, and is wiped at the end.
    """
    if not (_stderr_is_open() if at_once else _stderr_is_watched()):
        yield
        return
    line = _Line(label, 0 if at_once else _DELAY)
    clock = Thread(target=line.tick, daemon=True)
    with closing(line), _reporting_to(line):
        line.draw()
        try:
            clock.start()
            yield
        finally:
            line.ended.set()
            clock.join()


@contextmanager
def stage(label: str, total: int = 0) -> Iterator[None]:
    """Name the part of a task that is under way, which may have ``total`` items."""
    if (line := _line.get()) is None:
        yield
        return
    line.draw()  # How the part before it ended.
    before = line.text, line.done, line.total
    line.text, line.done, line.total = label, 0, total
    line.draw()
    yield
    line.text, line.done, line.total = before


def slow_progress(
    items: Iterable[T], label: str, unit: str, total: int | None = None
) -> Iterator[T]:
    """Count the items on the task's line."""
    line = _line.get()
    with stage(f"{label}: {unit}", total or length_hint(items)):
        for item in items:
            yield item
            if line is not None:
                line.done += 1


def step_reporter(terms: Terms, statistic: str) -> Callable[[Step], None] | None:
    """Return a function that puts the latest step of a search on the task's line."""
    if (line := _line.get()) is None:
        return None
    line.text, numbers, symbol = "Selecting", count(1), "F" if statistic == "f" else statistic

    def report(step: Step) -> None:
        move = f"{'enter' if step.entered else 'remove'} {terms.names([step.term])[0]}"
        line.text = f"Selecting: step {next(numbers)}, {move}, {symbol} = {step.statistic:.4g}"

    return report


def count_reporter(label: str, unit: str) -> Callable[[int], None] | None:
    """Return a function that adds to a count on the task's line."""
    if (line := _line.get()) is None:
        return None
    line.text, n_done = label, 0

    def report(n_more: int) -> None:
        nonlocal n_done
        n_done += n_more
        line.text = f"{label}: {n_done:,} {unit}"

    return report
