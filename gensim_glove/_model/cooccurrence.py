"""The public face of the counts."""

import math
import operator
import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._base.outputs import staging
from gensim_glove._base.resources import Resources
from gensim_glove._counts import triples
from gensim_glove._counts.bags import Bag, BagCounter, checked_interactions, pairs_within_rows
from gensim_glove._counts.count_file import read_counts, write_counts
from gensim_glove._counts.grid import Shape
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.backends import open_counter
from gensim_glove._recipes import NEWEST
from gensim_glove._settings import GloVeSettings, checked
from gensim_glove._stanford import count_files as stanford
from gensim_glove._text.corpus import Corpus, Sentences, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.vocabulary import TrimRule, frequent_words, numbered


class Cooccurrence:
    """How often each word occurs near each other word: a sparse matrix X with a key for each row and column.

    Make one with a ``from_*`` method or `load`. It cannot be changed. Methods that take `memory` and `temp_dir`
    keep what does not fit in the first in nameless files in the second, as `GloVe` does.

    Attributes
    ----------
    index_to_key : list
        The words; counted from text, the most frequent come first, in Word2Vec's order.
    key_to_index : dict
    frequencies : ndarray of shape (n_words,)
        How often each word occurs. For `from_scipy`, the sum of its row, rounded up; for `from_interactions`, its
        number of users.
    settings : dict
        The ``source`` of the counts and, for text, the `window`, `distance_weighting`, `symmetric` and `sample`.
    """

    index_to_key: list[Any]
    key_to_index: dict[Hashable, int]
    frequencies: NDArray[np.int64]
    settings: dict[str, Any]
    _stripes: list[Stripe]
    _n_tokens: float  # Not rounded, so that scaling can be undone.
    _n_sentences: int
    _resources: Resources
    _n_neighbours = 0  # So many first words were also counted as left and right neighbours.
    _factor = 1.0  # By which they were multiplied; of a sum, the largest.

    def __init__(self) -> None:
        raise TypeError("Use Cooccurrence.from_corpus, from_bow, from_scipy, from_interactions, from_stanford or load.")

    @classmethod
    def from_corpus(
        cls,
        sentences: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        *,
        window: int = 10,
        min_count: int = 5,
        distance_weighting: str = "harmonic",
        symmetric: bool = True,
        sample: float | None = 0,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        workers: int | None = None,
        encoding: str = DEFAULT_ENCODING,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        client: Any = None,
        progress: bool = False,
    ) -> "Cooccurrence":
        """Count a corpus in one pass, so a generator will do.

        The arguments are `GloVe`'s, but their defaults give the paper's counts. For those of the default recipe, or
        of any model, call `GloVe.count`. With a `client`, the counts stay on the cluster until they are saved.
        """
        settings = GloVeSettings(
            window=window,
            min_count=min_count,
            distance_weighting=distance_weighting,
            symmetric=symmetric,
            sample=sample,
            max_final_vocab=max_final_vocab,
            workers=workers,
            memory=memory,
            temp_dir=temp_dir,
            client=client,
            progress=progress,
        )
        return cls._from_corpus(open_corpus(sentences, corpus_file, encoding), checked(settings), {}, trim_rule)

    @classmethod
    def from_bow(
        cls,
        corpus: Iterable[Bag],
        id2word: Mapping[int, Hashable],
        *,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Count the pairs of tokens that share a document, in a bag-of-words corpus such as an ``MmCorpus``.

        A document with m of word i and n of word j adds m n to X[i, j], and m (m - 1) to X[i, i].
        The words are those of `id2word` (a ``Dictionary`` or a dict), in the order of their ids.
        """
        resources, ids = Resources.check(None, memory, temp_dir), sorted(id2word.keys())
        counter = BagCounter({word_id: index for index, word_id in enumerate(ids)})
        stripes = _summed(counter.triples(corpus), len(ids), resources)
        keys, frequencies = [id2word[word_id] for word_id in ids], np.ceil(counter.frequencies)
        return cls._of(keys, frequencies, stripes, resources, {"source": "bow"}, n_sentences=counter.n_documents)

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        keys: Sequence[Hashable] | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Copy a square matrix, sparse or dense, whose rows and columns both stand for `keys`. Zeros are unobserved.

        The keys are by default 0, 1, 2 and so on, or the labels of a data frame, by which its rows are matched too.
        """
        if keys is None and hasattr(matrix, "reindex") and _has_own_labels(matrix):
            labels = matrix.columns.union(matrix.index, sort=False)
            matrix = matrix.reindex(index=labels, columns=labels, fill_value=0)
        resources, keys = Resources.check(None, memory, temp_dir), _keys_of(matrix, keys)
        if np.shape(matrix) != (len(keys), len(keys)):
            raise ValueError(
                f"The matrix has the shape {np.shape(matrix)}, but must be square with {len(keys)} keys. "
                "For users by items, call from_interactions."
            )
        cells = sparse.coo_matrix(matrix)
        if cells.dtype.kind not in "biuf":
            raise TypeError(f"The counts must be real numbers, not {cells.dtype}.")
        parts = (slice(start, start + triples.CHUNK_CELLS) for start in range(0, cells.nnz, triples.CHUNK_CELLS))
        chunks = ((cells.row[part], cells.col[part], cells.data[part].astype(np.float64)) for part in parts)
        stripes = _summed(chunks, len(keys), resources)
        frequencies = np.ceil(np.bincount(cells.row, cells.data, len(keys))).clip(max=2**53)
        return cls._of(keys, frequencies, stripes, resources, {"source": "scipy"})

    @classmethod
    def from_interactions(
        cls,
        matrix: Any,
        keys: Sequence[Hashable] | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Count the pairs of items that share a user, in a sparse or dense matrix of shape (n_users, n_items).

        A user with the values m and n for two different items adds m n to their cell, so ``matrix > 0`` gives numbers
        of users. If some users have hundreds of items, divide each row by its sum first.
        `keys` names the columns, and has the default of `from_scipy`.
        """
        resources, keys = Resources.check(None, memory, temp_dir), _keys_of(matrix, keys)
        users = checked_interactions(matrix, len(keys))
        stripes = _summed(pairs_within_rows(users), len(keys), resources)
        frequencies = np.bincount(users.indices, minlength=len(keys))
        return cls._of(keys, frequencies, stripes, resources, {"source": "interactions"}, n_sentences=users.shape[0])

    @classmethod
    def from_stanford(
        cls,
        vocab_path: PathLike,
        counts_path: PathLike,
        *,
        encoding: str = DEFAULT_ENCODING,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Read Stanford's vocab.txt and cooccurrence.bin, shuffled or not. The words keep the file's order."""
        resources = Resources.check(None, memory, temp_dir)
        keys, frequencies = stanford.read_vocab(vocab_path, encoding)
        chunks = ((part["i"] - 1, part["j"] - 1, part["x"]) for part in stanford.read_records(counts_path, len(keys)))
        stripes = _summed(chunks, len(keys), resources)
        return cls._of(keys, frequencies, stripes, resources, {"source": "stanford"})

    @classmethod
    def load(
        cls, path: PathLike, *, memory: int | str | None = None, temp_dir: PathLike | None = None
    ) -> "Cooccurrence":
        """Open what `save` wrote. The counts stay in the file, and are mapped into memory as they are needed.

        `memory` and `temp_dir` apply when other counts are added to these.
        """
        keys, frequencies, stripes, header = read_counts(path)
        return cls._of(keys, frequencies, stripes, Resources.check(None, memory, temp_dir), **header)

    def save(self, path: PathLike) -> None:
        """Write one uncompressed file, at 12 bytes a cell. Keys may be strings, numbers, bytes or tuples of them."""
        totals = {"n_tokens": self._n_tokens, "n_sentences": self._n_sentences, "n_neighbours": self._n_neighbours}
        header = {"settings": self.settings, "factor": self._factor, **totals}
        write_counts(path, self.index_to_key, self.frequencies, self._stripes, **header)

    def to_scipy(self) -> sparse.csr_matrix:
        """Copy the counts into a float64 matrix of shape (n_words, n_words)."""
        return triples.to_matrix(self._stripes, len(self))

    def to_stanford(self, vocab_path: PathLike, counts_path: PathLike, *, encoding: str = "utf-8") -> None:
        """Write Stanford's vocab.txt and cooccurrence.bin, sorted as its ``cooccur`` leaves it."""
        with staging(vocab_path) as staged_vocab:
            stanford.write_vocab(staged_vocab, self.index_to_key, self.frequencies, encoding=encoding)
            stanford.write_records(counts_path, self._records())

    @property
    def nnz(self) -> int:
        """The number of cells that are not zero."""
        return sum(stripe.n_cells for stripe in self._stripes)

    def row(self, word: Hashable) -> NDArray[np.float64]:
        """X[word, :], of shape (n_words,)."""
        columns, counts = self._cells(word)
        return np.bincount(columns, counts, len(self)).astype(np.float64, copy=False)

    def probability(self, word: Hashable, given: Hashable) -> float:
        """P(word | given): the share of `word` among the contexts of `given`, or 0 if that has none."""
        count = self[given, word]
        return count and count / float(self._cells(given)[1].sum())

    def top_contexts(self, word: Hashable, topn: int = 10) -> list[tuple[Hashable, float]]:
        """The contexts that have the largest counts with `word`, and those counts."""
        columns, counts = self._cells(word)
        best = np.argsort(-counts, kind="stable")[: checks.integer("topn", topn, low=0)]
        return [(self.index_to_key[columns[i]], float(counts[i])) for i in best]

    def __getitem__(self, pair: tuple[Hashable, Hashable]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"Look up a count with two words, as in counts['ice', 'solid'], not with {pair!r}.")
        columns, counts = self._cells(pair[0])
        return float(counts[columns == self._index(pair[1])].sum())

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, word: Hashable) -> bool:
        return word in self.key_to_index

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.index_to_key)

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"Cooccurrence<words={len(self)}, cells={self.nnz}{settings}>"

    def __add__(self, other: "Cooccurrence") -> "Cooccurrence":
        """Add counts that were made with the same settings. The result has the words of both, most frequent first."""
        if not isinstance(other, Cooccurrence):
            return NotImplemented
        if self.settings != other.settings:
            raise ValueError(
                f"Counts made with different settings cannot be added: {self.settings} and {other.settings}. "
                "Count both in the same way."
            )
        totals = dict(zip(self.index_to_key, self.frequencies.tolist()))
        for key, frequency in zip(other.index_to_key, other.frequencies.tolist()):
            totals[key] = totals.get(key, 0) + frequency
        keys = sorted(totals, key=lambda key: -totals[key])
        # Neighbours from just one part would give a false picture of the words of the other.
        n_neighbours = self._n_neighbours and other._n_neighbours and min(NEWEST.n_neighbours, len(keys))
        shape = Shape(len(keys), NEWEST.count_stripes(len(keys)), n_neighbours=n_neighbours)
        stripes = _renumbered([self, other], keys, shape, self._resources)
        sizes = self._n_tokens + other._n_tokens, self._n_sentences + other._n_sentences, shape.n_neighbours
        frequencies, factor = [totals[key] for key in keys], max(self._factor, other._factor)
        return self._of(keys, frequencies, stripes, self._resources, self.settings, *sizes, factor)

    def __radd__(self, other: int) -> "Cooccurrence":
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: float) -> "Cooccurrence":
        """Weight all counts, as in ``0.5 * last_year + this_year``. Frequencies are rounded up."""
        if not isinstance(factor, Real):
            return NotImplemented
        factor = checks.number("The factor", factor, zero=False)
        shape = Shape(len(self), len(self._stripes), n_neighbours=self._n_neighbours)
        stripes = _renumbered([self], self.index_to_key, shape, self._resources, factor)
        frequencies = np.ceil(factor * self.frequencies).clip(max=2**53)
        sizes = factor * self._n_tokens, math.ceil(factor * self._n_sentences), self._n_neighbours
        factor *= self._factor
        return self._of(self.index_to_key, frequencies, stripes, self._resources, self.settings, *sizes, factor)

    __rmul__ = __mul__
    __array_ufunc__ = None  # Or a NumPy number would multiply the keys, one by one.

    @classmethod
    def _of(
        cls,
        keys: Sequence[Hashable],
        frequencies: Any,
        stripes: list[Stripe],
        resources: Resources,
        settings: dict[str, Any],
        n_tokens: float | None = None,
        n_sentences: int = 0,
        n_neighbours: int = 0,
        factor: float = 1.0,
    ) -> "Cooccurrence":
        self = object.__new__(cls)
        self.index_to_key, self.key_to_index = list(keys), numbered(keys)
        if len(self.key_to_index) < len(keys):
            twice = next(key for index, key in enumerate(keys) if self.key_to_index[key] != index)
            raise ValueError(f"The key {twice!r} occurs twice. Every word needs a key of its own.")
        self.frequencies, self.settings = np.array(frequencies, dtype=np.int64), dict(settings)
        self.frequencies.flags.writeable = False
        self._stripes, self._resources, self._n_sentences = stripes, resources, n_sentences
        self._n_neighbours, self._factor = n_neighbours, factor
        self._n_tokens = int(self.frequencies.sum()) if n_tokens is None else n_tokens
        return self

    @classmethod
    def _from_corpus(
        cls,
        corpus: Corpus,
        settings: GloVeSettings,
        key_to_index: Mapping[Hashable, int],
        trim_rule: TrimRule | None = None,
    ) -> "Cooccurrence":
        """Count among the words given or, if there are none, among those that the settings choose."""
        counting, floor = CountSettings.of(settings), 0 if key_to_index or trim_rule else settings.min_count
        with open_counter(settings) as counter:
            text = counter.read(corpus)
            if not key_to_index:
                limits = settings.min_count, settings.max_final_vocab, trim_rule
                key_to_index = numbered(frequent_words(text.census(floor), *limits, sort=bool(settings.sorted_vocab)))
            indexed = text.indexed(key_to_index, floor)
            del text
            n_words, recipe = len(key_to_index), counting.recipe
            n_neighbours = min(recipe.n_neighbours, n_words) * counting.symmetric
            shape = Shape(n_words, recipe.count_stripes(n_words), n_neighbours=n_neighbours)
            stripes = indexed.count(Summing(counting, shape, for_training=False))
        require_pairs(stripes)
        described, totals = (
            {"source": "text", **counting.described()},
            (indexed.n_tokens, indexed.n_sentences, n_neighbours),
        )
        return cls._of(list(key_to_index), indexed.frequencies, stripes, counter.resources, described, *totals)

    def _index(self, word: Hashable) -> int:
        if word not in self.key_to_index:
            raise KeyError(f"{word!r} is not among the {len(self)} words that were counted.")
        return self.key_to_index[word]

    def _cells(self, word: Hashable) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        place, stripe = divmod(self._index(word), len(self._stripes))
        rows = self._stripes[stripe].load(place, place + 1)
        return rows.columns, rows.counts

    def _new_indices(self, key_to_index: Mapping[Hashable, int]) -> NDArray[np.int32]:
        return np.array([key_to_index.get(key, -1) for key in self.index_to_key], dtype=np.int32)

    def _records(self) -> Iterator[NDArray[np.void]]:
        for rows, columns, counts in triples.in_order(self._stripes, len(self)):
            yield np.rec.fromarrays([rows + 1, columns + 1, counts], dtype=stanford.RECORD).view(np.ndarray)

    def _stripes_in(self, keys: list[Hashable], shape: Shape, resources: Resources) -> list[Stripe]:
        """The counts among a model's words."""
        is_alike = len(self._stripes) == shape.n_stripes and shape.n_neighbours in (0, self._n_neighbours)
        return self._stripes if is_alike and keys == self.index_to_key else _renumbered([self], keys, shape, resources)

    def _is_symmetric(self) -> bool:
        known = self.settings.get("symmetric")
        return triples.is_symmetric(self._stripes, len(self)) if known is None else known

    @property
    def _unit(self) -> float:
        """What one meeting of two words adds; for a user's matrix, a typical count stands in."""
        # A factor above 1 stands for more text, as a sum does.
        return min(self._factor, 1.0) if self._is_text else triples.typical_count(self._stripes)

    @property
    def _is_text(self) -> bool:
        return self.settings["source"] in ("text", "stanford")

    def _digest(self, with_neighbours: bool) -> int:
        checksum = zlib.crc32(repr(self.index_to_key).encode())
        for stripe in self._stripes:
            rows = stripe.load()
            for part in [rows, rows.neighbours][: 1 + with_neighbours]:
                for array in operator.attrgetter("starts", "columns", "counts")(part):
                    checksum = zlib.crc32(array, checksum)
        return checksum


def require_pairs(stripes: Sequence[Stripe]) -> None:
    if not any(stripe.n_cells for stripe in stripes):
        raise ValueError(
            "There are no co-occurring pairs: no two words of the vocabulary share a sentence. "
            "Check that each line or item is a whole sentence, or lower min_count."
        )


def _has_own_labels(frame: Any) -> bool:
    return hasattr(frame, "columns") and type(frame.index).__name__ != "RangeIndex"


def _keys_of(matrix: Any, keys: Sequence[Hashable] | None) -> list[Hashable]:
    if len(shape := np.shape(matrix)) != 2:
        raise ValueError(f"The matrix must have rows and columns, not the shape {shape}.")
    keys = getattr(matrix, "columns", range(shape[1])) if keys is None else keys
    return keys.tolist() if hasattr(keys, "tolist") else list(keys)


def _renumbered(
    parts: list[Cooccurrence], keys: list[Hashable], shape: Shape, resources: Resources, factor: float = 1.0
) -> list[Stripe]:
    """The sum of some counts times a factor, among these words."""
    key_to_index = numbered(keys)
    indices = [part._new_indices(key_to_index) for part in parts]

    def summed(n_neighbours: int | None) -> list[Any]:
        chunks = (triples.renumbered(part._stripes, new, n_neighbours) for part, new in zip(parts, indices))
        n_columns = n_neighbours and 2 * n_neighbours
        scaled = ((rows, columns, factor * counts) for rows, columns, counts in chain.from_iterable(chunks))
        return triples.to_stripes(scaled, len(keys), shape.n_stripes, resources, n_columns)

    if not shape.n_neighbours:
        return summed(None)
    return [replace(rows, neighbours=beside) for rows, beside in zip(summed(None), summed(shape.n_neighbours))]


def _summed(chunks: Iterable[triples.Triples], n_words: int, resources: Resources) -> list[Stripe]:
    return triples.to_stripes(chunks, n_words, NEWEST.count_stripes(n_words), resources)
