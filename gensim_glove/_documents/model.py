"""The model class: Doc2Vec's surface, and search. `GloVe` trains the words; the documents are pooled from them."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import Stemmer
from gensim.models import Doc2Vec, KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import RULE_DISCARD

from gensim_glove._base import checks
from gensim_glove._base.arrays import Floats
from gensim_glove._base.files import PathLike
from gensim_glove._counts.counter import Counter
from gensim_glove._documents import sources, vectors
from gensim_glove._documents.bags import bags_of
from gensim_glove._documents.collection import Collection
from gensim_glove._documents.duplicates import duplicates_in
from gensim_glove._documents.index import Index
from gensim_glove._documents.pooling import Pooling
from gensim_glove._migrations.documents import documents_attributes
from gensim_glove._model.backends import resources_of
from gensim_glove._model.glove import GloVe
from gensim_glove._model.preparation import Prepared
from gensim_glove._settings import Settings
from gensim_glove._tables.values import Content, content_of, refuse_texts_as_tokens
from gensim_glove._text import analysis
from gensim_glove._text.corpus import Corpus, FileCorpus, IterableCorpus, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.phrases import pruned
from gensim_glove._text.reading import Analyzer, learn_phrases_of
from gensim_glove._text.vocabulary import TrimRule
from gensim_glove._text.words import tokenize
from gensim_glove._training.checkpoint import tokenize_as_in_checkpoint

_VERSION = 2
_WINDOW, _EPOCHS, _MIN_COUNT = 100, 3, 3
_WORDS_IN_A_SMALL_TEXT = 10_000  # Below this, min_count is 1 unless it is given.


class DocGloVe(Doc2Vec, GloVe):
    """Document vectors and search, with the arguments and methods of gensim's ``Doc2Vec``.

    It trains word vectors as `GloVe` does, and fits a weighted sum of them to the documents. So inference is exact
    and takes no training, and results do not depend on `workers` or `memory`.

    Parameters
    ----------
    documents : iterable, optional
        ``TaggedDocument`` objects, lists of tokens, strings or `Documents`, whose labels are then the tags. Documents
        without tags are 0, 1, ... A tag that several documents share stands for their mean.
    corpus_file : path, optional
        A document a line, with white space between its words.
    window : int, default=100
        Wider than `GloVe`'s, because what a document is about shows in its wider contexts.
    epochs : int, default=3
    min_count : int, default=3
        Or 1 for a text of under 10,000 words. A rarer word is not in `wv`, but counts in documents and in searches.
    preview_words : int, default=0
        Keep so many first words of each document, for `preview`.
    language : str or None, default="english"
        Of the Snowball stemmer by which `search` finds other inflections of a word. None is for no stems.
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
    _pooled: Index | None = None  # Made on first use, so that epochs which nobody looks at cost nothing.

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
        language: str | None = "english",
        **kwargs: Any,
    ) -> None:
        if unusable := kwargs.keys() & {"sentences", "cooccurrence"}:
            raise TypeError(f"DocGloVe takes documents or corpus_file, not {unusable.pop()}.")
        self.preview_words = checks.integer("preview_words", preview_words, low=0)
        self.language = None if language is None else checks.choice("language", language, Stemmer.algorithms())
        kwargs |= {} if vector_size is None else {"vector_size": vector_size}
        GloVe.__init__(self, window=window, epochs=epochs, comment=comment, **kwargs)
        self.sg, self.dbow_words, self.dm_concat, self.dm_tag_count = int(not dm), dbow_words, dm_concat, dm_tag_count
        self._weights.defaults = {"min_count": _MIN_COUNT}
        self._collection = Collection()
        if documents is not None or corpus_file is not None:
            documents = self._source(documents, corpus_file)
            self._start_with(documents, trim_rule)
            if self._collection.counts.sum(axis=1).A1.max(initial=0) == 1:  # Names alone have no pairs to train on.
                GloVe.build_vocab(self, documents, trim_rule=trim_rule)
            else:
                self._train(partial(self._prepare_first, self._open(documents), trim_rule), callbacks, is_new=True)

    # ---- Training ----

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: CorpusFiles | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Choose the words, and take in the documents.

        With `update`, new words are appended, and so are the documents that have a new tag or none.
        """
        documents = self._source(corpus_iterable, corpus_file)
        with self._changing():
            if update and len(self._collection):
                self._extend(documents, lambda tags: tags is None or self._has_new(tags), trim_rule)
            else:
                self._start_with(documents, trim_rule)
            GloVe.build_vocab(self, documents, None, update, progress_per, keep_raw_vocab, trim_rule, **kwargs)

    def train(self, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """With the arguments of ``Doc2Vec.train``, train the words as `GloVe.train` does, and compute all of `dv` anew.

        A document that has a new tag is added. Documents without tags only train the words.
        """
        names = list(inspect.signature(Doc2Vec.train).parameters)[1:]  # Word2Vec has them in another order.
        GloVe.train(self, **dict(zip(names, args)), **kwargs)

    train.__signature__ = inspect.signature(Doc2Vec.train)  # type: ignore[attr-defined]

    # ---- Changes without training ----

    def add_documents(self, documents: Iterable[Any]) -> list[Hashable]:
        """Make more documents searchable, without training. Earlier tags keep their rows and their vectors.

        Those without tags go on from the highest number. A tag that the model has is a ValueError.

        Returns
        -------
        list
            The tags of these documents.
        """
        return self._put(documents, may_replace=False)

    def update_documents(self, documents: Iterable[Any]) -> list[Hashable]:
        """As `add_documents`, but a tag that the model has keeps its row, and stands for its new documents alone."""
        return self._put(documents, may_replace=True)

    def remove_documents(self, tags: Iterable[Hashable]) -> None:
        """Forget these tags, the documents that have no other, and the untrained words that only those had.

        A tag that is a row's number leaves a zero row. An unknown tag is a KeyError, and then nothing is removed.
        """
        with self._changing():
            self._swap(self._index.changed(self._collection, self._collection.rows_of(sources.listed(tags))))

    # ---- Results ----

    @property
    def dv(self) -> KeyedVectors:
        """The vector of each tag. `search` ignores any that you add."""
        return self._index.dv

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
        index, contents = self._index, sources.contents_in(sources.checked(documents))
        return index.pooling.pool_all(bags_of(contents, index.analyzer), index.words)

    def search(
        self, query: Content, topn: int = 10, *, among: Iterable[Hashable] | None = None
    ) -> list[tuple[Hashable, float]]:
        """The best tags for a text or a list of tokens, by their vectors and by BM25, with their scores.

        In a query of up to 100 words, a word that only one document has brings that document into the results, and
        words that two or three have do so for up to three places. The first place always goes to the best score.

        A score is in standard deviations, and compares only with those of the same query. A query has no results if
        it is empty, or if none of its words is known or is close in spelling to one that is.

        With `among`, only those tags are results. Any that the model does not have are passed over.
        """
        self._require_words()
        index, tags = self._index, None if among is None else sources.listed(among)
        return index.search(content_of(query, "The query", 1), self.language, checks.integer("topn", topn, low=0), tags)

    def near_duplicates(self, threshold: float = 0.95) -> Iterator[tuple[Hashable, Hashable, float]]:
        """Yield each pair of tags whose words have a similarity of at least `threshold`, with that similarity.

        It is the weight of the words that both have, over that of the words that either has, and rare words weigh the
        most. It is 0.9 at most if each has a word that the other lacks, such as another name or number, or if they have
        the same words in another order. Copies are always found. A pair just at the threshold is missed once in
        10,000 times.
        """
        return ((tag, *other) for tag, others in duplicates_in(self._collection, threshold, False) for other in others)

    def duplicate_groups(self, threshold: float = 1.0) -> list[list[Hashable]]:
        """Lists of tags, each of which is a near-duplicate of its list's first, the earliest. No tag comes twice.

        By default they have the same tokens in the same order. For raw text, case, punctuation and symbols may differ.
        """
        return [[first, *dict(others)] for first, others in duplicates_in(self._collection, threshold, True)]

    def preview(self, tag: Hashable) -> str:
        """The first words of the first document with this tag, as far as `preview_words` has kept them."""
        collection = self._collection
        return collection.preview(collection.rows_of(sources.listed([tag]))[0])

    @property
    def term_vectors(self) -> KeyedVectors:
        """A copy of the vectors that documents are summed from, in which a word used n times counts 1 + ln n times.

        Save them as ``.model2vec`` to embed text elsewhere. Words below `min_count` are left out, since their vectors
        would show the few documents that have them.
        """
        least = self.effective_min_count if self.keep_pretrained else 0  # `wv` then has rarer words too.
        counts = self.wv.expandos["count"].tolist()
        return self._index.pooling.terms_of({word for word, n in zip(self.wv.index_to_key, counts) if n >= least})

    def __getitem__(self, key: Any) -> Floats:
        """The vector of a word or else of a tag, or those of a list of them."""
        if not isinstance(key, str | Integral):
            return np.vstack([self[each] for each in key])
        return self.wv[key] if key in self.wv.key_to_index else self.dv[key]

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes that the model takes, by part and in ``total``."""
        arrays = [part for part in self._collection.stored().values() if isinstance(part, np.ndarray)]
        own = {"index": sum(array.nbytes for array in arrays), "term_vectors": self._index.pooling.terms.vectors.nbytes}
        return Doc2Vec.estimate_memory(self, vocab_size, (report or {}) | own)

    # Doc2Vec's versions of these would come first.
    __str__, init_weights, reset_from = GloVe.__str__, GloVe.init_weights, GloVe.reset_from
    scan_vocab, build_vocab_from_freq = GloVe.scan_vocab, GloVe.build_vocab_from_freq

    # ---- Storage ----

    def __getstate__(self) -> dict[str, Any]:
        """Arrays and `KeyedVectors` stand at the top, where `save` looks for large ones."""
        index, stored = self._index, GloVe.__getstate__(self)
        stored = {name: value for name, value in stored.items() if name not in ("_pooled", "_collection")}
        stored |= {f"_collection_{name}": part for name, part in index.collection.stored().items()}
        stored |= {f"_pooling_{name}": part for name, part in vars(index.pooling).items()}
        return stored | {"dv": index.dv, "documents_version": _VERSION}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        GloVe.__setstate__(self, stored)
        checks.version("This model's index of documents", self.__dict__["documents_version"], _VERSION)
        if "_weights" in self.__dict__:  # Otherwise arrays are still to be read.
            self._assemble()

    def _load_specials(self, fname: str, mmap: str | None, *args: Any) -> None:
        super()._load_specials(fname, mmap, *args)
        if self._pooled is None:
            self._assemble()

    def _assemble(self) -> None:
        stored = self.__dict__

        def parts(prefix: str) -> dict[str, Any]:
            return {name[len(prefix) :]: stored.pop(name) for name in list(stored) if name.startswith(prefix)}

        stored |= documents_attributes(stored, stored.pop("documents_version"))
        collection, dv = Collection.restored(**parts("_collection_")), stored.pop("dv")
        pooling = Pooling(**parts("_pooling_"))
        if dv is not None:  # Unless it was saved with ignore=["dv"].
            dv.__class__ = vectors.class_for(collection)
        self._swap(Index.fit(collection, self.wv) if dv is None else Index(collection, self.wv, pooling, dv))

    # ---- Steps of the public methods ----

    @property
    def _index(self) -> Index:
        """Read it once in a call, since another thread may swap it."""
        if (index := self._pooled) is None:
            with self._lock:
                index = self._pooled or self._swap(Index.fit(self._collection, self.wv))
        return index

    def _swap(self, index: Index) -> Index:
        # This leaves `wv` only the phrases that are its words. The collection has the rest, and can forget them.
        analysis.record(self.wv, Analyzer(phrases=index.collection.phrases), is_update=True)
        self.__dict__.update(_collection=index.collection, _pooled=index)
        return index

    def _put(self, documents: Iterable[Any], may_replace: bool) -> list[Hashable]:
        self._require_words()
        documents = sources.checked(documents)
        with self._changing():
            index, old = self._index, self._collection
            longer = old.with_more(documents, lambda tags: True, index.analyzer, self.preview_words)
            spaced = [key for key in list(longer.key_to_index)[len(old.key_to_index) :] if " " in str(key)]
            if spaced and not any(" " in str(key) for key in old.key_to_index):  # Such as rows of an id and a text.
                refuse_texts_as_tokens([spaced], may_be_names=False)
            tags = [longer.tags[row] for row in longer.rows[len(old.rows) :].tolist()]
            if not may_replace and (known := [tag for tag in tags if tag in old]):
                cure = "To replace its text, use update_documents, or in the shell --replace."
                raise ValueError(f"The model has the tag {known[0]!r} already. {cure}")
            self._swap(index.changed(longer, longer.rows[len(old.rows) :]))
        return tags

    def _train(self, prepare_source: Any, callbacks: Iterable[CallbackAny2Vec], is_new: bool = False) -> Any:
        with self._change_lock:
            GloVe._train(self, prepare_source, [_Outdate(), *callbacks] if callbacks else [], is_new)
            with self._lock:
                self._swap(Index.fit(self._collection, self.wv))

    def _prepare_more(self, corpus: Any, counter: Counter) -> Prepared:
        """`train` calls this within its transaction, so the documents are kept just if an epoch is."""
        documents = corpus if isinstance(corpus, FileCorpus) else corpus.sentences.documents
        if len(self._collection):
            self._extend(documents, lambda tags: self._has_new(tags or []))
        else:
            self._start_with(documents)
        return GloVe._prepare_more(self, self._open(documents), counter)

    def _start_with(self, documents: Iterable[Any], trim_rule: TrimRule | None = None) -> None:
        learn_phrases_of(IterableCorpus(documents), resources_of(Settings.of(self)))
        sources.refuse_rows_of_text(documents)
        if (analyzer := sources.analyzer_in(documents)).tokenizer is tokenize:
            analyzer = replace(analyzer, tokenizer=tokenize_as_in_checkpoint(self.checkpoint))
        analysis.record(self.wv, analyzer)
        self._collection = Collection(phrases=pruned(analyzer.phrases, None))
        self._extend(documents, lambda tags: True, trim_rule)
        counts = self._collection.counts
        has_pairs = (counts @ (counts.sum(axis=0).A1 >= _MIN_COUNT) > 1).any()
        is_large = has_pairs and counts.data.sum() >= _WORDS_IN_A_SMALL_TEXT
        self._weights.defaults = self._weights.defaults | {"min_count": _MIN_COUNT if is_large else 1}

    def _extend(self, documents: Any, is_wanted: Callable[[Any], bool], trim_rule: TrimRule | None = None) -> None:
        """With the documents whose tags are wanted, and without the words that the rule discards."""
        analyzer = self._collection.analyzer_for(self.wv)
        collection = self._collection.with_more(documents, is_wanted, analyzer, self.preview_words)
        if trim_rule is not None:
            totals = zip(collection.key_to_index, collection.counts.sum(axis=0, dtype=np.int64).A1.tolist())
            is_kept = [trim_rule(word, total, self.min_count) != RULE_DISCARD for word, total in totals]
            collection = collection.with_words(np.array(is_kept, bool))
        self._collection, self._pooled = collection, None

    def _has_new(self, tags: list[Hashable]) -> bool:
        return any(tag not in self._collection for tag in tags)

    def _require_words(self) -> None:
        if not len(self.wv):
            raise RuntimeError("The model has no vocabulary. Give it documents, or call build_vocab and train.")

    def _source(self, documents: Any, corpus_file: CorpusFiles | None) -> Any:
        if documents is not None and corpus_file is None and not isinstance(documents, FileCorpus):
            return sources.rereadable(documents)
        return open_corpus(documents, corpus_file, self.encoding, keep_pipes=True)

    def _open(self, sentences: Any, corpus_file: CorpusFiles | None = None, **options: bool) -> Corpus:
        if isinstance(documents := self._source(sentences, corpus_file), FileCorpus):
            return documents
        return IterableCorpus(sources.Sentences(documents, self._collection.analyzer_for(self.wv)))


class _Outdate(CallbackAny2Vec):
    """So that the user's callbacks see the documents' vectors as of their epoch."""

    def on_epoch_end(self, model: DocGloVe) -> None:
        model._pooled = None

    on_train_end = on_epoch_end  # Whitening comes after the last epoch.
