"""Progress bars for long work.

A bar appears on standard error after a second, and clears itself at the end. To have none,
set the environment variable ``TQDM_DISABLE=1`` before importing `kmlearn`.
"""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache, wraps
from time import monotonic
from typing import Any, ParamSpec, TypeVar

from tqdm import tqdm

P = ParamSpec("P")
T = TypeVar("T")

_DELAY = 1.0  # seconds; work that ends sooner prints nothing
_advance: ContextVar[Callable[[], object] | None] = ContextVar("advance", default=None)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Return `items`, with a bar if they take over a second and no fit has its own.

    >>> list(progress("ab", "Letters"))
    ['a', 'b']
    """
    if _advance.get():
        return items
    bar: Iterable[T] = tqdm(items, description, total, leave=False, delay=_DELAY)
    return bar


def tick() -> None:
    """Count one step of the fit that this thread is running, if any."""
    if advance := _advance.get():
        advance()


def shows_progress(fit: Callable[P, T]) -> Callable[P, T]:
    """Give a method a bar that counts each `tick`, since no fit knows its total beforehand."""

    @wraps(fit)
    def watched_fit(*args: P.args, **kwargs: P.kwargs) -> T:
        if _advance.get():  # a fit within a fit adds to the outer one's bar
            return fit(*args, **kwargs)
        due = monotonic() + _DELAY
        with ExitStack() as undo:

            @cache  # made only when due, because a bar costs more than a tiny fit does
            def bar() -> Any:
                name = type(args[0]).__name__
                return undo.enter_context(tqdm(desc=name, unit=" steps", leave=False))

            undo.callback(
                _advance.reset, _advance.set(lambda: monotonic() >= due and bar().update())
            )
            return fit(*args, **kwargs)

    return watched_fit
