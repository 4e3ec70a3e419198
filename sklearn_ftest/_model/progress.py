"""Progress bars, which leave the rest of the process as they found it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, TypeVar

from tqdm import tqdm

from .._data.design.terms import Terms
from .._search.criteria.base import Step

T = TypeVar("T")

_DELAY = 2  # Seconds.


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


def slow_progress(
    items: Iterable[T], label: str, unit: str, total: int | None = None
) -> Iterable[T]:
    """Show a bar on a terminal or in a notebook, once the work has taken two seconds."""
    if not _stderr_is_watched():
        return items
    return _Bar(items, desc=label, unit=unit, total=total, delay=_DELAY, leave=False, miniters=1)


@contextmanager
def step_progress(
    terms: Terms, statistic: str, *, enabled: bool
) -> Iterator[Callable[[Step], None] | None]:
    """Provide a function that shows the latest step of a search."""
    if not (enabled and _stderr_is_open()):
        yield None
        return
    with _Bar(desc="Selecting", unit="step", miniters=1) as bar:

        def show(step: Step) -> None:
            action, name = "enter" if step.entered else "remove", terms.names([step.term])[0]
            bar.set_postfix_str(
                f"{action} {name}, {'F' if statistic == 'f' else statistic} = {step.statistic:.4g}",
                refresh=False,
            )
            bar.update()

        yield show


@contextmanager
def count_progress(
    label: str, unit: str, *, at_once: bool
) -> Iterator[Callable[[int], Any] | None]:
    """Provide a function that adds to a count, which shows at once or when the work is slow."""
    if not (_stderr_is_open() if at_once else _stderr_is_watched()):
        yield None
        return
    delay = 0 if at_once else _DELAY
    with _Bar(
        desc=label, unit=unit, unit_scale=True, delay=delay, leave=at_once, miniters=1
    ) as bar:
        yield bar.update
