"""What reads and counts text: these threads, or a cluster. Each step returns a new value."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.vocabulary import Census


class IndexedText(Protocol):
    """A corpus in the words of a vocabulary."""

    n_tokens: int
    n_sentences: int
    frequencies: NDArray[np.int64]  # How often the text has each word.

    def digest(self) -> int: ...

    def without_copies(self, max_copies: int) -> "IndexedText":
        """With unknown words in place of the surplus copies of passages. This may use the text up."""

    def among(self, words: NDArray[np.intp]) -> "IndexedText":
        """In a vocabulary of just these words, which must be all that the text has."""

    def count(self, summing: Summing, keep: NDArray[np.uint32]) -> list[Stripe]:
        """`keep` has each word's threshold for subsampling. This may use the text up, to free its memory."""


class Text(Protocol):
    """A corpus that has been read. Its table of words and its ids are large, so let it go once it is indexed."""

    n_tokens: int
    n_sentences: int

    def census(self, floor: float = 0) -> Census:
        """Count the words, listing at least those that occur `floor` times."""

    def indexed(self, key_to_index: Mapping[Hashable, int], floor: float = 0) -> IndexedText:
        """`floor` promises that the vocabulary has no word that occurs less often."""


class Counter(Protocol):
    resources: Resources

    def read(self, corpus: Corpus, keep_ids: bool = True) -> Text: ...

    def convert(self, function: Callable[[int, Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        """Apply a function to each stripe and its number."""

    def reuse(self, stored: Sequence[Stripe]) -> list[Stripe] | None:
        """Take in the stripes of a checkpoint, or return None if it is better to count again."""
