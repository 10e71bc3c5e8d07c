"""The model class: Word2Vec's surface. It checks, calls and commits; the work is done by the functions it calls."""

import inspect
import logging
import math
import os
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, ParamSpec, TypeVar

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from scipy.special import softmax

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike, check_encoding
from gensim_glove._base.outputs import staging
from gensim_glove._base.pickles import load_saved
from gensim_glove._base.resources import usable_cores
from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model import defaults, growth, spelling, storage, word_lists
from gensim_glove._model.backends import open_counter, open_trainer, resources_of
from gensim_glove._model.cooccurrence import Cooccurrence, require_pairs
from gensim_glove._model.newcomers import start_from_contexts
from gensim_glove._model.preparation import Prepared, prepare
from gensim_glove._model.transaction import Transaction
from gensim_glove._recipes import NEWEST, PAPER, RECIPES, paper_epochs
from gensim_glove._settings import (
    ATTRIBUTES,
    DEFAULT,
    SETTINGS,
    GloVeSettings,
    Group,
    checked,
    names_in,
    parameters_section,
)
from gensim_glove._subwords.conversion import check_fit, estimate_bytes
from gensim_glove._text.corpus import Corpus, Sentences, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.vocabulary import (
    Census,
    TrimRule,
    Vocabulary,
    choose_vocabulary,
    empty_vocabulary_error,
    numbered,
)
from gensim_glove._training.checkpoint import Checkpoint, Origin, Progress, alone_in, prepare_folder, stored_recipe
from gensim_glove._training.diagnosis import warn_if_nothing_was_learnt
from gensim_glove._training.epochs import Epochs, Inputs, Owner
from gensim_glove._training.objective import check_weighting
from gensim_glove._training.slabs import estimate_sizes
from gensim_glove._training.state import CONTEXT, WORD, Floats, State

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Model = TypeVar("Model", bound="GloVe")

_WORD2VEC_ATTRIBUTES = [name for name in inspect.signature(Word2Vec).parameters if name in ATTRIBUTES]
_SET_BY_A_CALL = "alpha", "min_alpha", "min_alpha_yet_reached", "epochs"
_SMALLEST_ALPHA = 1e-9  # Subtracting steps from alpha seldom gives exactly 0.
_VOCABULARY_BYTES_PER_WORD = 500  # gensim's figure


class GloVe(GloVeSettings, Word2Vec):
    """GloVe word vectors, with the arguments and methods of gensim's ``Word2Vec``.

    Given a corpus or counts, it builds the vocabulary and trains. The defaults add to the published model what it
    needs to outdo skip-gram; `GloVe.paper` is the published model. The vectors depend on `seed` and the kind of
    CPU, but not on `workers`, `memory` or `client`. A call that fails leaves the model as it was, except that
    epochs which a callback or a checkpoint has seen are kept, and after Ctrl-C all that had finished.

    Attributes
    ----------
    wv : KeyedVectors
        Word plus context vectors. Changes to them, and `wv.vectors_lockf`, apply to further training. With
        `subwords` it is gensim's ``FastTextKeyedVectors``, fitted anew after each training and for each callback.
    loss_history : list of float
        For each epoch so far, the mean loss of an observed pair, as Stanford's trainer reports it.
    """

    wv: KeyedVectors
    loss_history: list[float]
    running_training_loss: float
    raw_vocab: Mapping[Hashable, int] | None
    effective_min_count: float
    corpus_count: int
    corpus_total_words: int
    train_count: int
    total_train_time: float
    min_alpha_yet_reached: float
    _keys: list[Hashable]  # The words that the state's rows stand for.
    _pretrained: KeyedVectors | None
    _interrupted: dict[str, Any] | None = None  # The start and progress of an unfinished call with a checkpoint.
    _stop_requested = False
    _unit = 1.0  # Of the counts that it was first trained on.
    _plain: Floats | None = None  # Word plus context vectors, while `wv` shows them blended with subwords.
    _marks: Floats  # Those of that blend.

    def __post_init__(self, *inputs: Any) -> None:
        sentences, corpus_file, trim_rule, callbacks, cooccurrence, pretrained = inputs
        if self.checkpoint is not None:
            if self.seed is None:
                raise ValueError("A checkpoint is resumed only with the same seed, which None is not. Give a seed.")
            if self.recipe is DEFAULT:
                self.recipe = stored_recipe(self.checkpoint) or DEFAULT
        self.vector_size = growth.size_with(pretrained, self.vector_size)
        self.workers = usable_cores() if self.workers is None else self.workers
        self.seed = secrets.randbits(32) if self.seed is None else self.seed
        super().__post_init__()
        checks.number("alpha", self.alpha, zero=False)
        self._start_word2vec()
        self._pretrained = None if pretrained is None else growth.own_copy(pretrained)
        self._state = State.empty(self._checked())

        if cooccurrence is not None:
            _check_counts(cooccurrence, sentences, corpus_file)
            self._adopt(cooccurrence, trim_rule)
            self._train(partial(self._prepare, cooccurrence), callbacks, is_new=True)
        elif sentences is not None or corpus_file is not None:
            corpus = open_corpus(sentences, corpus_file, self.encoding, one_pass=False)
            self._train(partial(self._start_from, corpus, trim_rule), callbacks, is_new=True)
        elif trim_rule is not None or callbacks:
            logger.warning("trim_rule and callbacks are not stored: pass them to build_vocab() and train()")

    @classmethod
    def paper(cls: Callable[Arguments, Model], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Model:
        """The model of Pennington, Socher and Manning (2014), with Stanford's update. Any argument overrides.

        It has the arguments of `GloVe`, with other defaults: `epochs` is 50 below 300 dimensions, and 100 from there.
        """
        given = inspect.signature(GloVe).bind_partial(*args).arguments | kwargs
        given = {name: value for name, value in given.items() if value is not DEFAULT}
        size = growth.size_with(given.get("pretrained"), given.get("vector_size", DEFAULT))
        epochs = paper_epochs(NEWEST.defaults.vector_size if size is DEFAULT else checks.integer("vector_size", size))
        kwargs.update({name: value for name, value in (PAPER | {"epochs": epochs}).items() if name not in given})
        return cls(*args, **kwargs)

    # ---- Words ----

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Choose the words and give them their first vectors, in one pass, as ``Word2Vec.build_vocab`` does.

        With `update`, new words are appended, and old ones keep their index, vectors and AdaGrad sums.
        """
        if update:
            self._require_prior_vocabulary()
        with Transaction(self):
            floor = 0 if update or keep_raw_vocab or kwargs else self.min_count
            census = self._take_census(corpus_iterable, corpus_file, trim_rule, floor)
            self.raw_vocab = census.as_dict() if keep_raw_vocab else defaultdict(int)
            self._choose_words(census, update, trim_rule, **kwargs)
            self.prepare_weights(update=update)
            self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from the number of times that each word occurs."""
        with Transaction(self):
            super().build_vocab_from_freq(word_freq, keep_raw_vocab, corpus_count, trim_rule, update)

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`, and return the numbers of words and of sentences."""
        with Transaction(self):
            self.raw_vocab = self._take_census(corpus_iterable, corpus_file, trim_rule, 0).as_dict()
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, and return Word2Vec's report on them."""
        with Transaction(self):
            report = self._choose_words(Census.of(self.raw_vocab or {}), update, trim_rule, min_count, sample, dry_run)
            if not dry_run and not keep_raw_vocab:
                self.raw_vocab = defaultdict(int)
        return report

    def reset_from(self, other_model: Word2Vec) -> None:
        """Copy another model's vocabulary, and start from new parameters."""
        with Transaction(self):
            theirs, self.wv = other_model.wv, KeyedVectors(self.vector_size)
            self.wv.index_to_key, self.wv.key_to_index = list(theirs.index_to_key), numbered(theirs.index_to_key)
            self.wv.expandos, self.wv.vectors_lockf = deepcopy(theirs.expandos), np.ones(1, np.float32)
            self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
            self.init_weights()

    def init_weights(self) -> None:
        """Give every word a new vector, or its pretrained one, and forget all training."""
        with Transaction(self):
            self._forget()
            self._follow_vocabulary()
            if self._pretrained is not None and len(self.wv):
                n_anchored = self._state.anchors.any(axis=1).sum()
                self.add_lifecycle_event("pretrained", msg=f"{n_anchored} of {len(self.wv)} words have a vector")

    def update_weights(self) -> None:
        """Give parameters to the words that were added to `wv`, and follow any change in the order of its words."""
        self._require_prior_vocabulary()
        with Transaction(self):
            self._follow_vocabulary()
            self._show_subwords()

    def make_cum_table(self, domain: int = 0) -> None:
        """Do nothing: only Word2Vec's negative sampling needs this table."""

    def create_binary_tree(self) -> None:
        """Do nothing: only Word2Vec's hierarchical softmax needs this tree."""

    # ---- Training ----

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[CallbackAny2Vec] = (),
        *,
        cooccurrence: Cooccurrence | None = None,
    ) -> tuple[int, int]:
        """Count the corpus given, or take `cooccurrence`, and run `epochs` from the current parameters.

        Earlier corpora are not replayed, and words outside the vocabulary are skipped. As in ``Word2Vec.train``,
        `start_alpha` and `epochs` replace the model's, and a corpus needs `total_examples` or `total_words`. With
        `cooccurrence` nothing else is needed, and a model without a vocabulary takes that of the counts.

        Returns
        -------
        tuple of int
            The corpus's words in the vocabulary, and all its words, each times the epochs that were run.
        """
        if cooccurrence is not None:
            _check_counts(cooccurrence, corpus_iterable, corpus_file)
        if not len(self.wv.vectors) and (cooccurrence is None or len(self.wv)):
            raise RuntimeError(
                "The model has no vocabulary: you must first build vocabulary before training the model."
            )
        if cooccurrence is None and total_examples is None and total_words is None:
            raise ValueError("You must specify either total_examples or total_words, such as model.corpus_count.")
        if cooccurrence is None and epochs is None:
            raise ValueError("You must specify an explicit epochs count. The usual value is epochs=model.epochs.")

        def count_source(counter: Counter) -> Prepared:
            self.epochs = checks.integer("epochs", self.epochs if epochs is None else epochs)
            self.compute_loss = self.compute_loss or compute_loss
            self._set_alpha(start_alpha, end_alpha)
            if cooccurrence is not None and not len(self.wv):
                self._adopt(cooccurrence, None)
            self._make_trainable()
            if cooccurrence is not None:
                return self._prepare(cooccurrence, counter)
            if epochs == 1 and self.train_count == 1:
                logger.info("each train() counts its corpus; to count once, pass cooccurrence=model.count(corpus)")
            corpus = open_corpus(corpus_iterable, corpus_file, self.encoding, one_pass=epochs == 1)
            text = counter.read(corpus).indexed(self.wv.key_to_index)
            if not text.n_tokens:
                raise ValueError("The corpus is empty. If build_vocab has used it up, pass one that is re-iterable.")
            return self._prepare(text, counter)

        return self._train(count_source, callbacks)

    def count(self, sentences: Sentences | None = None, corpus_file: CorpusFiles | None = None) -> Cooccurrence:
        """Count a corpus in one pass as this model would, with its vocabulary if it has one. The model is not changed.

        ``GloVe(cooccurrence=GloVe().count(text))`` has the vectors of ``GloVe(text)``.
        """
        settings, keys = checked(self), self.wv.index_to_key
        if self.max_vocab_size and not keys:
            logger.warning("count() does not prune to max_vocab_size; call build_vocab() first for that")
        return Cooccurrence._from_corpus(open_corpus(sentences, corpus_file, self.encoding), settings, numbered(keys))

    def stop_training(self) -> None:
        """End the current `train` after the epoch under way, and keep its epochs. For callbacks and other threads."""
        self._stop_requested = True

    # ---- Results ----

    @property
    def word_vectors(self) -> Floats:
        """The paper's w, of shape (n_words, vector_size). Read-only: edit `wv`, which holds w + c."""
        return _read_only(self._ordered_state().parameters.vectors[WORD])

    @property
    def context_vectors(self) -> Floats:
        """The context vectors c, of shape (n_words, vector_size). Read-only."""
        return _read_only(self._ordered_state().parameters.vectors[CONTEXT])

    @property
    def word_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(self._ordered_state().parameters.biases[WORD])

    @property
    def context_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(self._ordered_state().parameters.biases[CONTEXT])

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10, *, exclude: Iterable[Hashable] = ()
    ) -> list[tuple[Hashable, float]] | None:
        """The most probable words near those given, with their probabilities; None if none of those is known.

        Words in `exclude`, such as the items that a user has already, are left out, and the rest share the probability.
        """
        is_one_key = isinstance(exclude, tuple) and exclude in self.wv.key_to_index
        if is_one_key or isinstance(exclude, str) or not isinstance(exclude, Iterable):
            raise TypeError(f"exclude must be a list of keys, such as the words given, not {exclude!r}.")
        parameters = self._ordered_state().parameters
        if len(parameters) != len(self.wv) or not len(self.wv):
            raise RuntimeError("The context vectors that a prediction needs are missing. Train the model first.")
        known = [self.wv.key_to_index[word] for word in context_words_list if word in self.wv.key_to_index]
        if not known:
            logger.warning("All the input context words are out-of-vocabulary for the current model.")
            return None
        words, contexts = parameters.vectors
        left_out = [self.wv.key_to_index[word] for word in exclude if word in self.wv.key_to_index]
        if not len(candidates := np.delete(np.arange(len(self.wv)), left_out)):
            return []
        scores = contexts @ words[known].mean(axis=0) + parameters.biases[CONTEXT]
        shared = slice(RECIPES[self.recipe].order_size(self.vector_size), None)
        if np.array_equal(words[known, shared], contexts[known, shared]):  # Each would mostly predict itself.
            np.subtract.at(scores, known, (words[known] * contexts[known]).sum(axis=1) / len(known))
        probabilities = softmax(scores[candidates])
        best = np.argsort(-probabilities, kind="stable")[:topn]
        return [(self.wv.index_to_key[candidates[at]], float(probabilities[at])) for at in best]

    def score(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Raise a RuntimeError: GloVe gives no sentence likelihood."""
        raise RuntimeError("GloVe gives no sentence likelihood: it models counts of pairs. Use Word2Vec to score text.")

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes that the model takes in training, by part and in ``total``. The counts come on top: see `memory`."""
        n_words, report = vocab_size or len(self.wv), report or {}
        report["vocab"] = n_words * _VOCABULARY_BYTES_PER_WORD
        report |= estimate_sizes(n_words, checked(self), self._pretrained is not None or self._state.anchors.size > 0)
        if self._pretrained is not None:
            report["pretrained"] = self._pretrained.vectors.nbytes
        if self.subwords:
            report["subwords"] = estimate_bytes(n_words, self.vector_size, spelling.hashing_for(self, n_words))
        report["total"] = sum(size for part, size in report.items() if part != "total")
        return report

    # ---- Storage ----

    def save(self, fname_or_handle: Any, *args: Any, **kwargs: Any) -> None:
        """Save as ``Word2Vec.save`` does, also to a ``Path``. The files appear only when they are complete."""
        self._show_subwords()  # gensim writes the parts of a blend, which know nothing of edits to it.
        # gensim takes the large arrays out of the model while it writes.
        with Transaction(self), storage.with_checksums(self):
            if isinstance(fname_or_handle, str | os.PathLike) and "://" not in str(fname_or_handle):
                with staging(fname_or_handle) as staged:
                    super().save(str(staged), *args, **kwargs)
            else:
                super().save(fname_or_handle, *args, **kwargs)

    @classmethod
    def load(cls: type[Model], fname: PathLike, mmap: str | None = None, *, rethrow: bool = True) -> Model:
        """Load what `save` wrote; ``mmap="r"`` maps the large arrays. It is a pickle, so load only what you trust."""
        model = load_saved(fname, mmap)
        if not isinstance(model, cls):
            raise AttributeError(
                f"{fname} holds a {type(model).__name__}, not a {cls.__name__}. Load it with its own class; "
                "to go on from its vectors, pass them as pretrained=."
            )
        return model

    def _load_specials(self, *args: Any) -> None:
        super()._load_specials(*args)
        storage.verify(self)

    def __getstate__(self) -> dict[str, Any]:
        return storage.to_stored(self.__dict__)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__.update(storage.from_stored(stored))

    def __deepcopy__(self, memo: dict[int, Any]) -> "GloVe":
        copy = memo[id(self)] = object.__new__(type(self))
        copy.__dict__.update(deepcopy({**self.__dict__, "client": None, "checkpoint": None}, memo), client=self.client)
        return copy

    # ---- The state ----

    @property
    def _state(self) -> State:
        state = storage.state_in(self.__dict__)
        if self._plain is None:
            return state
        return replace(state, visible=spelling.plain_vectors(self.wv, self._plain, self._marks, self._keys)[0])

    @_state.setter
    def _state(self, state: State) -> None:
        self.__dict__.update(storage.attributes_for(state), _keys=self.wv.index_to_key)
        if self._plain is not None:
            del self._plain, self._marks
        if self.subwords:
            self.wv = spelling.as_fasttext(self.wv, self)
        spelling.show_plain(self.wv, state.visible)

    def _check_subwords(self) -> None:
        if self.subwords:
            check_fit(self.wv, spelling.hashing_for(self, len(self.wv)))

    def _show_subwords(self) -> None:
        """Fit n-grams to the trained vectors, unless `wv` shows such a fit already."""
        if not self.subwords:
            return
        if not self._state.n_epochs:
            spelling.show_plain(self.wv, self.wv.vectors)
            return
        edited = set()
        if self._plain is not None:
            is_edited = spelling.plain_vectors(self.wv, self._plain, self._marks, self._keys)[1]
            if not is_edited.any() and not growth.is_reordered(self._state, self._keys, self.wv):
                return
            edited = {self.wv.index_to_key[row] for row in np.flatnonzero(is_edited)}
        with Transaction(self):
            self._follow_vocabulary()
            state, is_edited = self._state, np.array([key in edited for key in self.wv.index_to_key])
            spelling.show_blend(self.wv, state, is_edited, checked(self))
            self._plain, self._marks = state.visible, spelling.marks_of(self.wv.vectors)

    def _ordered_state(self) -> State:
        """For its parameters."""
        state = storage.state_in(self.__dict__)
        return self._followed() if growth.is_reordered(state, self._keys, self.wv) else state

    def _followed(self) -> State:
        return growth.follow(self._state, self._keys, self.wv, checked(self), self._pretrained)

    def _follow_vocabulary(self) -> None:
        self._check_subwords()
        if self._plain is not None:
            spelling.show_plain(self.wv, self._state.visible)
            del self._plain, self._marks
        self._state = self._followed()
        (wv := self.wv).allocate_vecattrs()
        if 1 < len(locks := getattr(wv, "vectors_lockf", ())) < len(wv):
            wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)

    def _make_trainable(self) -> None:
        settings = self._checked()
        self._require_clear_locks()
        self._follow_vocabulary()
        self._state = self._state.writable()
        if self._state.parameters.vector_sums.shape[2] != State.empty(settings).parameters.vector_sums.shape[2]:
            raise ValueError("adagrad cannot be changed once the model has parameters. Call init_weights() first.")
        word_lists.locks_of(self.wv)

    def _require_clear_locks(self) -> None:
        if growth.is_reordered(self._state, self._keys, self.wv) and np.ptp(getattr(self.wv, "vectors_lockf", 1)):
            raise RuntimeError(
                "The words of model.wv were reordered, so it is unclear which of them wv.vectors_lockf means. "
                "Call model.update_weights(), and then set it again."
            )

    def _forget(self) -> None:
        if self._pretrained is None and self._state.anchors.size:
            logger.warning("the pretrained vectors were not stored with this model; to use them, make a new one")
        self._state, self._interrupted = State.empty(checked(self)), None

    # ---- Steps of the public methods ----

    def _start_word2vec(self) -> None:
        settings, defaulted = checked(self), self._defaulted
        self.__dict__.update({name: getattr(settings, name) for name in ("vector_size", "seed", "epochs", "recipe")})
        if unusual := [name for name in names_in(Group.IGNORED) if getattr(self, name) != SETTINGS[name].default]:
            given = ", ".join(f"{name}={getattr(self, name)!r}" for name in unusual)
            logger.warning("GloVe ignores %s: only Word2Vec's training has a use for it", given)
        # Without a corpus, or Word2Vec would train at once.
        Word2Vec.__init__(self, **{name: getattr(self, name) for name in _WORD2VEC_ATTRIBUTES})
        self._defaulted = defaulted

    def _checked(self) -> GloVeSettings:
        """The settings, with all checks that a training run needs."""
        settings = checked(self)
        resources_of(settings)
        check_encoding(settings.encoding)
        check_weighting(settings.weighting)
        if settings.checkpoint is not None:
            prepare_folder(settings.checkpoint)
        return settings

    def _require_prior_vocabulary(self) -> None:
        if not len(self.wv.vectors):
            raise RuntimeError("The model has no vocabulary to update. Call build_vocab without update=True first.")

    def _take_census(
        self, sentences: Sentences | None, corpus_file: CorpusFiles | None, trim_rule: TrimRule | None, floor: float
    ) -> Census:
        corpus, settings = open_corpus(sentences, corpus_file, self.encoding, allow_strings=True), checked(self)
        with open_counter(settings) as counter:
            census, self.corpus_count, *_ = word_lists.scan(counter, corpus, settings, trim_rule, floor, False)
        self.corpus_total_words = census.n_tokens
        return census

    def _choose_words(
        self,
        census: Census,
        update: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: float | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        settings = checked(self)
        chosen = choose_vocabulary(census, min_count or self.min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        if update and not dry_run:
            self._require_clear_locks()
            word_lists.add_words(self.wv, chosen, census, CountSettings.of(settings))
        elif not dry_run:
            self.sample = sample or self.sample
            if min_count:
                self.min_count = min_count
            self._set_words(chosen.by_frequency() if self.sorted_vocab else chosen, census)
        settings.sample = sample or self.sample
        report = word_lists.report_on(chosen, census, CountSettings.of(settings))
        self.add_lifecycle_event("prepare_vocab", effective_min_count=chosen.min_count, **report)
        if not chosen.keys and not update:
            logger.warning("%s", empty_vocabulary_error(census, chosen.min_count))
        return report

    def _set_words(self, chosen: Vocabulary, census: Census) -> None:
        also = self._pretrained.index_to_key if self._pretrained is not None and self.keep_pretrained else []
        word_lists.set_words(self.wv, chosen, census, also, CountSettings.of(checked(self)))
        self._forget()

    def _require_words(self, census: Census) -> None:
        if not len(self.wv):
            raise empty_vocabulary_error(census, self.effective_min_count)
        self._check_subwords()
        growth.require_room(0, len(self.wv), checked(self), self._pretrained is not None)

    def _finish_vocabulary(self, trim_rule: TrimRule | None) -> None:
        self.raw_vocab = defaultdict(int)
        self.init_weights()
        self.add_lifecycle_event("build_vocab", update=False, trim_rule=str(trim_rule))

    def _start_from(self, corpus: Corpus, trim_rule: TrimRule | None, counter: Counter) -> Prepared:
        text = self._read(corpus, trim_rule, counter)
        if self.checkpoint is not None or self._pretrained is not None:  # Either may be refused, which should be early.
            self._finish_vocabulary(trim_rule)
            return self._prepare(text, counter)
        prepared = self._prepare(text, counter)
        self._finish_vocabulary(trim_rule)  # Last, so that the parameters take the memory that counting has freed.
        return prepared

    def _read(self, corpus: Corpus, trim_rule: TrimRule | None, counter: Counter) -> IndexedText:
        """Choose the words and index the corpus, from one reading of it."""
        census, self.corpus_count, text, floor = word_lists.scan(
            counter, corpus, checked(self), trim_rule, self.min_count, keep_ids=True
        )
        text, self.corpus_total_words = text or counter.read(corpus), census.n_tokens
        corpus.check_restart()
        self._choose_words(census, trim_rule=trim_rule)
        self._require_words(census)
        return text.indexed(self.wv.key_to_index, floor)

    def _adopt(self, counts: Cooccurrence, trim_rule: TrimRule | None) -> None:
        """Take the vocabulary of counts, and the settings that they were made with."""
        self.__dict__.update(
            {name: counts.settings[name] for name in names_in(Group.COUNTING) if name in counts.settings}
        )
        census = Census.of(dict(zip(counts.index_to_key, counts.frequencies.tolist())))
        min_count = 0 if "min_count" in self._defaulted else self.min_count
        chosen = choose_vocabulary(census, min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        self.corpus_count, self.corpus_total_words = counts._n_sentences, math.ceil(counts._n_tokens)
        self._set_words(chosen, census)
        self._require_words(census)
        self._finish_vocabulary(trim_rule)

    def _set_alpha(self, start_alpha: float | None, end_alpha: float | None) -> None:
        self.alpha = start_alpha or self.alpha
        if end_alpha and end_alpha not in (self.min_alpha, self.alpha):
            logger.warning("GloVe ignores end_alpha=%r: AdaGrad lowers the rate by itself", end_alpha)
        self.min_alpha = end_alpha or self.min_alpha
        if self.train_count and self.alpha < _SMALLEST_ALPHA:
            logger.warning(
                "alpha has reached zero (%g), so nothing more is learnt. Do not lower it between calls: AdaGrad does.",
                self.alpha,
            )
            self.alpha = 0.0
        elif self.train_count and self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        self.min_alpha_yet_reached = min(self.min_alpha_yet_reached, self.alpha)

    def _prepare(self, source: IndexedText | Cooccurrence, counter: Counter) -> Prepared:
        unit = defaults.unit_of(self, source)
        if self._state.n_epochs:
            defaults.warn_of_another_unit(self._unit, unit)
        else:  # Unlike assignment, this leaves them defaults.
            self.__dict__.update(defaults.suited_to(self, source, unit), _unit=unit or 1.0)
        origin = Origin(self.train_count, self._state, self._interrupted)
        return prepare(source, self.wv, checked(self), counter, origin)

    def _train(
        self, count_source: Callable[[Counter], Prepared], callbacks: Iterable[CallbackAny2Vec], is_new: bool = False
    ) -> tuple[int, int]:
        callbacks, transaction = list(callbacks), Transaction(self, provisional=_SET_BY_A_CALL)
        try:
            n_words, has_trained = self._run(count_source, callbacks, is_new, transaction)
        except BaseException:
            if transaction.is_committed and not is_new:
                self._show_subwords()
            raise
        self._show_subwords()  # By now the counts are freed.
        self._notify(callbacks if has_trained else [], "on_train_end")
        return n_words

    def _run(
        self,
        count_source: Callable[[Counter], Prepared],
        callbacks: list[CallbackAny2Vec],
        is_new: bool,
        transaction: Transaction,
    ) -> tuple[tuple[int, int], bool]:
        started, self._stop_requested = time.perf_counter(), False
        with alone_in(self.checkpoint), transaction:
            with open_counter(self) as counter:
                prepared = count_source(counter)
            self.running_training_loss = 0.0
            if self._state.n_epochs and not prepared.grid.n_cells:
                # A stream of new documents must survive one batch of unknown words, as it does with Word2Vec.
                logger.warning("nothing was learnt: no two words of the vocabulary share a sentence of this corpus")
                return (self.epochs * prepared.n_words, self.epochs * prepared.n_raw_words), False
            require_pairs(prepared.grid.stripes)
            self._state = start_from_contexts(self._state, prepared.grid, self.recipe, word_lists.locks_of(self.wv))
            counted = time.perf_counter()
            owner = self._as_owner(transaction, prepared.checkpoint, callbacks, is_new)
            with open_trainer(self) as trainer:
                epochs = Epochs(owner, trainer, prepared.grid, prepared.checkpoint)
                n_epochs, seconds = len(epochs.run().losses), time.perf_counter() - started
            totals = {"train_count": self.train_count + 1, "total_train_time": self.total_train_time + seconds}
            transaction.commit(lambda: self.__dict__.update(totals, _interrupted=None))
        self.add_lifecycle_event(
            "train",
            msg=f"{n_epochs} epochs on {prepared.n_raw_words} raw words took {seconds:.1f}s",
            n_cells=prepared.grid.n_cells,
            n_stripes=prepared.grid.shape.n_stripes,
            kernel=trainer.variant,
            counting_seconds=round(counted - started, 4),
            epoch_seconds=[round(seconds, 4) for seconds in epochs.seconds],
        )
        if epochs.seconds and not self._stop_requested:
            warn_if_nothing_was_learnt(self._state, prepared.grid, checked(self))
        return (n_epochs * prepared.n_words, n_epochs * prepared.n_raw_words), True

    def _notify(self, callbacks: list[CallbackAny2Vec], hook: str) -> None:
        for callback in callbacks:
            if getattr(getattr(callback, hook), "__func__", None) is not getattr(CallbackAny2Vec, hook):
                self._show_subwords()
            getattr(callback, hook)(self)

    def _as_owner(
        self, transaction: Transaction, checkpoint: Checkpoint | None, callbacks: list[CallbackAny2Vec], is_new: bool
    ) -> Owner:
        def commit(write: Callable[[], None], state: State, progress: Progress) -> None:
            def apply() -> None:
                write()
                self._state, self.running_training_loss, self.alpha = state, progress.total_loss, progress.alpha
                self._interrupted = None if checkpoint is None else checkpoint.bookmark(progress)

            transaction.commit(apply)

        keys = self.wv.index_to_key

        def inputs() -> Inputs:
            if growth.is_reordered(self._state, keys, self.wv):
                raise RuntimeError("A callback has reordered the words of model.wv. Do that before or after training.")
            return Inputs(self._state, checked(self), word_lists.locks_of(self.wv))

        notify = partial(self._notify, callbacks)
        # Nobody can be left holding a model whose constructor was interrupted.
        return Owner(inputs, commit, notify, lambda: self._stop_requested, bool(callbacks), not is_new)


def _check_counts(counts: Any, sentences: Any, corpus_file: Any) -> None:
    if not isinstance(counts, Cooccurrence):
        raise TypeError(
            f"cooccurrence must be a Cooccurrence, not a {type(counts).__name__}. See its load and from_scipy."
        )
    if sentences is not None or corpus_file is not None:
        raise TypeError("Give either a corpus or cooccurrence, not both.")


def _read_only(view: Floats) -> Floats:
    view.flags.writeable = False
    return view


def _complete_help() -> None:
    """Show in `help` what follows from the settings' declarations."""
    GloVe.__doc__ = inspect.cleandoc(GloVe.__doc__ or "").replace("Attributes", f"{parameters_section()}\n\nAttributes")
    signature, paper = inspect.signature(GloVe.__init__), PAPER | {"epochs": DEFAULT}
    parameters = [each.replace(default=paper.get(name, each.default)) for name, each in signature.parameters.items()]
    vars(GloVe)["paper"].__func__.__signature__ = signature.replace(parameters=parameters, return_annotation=GloVe)


_complete_help()
