"""One way to run tasks on a `concurrent.futures` executor or on a Dask client."""

import concurrent.futures
import sys
from collections.abc import Callable, Generator, Sequence
from typing import Any, Protocol, TypeVar

_Task = TypeVar("_Task", bound=Callable[[], Any])


class Executor(Protocol):
    """A `concurrent.futures.Executor` or a `distributed.Client`, which need not be installed."""

    def submit(self, *args: Any, **kwargs: Any) -> Any: ...


def run_unordered(
    executor: Executor, tasks: Sequence[_Task]
) -> Generator[tuple[_Task, Callable[[], Any]], None, None]:
    """Gives each task as it ends, with a function that returns its result or raises its error.

    Closing the generator cancels the tasks that are left. It keeps no future that has ended, so
    that the executor can free the result.
    """
    # Whoever has a client has imported Dask, and nobody else should pay for that.
    dask = sys.modules.get("distributed")
    if dask is not None and isinstance(executor, dask.Client):
        client: Any = executor
        pending = dict(zip(client.map(_call, tasks, pure=False), tasks, strict=True))
        try:
            for future in dask.as_completed(pending, loop=client.loop):
                yield pending.pop(future), future.result
        finally:
            client.cancel(list(pending))
        return

    pending = {}
    try:
        for task in tasks:
            pending[executor.submit(task)] = task
        for future in concurrent.futures.as_completed(pending):
            yield pending.pop(future), future.result
    finally:
        for future in pending:
            future.cancel()


def _call(task: Callable[[], Any]) -> Any:
    return task()
