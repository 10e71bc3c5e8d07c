"""Where the work happens. Counting and training are written against `Runner`: these threads, or a cluster."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch
from gensim_glove._base.threads import Threads
from gensim_glove._counts.counting import LocalText
from gensim_glove._counts.settings import CountSettings
from gensim_glove._counts.stripes import Rows, Stripe
from gensim_glove._kernel import variants
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.vocabulary import Census


class Text(Protocol):
    """A corpus that has been read. Its methods are called in the order in which they stand here."""

    n_tokens: int
    n_sentences: int

    def census(self, floor: float = 0) -> Census:
        """Count the words, listing at least those that occur `floor` times."""

    def restrict_to(self, key_to_index: Mapping[Hashable, int]) -> NDArray[np.int64]:
        """Fix the vocabulary, and return how often the text has each of its words."""

    def digest(self) -> int: ...

    def count(self, settings: CountSettings, finish: Callable[[Rows], Any]) -> list[Stripe]:
        """Return `finish(rows)` for each stripe."""


class Runner(Protocol):
    resources: Resources
    threads: Threads  # For the work that stays in this process.
    is_local: bool  # Tasks share this process's memory and run exactly once, so they may change their arguments.
    stop: bytearray

    def read(self, corpus: Corpus, keep_ids: bool = True) -> Text: ...

    def convert(self, function: Callable[[Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        """Apply a function to each stripe."""

    def count_groups(self) -> int:
        """The power of two into which to divide the stripes, if there are enough, to keep all workers busy."""

    def kernel_variants(self) -> list[str]:
        """The variants that every worker can run, fastest first."""

    def submit(self, function: Callable[..., Any], *arguments: Any, group: int) -> Any:
        """Start a task near the stripes of a group. Its future may be an argument, and has `result()`."""

    def part(self, future: Any, index: int, group: int) -> Any:
        """A future for one element of another's result."""

    def handles(self, stripes: Sequence[Stripe]) -> list[Any]:
        """What to pass to a task in order for it to receive these stripes."""


class LocalRunner:
    is_local = True

    def __init__(self, resources: Resources, threads: Threads) -> None:
        self.resources, self.stop, self.threads = resources, threads.stop, threads

    def read(self, corpus: Corpus, keep_ids: bool = True) -> Text:
        return LocalText(corpus, self.resources, self.threads, keep_ids)

    def convert(self, function: Callable[[Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        scratch = Scratch(self.resources.temp_dir, self.resources.memory // 2)
        return list(self.threads.map(lambda stripe: function(stripe.load()).kept(scratch), stripes))

    def count_groups(self) -> int:
        # Several tasks a thread absorb uneven cores, and keep a task's stripes within the last-level cache.
        return 1 << (4 * self.threads.workers - 1).bit_length()

    def kernel_variants(self) -> list[str]:
        return variants()

    def submit(self, function: Callable[..., Any], *arguments: Any, group: int) -> Future[Any]:
        # Tasks start in order and depend only on earlier ones, so waiting inside a thread cannot deadlock.
        return self.threads.submit(lambda: function(*map(_resolve, arguments)))

    def part(self, future: Future[Any], index: int, group: int) -> "_Part":
        return _Part(future, index)

    def handles(self, stripes: Sequence[Stripe]) -> list[Any]:
        return list(stripes)


class _Part(NamedTuple):
    future: Future[Any]
    position: int

    def result(self) -> Any:
        return self.future.result()[self.position]


def _resolve(argument: Any) -> Any:
    return argument.result() if isinstance(argument, Future | _Part) else argument
