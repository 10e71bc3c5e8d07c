"""The public face of the counts."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.arrays import slices
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, unchanged
from gensim_glove._base.outputs import together
from gensim_glove._base.resources import Resources
from gensim_glove._counts import triples
from gensim_glove._counts.bags import Bag, BagCounter, pairs_within_rows
from gensim_glove._counts.count_file import read_counts, write_counts
from gensim_glove._counts.record import Counts, whole
from gensim_glove._counts.shape import count_stripes
from gensim_glove._counts.stripes import Triples
from gensim_glove._migrations import stored_counts
from gensim_glove._model.counting import count_corpus
from gensim_glove._settings import Settings
from gensim_glove._stanford import count_files as stanford
from gensim_glove._tables import interactions
from gensim_glove._tables.links import as_array
from gensim_glove._text.corpus import Sentences, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.vocabulary import TrimRule, numbered


class Cooccurrence:
    """How often each word occurs near each other word: a sparse matrix X with a key for each row and column.

    Make one with a ``from_*`` method or `load`. It cannot be changed. Methods that take `memory` and `temp_dir`
    keep what does not fit in the first in nameless files in the second, as `GloVe` does. Counts that are
    negative or not finite, and ids out of range, are refused. ``len``, ``in`` and iteration apply to the words.

    Attributes
    ----------
    index_to_key : list
        The words; counted from text, the most frequent come first, in Word2Vec's order.
    key_to_index : dict
    frequencies : ndarray of shape (n_words,)
        How often each word occurs. For `from_scipy`, the sum of its row, rounded up; for `from_interactions`, its
        number of users.
    settings : dict
        The ``source`` of the counts and, for text, the `window`, `distance_weighting`, `symmetric`, `sample` and
        `max_copies`.
    """

    index_to_key: list[Any]
    key_to_index: dict[Hashable, int]
    frequencies: NDArray[np.int64]
    settings: dict[str, Any]
    _counts: Counts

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
        max_copies: int | None = None,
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

        The arguments are `GloVe`'s, but their defaults give the paper's counts. For those of any other model, call
        `GloVe.count`. With a `client`, the counts stay on the cluster until they are saved.
        """
        settings = Settings(
            window=window,
            min_count=min_count,
            distance_weighting=distance_weighting,
            symmetric=symmetric,
            sample=sample,
            max_copies=max_copies,
            max_final_vocab=max_final_vocab,
            workers=workers,
            memory=memory,
            temp_dir=temp_dir,
            client=client,
            progress=progress,
        )
        return wrap(count_corpus(open_corpus(sentences, corpus_file, encoding), settings, {}, trim_rule), cls)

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
        stripes, keys = _summed(counter.triples(corpus), len(ids), resources), [id2word[word_id] for word_id in ids]
        return wrap(counts_of("bow", keys, counter.frequencies, stripes, resources, counter.n_documents), cls)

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
        if keys is None and hasattr(matrix, "set_index") and type(matrix.index).__name__ != "RangeIndex":
            labels = matrix.columns.union(matrix.index, sort=False)
            matrix = matrix.reindex(index=labels, columns=labels, fill_value=0)
        resources, keys = Resources.check(None, memory, temp_dir), _keys_of(matrix, keys)
        if np.shape(matrix) != (len(keys), len(keys)):
            raise ValueError(
                f"The matrix has the shape {np.shape(matrix)}, but must be square with {len(keys)} keys. "
                "For users by items, call from_interactions."
            )
        cells = sparse.coo_matrix(matrix if sparse.issparse(matrix) else as_array(matrix))
        if cells.dtype.kind not in "biuf":
            raise TypeError(f"The counts must be real numbers, not {cells.dtype}.")
        parts = slices(cells.nnz, triples.CHUNK_CELLS)
        chunks = ((cells.row[part], cells.col[part], cells.data[part].astype(np.float64)) for part in parts)
        stripes = _summed(chunks, len(keys), resources)
        return wrap(counts_of("scipy", keys, np.bincount(cells.row, cells.data, len(keys)), stripes, resources), cls)

    @classmethod
    def from_interactions(
        cls,
        matrix: Any,
        keys: Sequence[Hashable] | None = None,
        *,
        user: str | int | None = None,
        item: str | int | None = None,
        value: str | int | None = None,
        normalize: bool = True,
        max_items: int | None = None,
        encoding: str = DEFAULT_ENCODING,
        delimiter: str | None = None,
        header: bool | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Count the pairs of items that share a user. One with the values m and n for two items adds m n to their pair.

        Parameters
        ----------
        matrix : matrix, table or path-like
            A sparse or dense matrix of shape (n_users, n_items). With `user` and `item`, a long table with a row for
            each purchase or rating: a file, a data frame, a dict of columns, or rows. What could be either is refused.
        keys : sequence, optional
            The items of a matrix, with the default of `from_scipy`.
        user, item, value : str or int, optional
            The columns of a long table, by name or by number from 0. The values of a repeated pair are added. Without
            `value`, each pair has 1, however often it comes.
        normalize : bool, default=True
            Divide each user's values by their sum, so that heavy users do not drown out the rest.
        max_items : int, optional
            Of a user with more items, a random sample of so many is paired. By default it is three times the number
            that nine in ten users stay within, but at least 32 and at most 2,000.
        encoding, delimiter, header
            Of a file, as for `Documents`.
        """
        resources = Resources.check(None, memory, temp_dir)
        if user is None and item is None and value is None:
            interactions.refuse_long_table(matrix, keys)
            keys = _keys_of(matrix, keys)
            users = interactions.from_matrix(matrix, len(keys))
        elif keys is None:
            columns: Any = [user, item] if value is None else [user, item, value]
            layout = interactions.RatingLayout(columns, encoding, delimiter, header)
            users, keys = interactions.from_long_table(matrix, layout)
        else:
            raise TypeError("keys names the columns of a matrix, but a long table names its own items. Leave it out.")
        paired = interactions.without_excess(users, max_items)
        pairs = pairs_within_rows(interactions.with_shares(paired) if normalize else paired)
        stripes, frequencies = _summed(pairs, len(keys), resources), np.bincount(users.indices, minlength=len(keys))
        # Shares and plain products are in different units, so they must not be added.
        source = "normalized interactions" if normalize else "interactions"
        return wrap(counts_of(source, keys, frequencies, stripes, resources, users.shape[0]), cls)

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
        with unchanged(vocab_path):
            keys, frequencies = stanford.read_vocab(vocab_path, encoding)
            records = stanford.read_records(counts_path, len(keys))
            stripes = _summed(((part["i"] - 1, part["j"] - 1, part["x"]) for part in records), len(keys), resources)
        return wrap(counts_of("stanford", keys, frequencies, stripes, resources), cls)

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        rare_words: bool = False,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
    ) -> "Cooccurrence":
        """Open what `save` wrote. The counts stay in the file, and are read as they are needed.

        `memory` and `temp_dir` apply when other counts are added to these. A file of format 3 may also hold the
        words below its `min_count`; `rare_words` lists them with the others.
        """
        return wrap(read_counts(path, Resources.check(None, memory, temp_dir), rare_words), cls)

    def save(self, path: PathLike) -> None:
        """Write one uncompressed file, at 12 bytes a pair. Keys may be strings, numbers, bytes or tuples of them."""
        write_counts(path, self._counts)

    def to_scipy(self) -> sparse.csr_matrix:
        """Copy the counts into a float64 matrix of shape (n_words, n_words)."""
        return triples.to_matrix(self._counts.stripes, len(self))

    def to_stanford(self, vocab_path: PathLike, counts_path: PathLike, *, encoding: str = "utf-8") -> None:
        """Write Stanford's vocab.txt and cooccurrence.bin, sorted as its ``cooccur`` leaves it."""
        with together():
            stanford.write_vocab(vocab_path, self.index_to_key, self.frequencies, encoding=encoding)
            stanford.write_records(counts_path, stanford_records(self._counts))

    @property
    def nnz(self) -> int:
        """The number of pairs whose count is not zero."""
        return sum(stripe.n_cells for stripe in self._counts.stripes)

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
        """One count, as in ``counts["ice", "solid"]``. An unknown word raises a KeyError."""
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
        return f"Cooccurrence<words={len(self)}, pairs={self.nnz}{settings}>"

    def __add__(self, other: "Cooccurrence") -> "Cooccurrence":
        """Add, pair by pair, counts that were made with the same settings. The result has the words of both.

        ``sum(parts)`` works too. Each part has lost the words below its `min_count`, and was subsampled alone. So count
        the parts of one text with `GloVe.count` and ``partial=True``; with ``sample=0`` too, their sum is exact.
        """
        if not isinstance(other, Cooccurrence):
            return NotImplemented
        if self.settings != other.settings:
            raise ValueError(
                f"Counts made with different settings cannot be added: {self.settings} and {other.settings}. "
                "Count both in the same way."
            )
        return wrap(self._counts.plus(other._counts), type(self))

    def __radd__(self, other: int) -> "Cooccurrence":
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: float) -> "Cooccurrence":
        """Weight all counts, as in ``0.5 * last_year + this_year``. Frequencies are rounded up."""
        if not isinstance(factor, Real):
            return NotImplemented
        return wrap(self._counts.times(checks.number("The factor", factor, zero=False)), type(self))

    __rmul__ = __mul__
    __array_ufunc__ = None  # Or a NumPy number would multiply the keys, one by one.

    def __getstate__(self) -> dict[str, Any]:
        """Without the name of the private class, which is free to change."""
        return dict(vars(self._counts))

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(vars(wrap(Counts(**stored_counts.upgraded(stored)))))

    def _index(self, word: Hashable) -> int:
        if word not in self.key_to_index:
            raise KeyError(f"{word!r} is not among the {len(self)} words that were counted.")
        return self.key_to_index[word]

    def _cells(self, word: Hashable) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        place, stripe = divmod(self._index(word), len(self._counts.stripes))
        rows = self._counts.stripes[stripe].load(place, place + 1)
        return rows.columns, rows.counts


def wrap(counts: Counts, kind: type[Cooccurrence] = Cooccurrence) -> Cooccurrence:
    face, keys = object.__new__(kind), counts.keys
    face._counts, face.index_to_key, face.key_to_index = counts, keys, numbered(keys)
    if len(face.key_to_index) < len(keys):
        twice = next(key for index, key in enumerate(keys) if face.key_to_index[key] != index)
        raise ValueError(f"The key {twice!r} occurs twice. Every word needs a key of its own.")
    face.frequencies, face.settings = counts.frequencies, counts.settings
    face.frequencies.flags.writeable = False
    return face


def unwrap(cooccurrence: Any) -> Counts:
    if not isinstance(cooccurrence, Cooccurrence):
        kind = type(cooccurrence).__name__
        raise TypeError(f"cooccurrence must be a Cooccurrence, not a {kind}. See its load and from_scipy.")
    return cooccurrence._counts


def stanford_records(counts: Counts) -> Iterator[NDArray[np.void]]:
    for rows, columns, cells in triples.in_order(counts.stripes, len(counts.keys)):
        yield np.rec.fromarrays([rows + 1, columns + 1, cells], dtype=stanford.RECORD).view(np.ndarray)


def _keys_of(matrix: Any, keys: Sequence[Hashable] | None) -> list[Hashable]:
    if len(shape := np.shape(matrix)) != 2:
        raise ValueError(f"The matrix must have rows and columns, not the shape {shape}.")
    keys = getattr(matrix, "columns", range(shape[1])) if keys is None else keys
    return keys.tolist() if hasattr(keys, "tolist") else list(keys)


def _summed(chunks: Iterable[Triples], n_words: int, resources: Resources) -> list[Any]:
    return triples.to_stripes(chunks, n_words, count_stripes(n_words), resources)


def counts_of(
    source: str, keys: list[Any], frequencies: Any, stripes: list[Any], resources: Resources, n_sentences: int = 0
) -> Counts:
    frequencies = whole(frequencies)
    return Counts(keys, frequencies, stripes, resources, {"source": source}, int(frequencies.sum()), n_sentences)
