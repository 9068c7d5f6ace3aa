"""One way to run tasks on a `concurrent.futures` executor or on a Dask client."""

import concurrent.futures
import sys
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import Any, Protocol, TypeAlias, TypeVar

_Task = TypeVar("_Task", bound=Callable[[], Any])
_Finished: TypeAlias = Generator[tuple[_Task, Callable[[], Any]], None, None]

# Futures are cancelled one by one, and for a remote executor each may take a round trip.
_MAX_PENDING_FUTURES = 1000


class Executor(Protocol):
    """A `concurrent.futures.Executor` or a `distributed.Client`, which need not be installed."""

    def submit(self, *args: Any, **kwargs: Any) -> Any: ...


def run_unordered(executor: Executor, tasks: Sequence[_Task]) -> _Finished[_Task]:
    """Gives each task as it ends, with a function that returns its result or raises its error.

    Closing the generator cancels the tasks that are left. It keeps no future that has ended, so
    that the executor can free the result.
    """
    # Whoever has a client has imported Dask, and nobody else should pay for that.
    distributed = sys.modules.get("distributed")
    if distributed is not None and isinstance(executor, distributed.Client):
        return _run_on_dask(distributed, executor, tasks)
    return _run_on_executor(executor, tasks)


def _run_on_executor(executor: Executor, tasks: Sequence[_Task]) -> _Finished[_Task]:
    unsent = iter(tasks)
    pending: dict[concurrent.futures.Future[Any], _Task] = {}
    try:
        while True:
            for task in islice(unsent, _MAX_PENDING_FUTURES - len(pending)):
                pending[executor.submit(task)] = task
            if not pending:
                return
            ended, _ = concurrent.futures.wait(pending, return_when="FIRST_COMPLETED")
            for future in ended:
                yield pending.pop(future), future.result
    finally:
        for future in pending:
            future.cancel()


def _run_on_dask(distributed: Any, client: Any, tasks: Sequence[_Task]) -> _Finished[_Task]:
    pending = dict(zip(client.map(_call, tasks, pure=False), tasks, strict=True))
    try:
        for future in distributed.as_completed(pending, loop=client.loop):
            yield pending.pop(future), future.result
    finally:
        client.cancel(list(pending))


def _call(task: Callable[[], Any]) -> Any:
    return task()
