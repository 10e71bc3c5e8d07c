"""A thread pool that stops at once when its owner is interrupted."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Threads(ThreadPoolExecutor):
    """Long tasks watch `stop[0]`, which is set on leaving the `with` block."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, thread_name_prefix="gensim_glove")
        self.workers = workers
        self.stop = bytearray(1)

    def __exit__(self, *exception: Any) -> None:
        self.stop[0] = 1
        self.shutdown(cancel_futures=True)

    def stream(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but take only as many items as keep the threads busy."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self.submit(function, item))
            if len(pending) > self.workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
