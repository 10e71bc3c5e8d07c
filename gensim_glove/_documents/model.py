"""The model class: Doc2Vec's surface, and search. `GloVe` trains the words; the documents are pooled from them."""

import logging
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.arrays import Floats
from gensim_glove._base.files import PathLike
from gensim_glove._documents import ranking, sources
from gensim_glove._documents.bags import Bags, bags_of, in_blocks
from gensim_glove._documents.collection import Collection
from gensim_glove._documents.pooling import Pooling
from gensim_glove._model.backends import resources_of
from gensim_glove._model.glove import GloVe
from gensim_glove._model.transaction import Transaction
from gensim_glove._settings import Settings
from gensim_glove._tables.values import Content, content_of
from gensim_glove._text import analysis
from gensim_glove._text.corpus import Corpus, FileCorpus, IterableCorpus, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.reading import Analyzer, learn_phrases_of
from gensim_glove._text.vocabulary import TrimRule
from gensim_glove._vectors.item_vectors import with_exact_keys
from gensim_glove._vectors.keyed import has_key, has_subwords

logger = logging.getLogger(__name__)

_VERSION = 1
_WINDOW, _EPOCHS, _MIN_COUNT = 100, 3, 3
_WORDS_IN_A_SMALL_TEXT = 10_000  # Below this, min_count is 1 unless it is given.
_DERIVED = "dv", "_pooling", "_analyzer"  # Made on first use, so that epochs which nobody looks at cost nothing.


class DocGloVe(Doc2Vec, GloVe):
    """Document vectors and search, with the arguments and methods of gensim's ``Doc2Vec``.

    It trains word vectors as `GloVe` does, and fits a weighted sum of them to the documents. So inference is exact
    and takes no training, and results do not depend on `workers` or `memory`.

    Parameters
    ----------
    documents : iterable, optional
        ``TaggedDocument``s, lists of tokens, strings or `Documents`, whose labels are then the tags. Documents without
        tags are 0, 1, ... A tag that several documents share stands for their mean.
    corpus_file : path, optional
        A document a line, with white space between its words.
    window : int, default=100
        Wider than `GloVe`'s, because what a document is about shows in its wider contexts.
    epochs : int, default=3
    min_count : int, default=3
        Or 1 for a text of under 10,000 words. A rarer word is not in `wv`, but counts in documents and in searches.
    preview_words : int, default=0
        Keep so many first words of each document, for `preview`.
    dm_mean, dm, dbow_words, dm_concat, dm_tag_count, dv, dv_mapfile, shrink_windows
        Accepted, without effect.
    **kwargs
        Any other arguments of `GloVe`, such as `subwords`, `pretrained` or `memory`.

    Attributes
    ----------
    dv : KeyedVectors
        For each tag, the mean of its documents' vectors. Those have length 1, or are zero if they have no known word.
    wv : KeyedVectors
    """

    _collection: Collection

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: CorpusFiles | None = None,
        vector_size: int | None = None,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: PathLike | None = None,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Sequence[CallbackAny2Vec] = (),
        window: int = _WINDOW,
        epochs: int = _EPOCHS,
        shrink_windows: bool = True,
        *,
        preview_words: int = 0,
        **kwargs: Any,
    ) -> None:
        if unusable := kwargs.keys() & {"sentences", "cooccurrence"}:
            raise TypeError(f"DocGloVe takes documents or corpus_file, not {unusable.pop()}.")
        self.preview_words = checks.integer("preview_words", preview_words, low=0)
        kwargs |= {} if vector_size is None else {"vector_size": vector_size}
        GloVe.__init__(self, window=window, epochs=epochs, comment=comment, **kwargs)
        self.sg, self.dbow_words, self.dm_concat, self.dm_tag_count = int(not dm), dbow_words, dm_concat, dm_tag_count
        self._weights.defaults = {"min_count": _MIN_COUNT}
        self._collection = Collection()
        if documents is not None or corpus_file is not None:
            documents = self._source(documents, corpus_file)
            self._start_with(documents)
            prepare = partial(self._prepare_first, self._open(documents, None), trim_rule)
            self._train(prepare, _outdating(callbacks), is_new=True)
            self._pool()

    # ---- Training ----

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: CorpusFiles | None = None,
        update: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """Choose the words, and take in the documents.

        With `update`, new words are appended, and so are the documents that have a new tag or none.
        """
        documents = self._source(corpus_iterable, corpus_file)
        with Transaction(self, self._weights):
            if update and len(self._collection):
                self._extend(self._unknown_in(sources.tagged(documents)))
            else:
                self._start_with(documents)
            GloVe.build_vocab(self, documents, None, update, *args, **kwargs)

    def train(  # type: ignore[override]
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: CorpusFiles | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Sequence[CallbackAny2Vec] = (),
        **kwargs: Any,
    ) -> None:
        """Train the words on these documents, as `GloVe.train` does, and then compute all of `dv` anew.

        A document that has a new tag is added. Here, documents without tags count as 0, 1, ...
        """
        documents, n_epochs = self._source(corpus_iterable, corpus_file), len(self.loss_history)
        before = {name: self.__dict__[name] for name in self.__dict__.keys() & {"_collection", *_DERIVED}}
        totals, rates = (total_examples, total_words, epochs), (start_alpha, end_alpha)
        try:
            if len(self._collection):
                self._extend(self._unknown_in(sources.numbered(documents)))
            else:
                self._start_with(documents)
            GloVe.train(self, documents, None, *totals, *rates, callbacks=_outdating(callbacks), **kwargs)
        except BaseException:
            self._outdate()
            if len(self.loss_history) == n_epochs:  # No epoch was kept.
                self.__dict__.update(before)
            raise
        self._pool()

    def add_documents(self, documents: Iterable[Any]) -> list[Hashable]:
        """Make more documents searchable, without training. The vectors of other tags stay as they are.

        Those without tags go on from the highest number. Under a tag that the model has, a document joins the others.

        Returns
        -------
        list
            The tags of these documents.
        """
        self._require_words()
        with Transaction(self, self._weights):
            earlier, vectors, pooling = self._collection, self.dv, self._pooling
            counts, collection = self._extend(sources.tagged(sources.checked(documents))), self._collection
            keys = list(collection.key_to_index)
            pooled = (pooling.pool(Bags(keys, block), self.wv) for block in in_blocks(counts))
            self._pooling, self.dv = pooling, collection.vectors(pooled, earlier, vectors)
        return [collection.tags[row] for row in collection.rows[len(earlier.rows) :].tolist()]

    # ---- Results ----

    @cached_property
    def dv(self) -> KeyedVectors:
        """The vector of each tag."""
        pooled = self._pooling.pool_fitted(self._collection.counts)
        return self._collection.vectors(pooled, Collection(), KeyedVectors(self.vector_size))

    def infer_vector(
        self, doc_words: Content, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> Floats:
        """The vector of a text or a list of tokens. For a document of the model, it equals its row of `dv`.

        The other arguments are Doc2Vec's, and have no effect.
        """
        return self.infer_vectors([doc_words])[0]

    def infer_vectors(self, documents: Iterable[Any]) -> Floats:
        """The same for many documents, and much faster: an array of shape (n_documents, vector_size)."""
        self._require_words()
        return self._pooling.pool_all(bags_of(sources.contents_in(sources.checked(documents)), self._analyzer), self.wv)

    def search(self, query: Content, topn: int = 10) -> list[tuple[Hashable, float]]:
        """The best tags for a text or a list of tokens, by their vectors and by BM25, with their scores.

        A score is in standard deviations, and compares only with those of the same query. A query has no results if
        it is empty, or if none of its words is known or is close in spelling to one that is.
        """
        self._require_words()
        topn, collection = checks.integer("topn", topn, low=0), self._collection
        bags = next(bags_of([content_of(query, "The query", 1)], self._analyzer))
        if not collection.index.has_any(bags.keys) and not any(key in self.wv.key_to_index for key in bags.keys):
            return []
        matches = collection.best_by_tag(collection.index.bm25(bags.keys))
        rows, scores = ranking.rank(self.dv, self._pooling.pool(bags, self.wv)[0], matches, topn)
        return [(collection.tags[row], score) for row, score in zip(rows.tolist(), scores.tolist())]

    def near_duplicates(self, threshold: float = 0.98) -> Iterator[tuple[Hashable, Hashable, float]]:
        """Yield each pair of tags whose cosine is at least `threshold`, with that cosine.

        All pairs are compared, a block at a time, so time grows with the square of their number, and memory does not.
        """
        pairs = ranking.close_pairs(self.dv, checks.number("threshold", threshold, zero=False, high=1))
        return ((self.dv.index_to_key[first], self.dv.index_to_key[second], cosine) for first, second, cosine in pairs)

    def preview(self, tag: Hashable) -> str:
        """The first words of the first document with this tag, as far as `preview_words` has kept them."""
        if not has_key(self.dv, tag):
            raise KeyError(f"No document has the tag {tag!r}.")
        return self._collection.preview(self.dv.get_index(tag))

    @property
    def term_vectors(self) -> KeyedVectors:
        """A vector for each word of the training documents. Their sum over a document points to that document's vector.

        A word that occurs n times counts 1 + ln n times. Save these as ``.model2vec`` to embed text elsewhere.
        """
        return self._pooling.terms

    def __getitem__(self, key: Any) -> Floats:
        """The vector of a word or else of a tag, or those of a list of them."""
        if not isinstance(key, str | Integral):
            return np.vstack([self[each] for each in key])
        return self.wv[key] if key in self.wv.key_to_index else self.dv[key]

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes that the model takes, by part and in ``total``."""
        arrays = [part for part in self._collection.stored().values() if isinstance(part, np.ndarray)]
        own = {"index": sum(array.nbytes for array in arrays), "term_vectors": self.term_vectors.vectors.nbytes}
        return Doc2Vec.estimate_memory(self, vocab_size, (report or {}) | own)

    # Doc2Vec's versions of these would come first.
    __str__, init_weights, reset_from = GloVe.__str__, GloVe.init_weights, GloVe.reset_from
    scan_vocab, build_vocab_from_freq = GloVe.scan_vocab, GloVe.build_vocab_from_freq

    # ---- Storage ----

    def __getstate__(self) -> dict[str, Any]:
        """Arrays and `KeyedVectors` stand at the top, where `save` looks for large ones."""
        stored = GloVe.__getstate__(self)
        stored = {name: value for name, value in stored.items() if name not in (*_DERIVED, "_collection")}
        stored |= {f"_collection_{name}": part for name, part in self._collection.stored().items()}
        stored |= {f"_pooling_{name}": part for name, part in vars(self._pooling).items()}
        return stored | {"dv": self.dv, "documents_version": _VERSION}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        GloVe.__setstate__(self, stored)
        checks.version("This model's index of documents", self.__dict__.pop("documents_version"), _VERSION)
        if "_weights" in self.__dict__:  # Otherwise arrays are still to be read.
            self._assemble()

    def _load_specials(self, fname: str, mmap: str | None, *args: Any) -> None:
        super()._load_specials(fname, mmap, *args)
        if "_pooling" not in self.__dict__:
            self._assemble()

    def _assemble(self) -> None:
        def parts(prefix: str) -> dict[str, Any]:
            return {
                name[len(prefix) :]: self.__dict__.pop(name) for name in list(self.__dict__) if name.startswith(prefix)
            }

        self._pooling, self._collection = Pooling(**parts("_pooling_")), Collection.restored(**parts("_collection_"))
        ranking.fill_norms(with_exact_keys(self.dv))

    # ---- Steps of the public methods ----

    @cached_property
    def _pooling(self) -> Pooling:
        return Pooling.fit(self._collection.counts, self._collection.key_to_index, self.wv)

    @cached_property
    def _analyzer(self) -> Analyzer:
        """Where the documents came as tokens, raw text is split into the words that they have."""
        return analysis.analyzer_for(self.wv, keys=self._collection.key_to_index)

    def _outdate(self) -> None:
        for name in _DERIVED:
            self.__dict__.pop(name, None)

    def _pool(self) -> None:
        self._outdate()
        logger.info("pooled %i documents under %i tags", len(self._collection), len(self.dv))

    def _start_with(self, documents: Iterable[Any]) -> None:
        learn_phrases_of(IterableCorpus(documents), resources_of(Settings.of(self)))
        sources.refuse_rows_of_text(documents)
        analysis.record(self.wv, sources.analyzer_in(documents))
        self._collection = Collection()
        self._outdate()
        is_small = self._extend(sources.tagged(documents)).data.sum() < _WORDS_IN_A_SMALL_TEXT
        self._weights.defaults = self._weights.defaults | {"min_count": 1 if is_small else _MIN_COUNT}

    def _extend(self, tagged: Iterable[tuple[Content, sources.Tags]]) -> sparse.csc_matrix:
        """Return the counts of the new documents."""
        self._collection, counts = self._collection.with_more(tagged, self._analyzer, self.preview_words)
        self._outdate()
        return counts

    def _unknown_in(self, tagged: Iterable[tuple[Content, sources.Tags]]) -> Iterator[tuple[Content, sources.Tags]]:
        known = set(self._collection.tags_in_order())
        return ((content, tags) for content, tags in tagged if tags is None or not known.issuperset(tags))

    def _require_words(self) -> None:
        if not len(self.wv):
            raise RuntimeError("The model has no vocabulary. Give it documents, or call build_vocab and train.")

    def _source(self, documents: Any, corpus_file: CorpusFiles | None) -> Iterable[Any]:
        if documents is not None and corpus_file is None:
            documents = sources.checked(documents)
        if isinstance(documents, Iterator):
            raise TypeError("Documents are read several times, but an iterator only once. Pass a list, or Documents.")
        corpus = open_corpus(documents, corpus_file, self.encoding, keep_pipes=True)
        return corpus if isinstance(corpus, FileCorpus) else documents

    def _open(self, sentences: Any, corpus_file: CorpusFiles | None, **options: bool) -> Corpus:
        documents = self._source(sentences, corpus_file)
        if isinstance(documents, FileCorpus):
            return documents
        return IterableCorpus(sources.Sentences(documents, self._analyzer))


class _Outdate(CallbackAny2Vec):
    def on_epoch_end(self, model: DocGloVe) -> None:
        model._outdate()


def _outdating(callbacks: Sequence[CallbackAny2Vec]) -> list[CallbackAny2Vec]:
    """So that callbacks see the documents' vectors as of their epoch."""
    return [_Outdate(), *callbacks] if callbacks else []


def words_by_spelling(model: DocGloVe, query: Content) -> list[Hashable]:
    """The words of a query that no document has, but that count by their stem or their subwords."""
    index, words = model._collection.index, model.wv
    keys = dict.fromkeys(model._analyzer(query))
    unseen = [key for key in keys if key not in index.words and key not in words.key_to_index]
    return [key for key in unseen if has_subwords(words) or index.has_stem_of(key)]
