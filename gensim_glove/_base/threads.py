"""A thread pool that stops at once when its owner is interrupted."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, starmap
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


class Threads(Executor):
    """Long tasks watch `stop[0]`, which is set on leaving the `with` block.

    `ThreadPoolExecutor` refuses work once the main thread has ended, though other threads may have much left to do.
    """

    def __init__(self, workers: int) -> None:
        self.workers, self.stop = workers, bytearray(1)
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._threads: list[Thread] = []

    def __exit__(self, *exception: Any) -> None:
        self.stop[0] = 1
        self._tasks.put(None)
        for thread in filter(Thread.is_alive, self._threads):
            thread.join()

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        self._tasks.put((future, partial(function, *args, **kwargs)))
        if len(self._threads) < self.workers:
            # As daemons they cannot keep Python from ending, if Ctrl-C has landed on the way out of the block.
            self._threads.append(Thread(target=self._serve, name=f"gensim_glove_{len(self._threads)}", daemon=True))
            self._threads[-1].start()
        return future

    def each(self, function: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
        """Like `map`, for many short calls of like length: a thread gets all its share at once."""
        calls = list(zip(*arguments))
        size = -(-len(calls) // self.workers) or 1
        shares = (calls[first : first + size] for first in range(0, len(calls), size))
        return list(chain.from_iterable(self.map(lambda share: list(starmap(function, share)), shares)))

    def stream(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but take only as many items as keep the threads busy."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self.submit(function, item))
            if len(pending) > self.workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _serve(self) -> None:
        while task := self._tasks.get():
            self._run(*task)
            del task  # Its arguments and result may be large.
        self._tasks.put(None)  # For the next thread.

    def _run(self, future: Future[Any], call: Callable[[], Any]) -> None:
        if self.stop[0]:
            future.cancel()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)


_blas_limits: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its sums depend on its number of threads. The process has one such number, so the last to leave restores it."""
    _blas_limits.append(_find_blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        _blas_limits.pop().restore_original_limits()


_find_blas = cache(ThreadpoolController)  # It searches all loaded libraries.
