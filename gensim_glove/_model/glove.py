"""The model class: Word2Vec's surface. It checks, calls and commits; the work is done by the functions it calls."""

import inspect
import logging
import secrets
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from threading import RLock
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._base import checks
from gensim_glove._base.advice import advise
from gensim_glove._base.arrays import Floats
from gensim_glove._base.files import PathLike, check_encoding
from gensim_glove._base.pickles import load_saved
from gensim_glove._base.resources import usable_cores
from gensim_glove._counts.counter import Counter
from gensim_glove._counts.record import Counts
from gensim_glove._model import defaults, growth, model_file, spelling, storage
from gensim_glove._model.backends import resources_of
from gensim_glove._model.cooccurrence import Cooccurrence, unwrap, wrap
from gensim_glove._model.counting import count_corpus
from gensim_glove._model.defaults import Default
from gensim_glove._model.prediction import predict
from gensim_glove._model.preparation import CountsEvidence, Prepared, TextEvidence, prepare
from gensim_glove._model.run import Run
from gensim_glove._model.weights import Weights, uses_of
from gensim_glove._model.words import ModelWithWords
from gensim_glove._settings import INPUTS, PAPER, SETTINGS, Group, Settings, names_in, parameters_section
from gensim_glove._subwords.conversion import estimate_bytes
from gensim_glove._text import analysis
from gensim_glove._text.corpus import Corpus, Sentences
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.reading import analyzer_of
from gensim_glove._text.vocabulary import TrimRule, numbered
from gensim_glove._training.checkpoint import Origin, prepare_folder
from gensim_glove._training.objective import check_weighting
from gensim_glove._training.plan import may_tie
from gensim_glove._training.slabs import estimate_sizes
from gensim_glove._training.state import CONTEXT, WORD, Parameters, State

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Model = TypeVar("Model", bound="GloVe")

_SIGNATURE = inspect.signature(Settings)
_OF_WORD2VEC = [name for name in inspect.signature(Word2Vec).parameters if name not in INPUTS]
_SMALLEST_ALPHA = 1e-9  # Subtracting steps from alpha seldom gives exactly 0.
_VOCABULARY_BYTES_PER_WORD = 500  # gensim's figure
_NOT_COPIED = "client", "checkpoint", "_run", "_change_lock", "_lock"


def _with_arguments_of(
    declared: Callable[Arguments, Any], **other_defaults: Any
) -> Callable[[Callable[..., Any]], Callable[Concatenate[Any, Arguments], Any]]:
    """Show them to `help`, editors and type checkers in place of a method's ``*args, **kwargs``."""

    def show(method: Any) -> Any:
        own, theirs = inspect.signature(method), inspect.signature(declared).parameters.values()
        shown = [each.replace(default=other_defaults.get(each.name, each.default)) for each in theirs]
        method.__signature__ = own.replace(parameters=[next(iter(own.parameters.values())), *shown])
        return method

    return show


class GloVe(ModelWithWords):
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

    loss_history: list[float]
    running_training_loss: float
    train_count: int
    total_train_time: float
    min_alpha_yet_reached: float
    alpha: float
    min_alpha: float
    epochs: int
    compute_loss: bool
    window, distance_weighting, symmetric = Default(), Default(), Default()  # as counts were made
    sample, max_copies = Default(), Default()  # likewise
    x_max, zero_weight, zero_count, weight_decay = Default(), Default(), Default(), Default()  # by the size of a text
    min_count, zero_pairs, workers = Default(), Default(), Default(usable_cores)
    _run: Run | None  # The call to `train` that is under way.

    @_with_arguments_of(Settings)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        given = _completed(_SIGNATURE.bind(*args, **kwargs).arguments)
        settings = Settings(**given)
        _check_for_training(settings)
        self._change_lock, self._lock = RLock(), RLock()
        self._weights = Weights(State.empty(settings), [], growth.own_copy(settings.pretrained))
        # Without a corpus, or Word2Vec would train at once.
        super().__init__(**{name: getattr(settings, name) for name in _OF_WORD2VEC if name != "workers"})
        for name in [name for name in SETTINGS if name not in INPUTS]:
            self.__dict__.pop(name, None)
            if name in given or not isinstance(vars(GloVe).get(name), Default):
                checked = getattr(settings, name)
                setattr(self, name, checked if type(checked) is int else given.get(name, checked))
        self.loss_history, self._run = [], None
        self.wv = self._weights.follow(self.wv, settings)

        if settings.cooccurrence is not None:
            counts = _only_source(settings.cooccurrence, settings.sentences, settings.corpus_file)
            self._train(partial(self._prepare_counts, counts, settings.trim_rule), settings.callbacks, is_new=True)
        elif settings.sentences is not None or settings.corpus_file is not None:
            corpus = self._open(settings.sentences, settings.corpus_file, one_pass=False)
            self._train(partial(self._prepare_first, corpus, settings.trim_rule), settings.callbacks, is_new=True)
        elif settings.trim_rule is not None or settings.callbacks:
            logger.warning("trim_rule and callbacks are not stored: pass them to build_vocab() and train()")

    @classmethod
    @_with_arguments_of(Settings, **PAPER, epochs=50)
    def paper(cls: type[Model], *args: Any, **kwargs: Any) -> Model:
        """The model of Pennington, Socher and Manning (2014), with Stanford's update. Any argument overrides.

        It has the arguments of `GloVe`, with other defaults: `epochs` is 50 below 300 dimensions, and 100 from there.
        """
        given = _SIGNATURE.bind(*args).arguments | kwargs
        size = checks.integer("vector_size", growth.size_in(given))
        published: dict[str, Any] = PAPER | {"epochs": 50 if size < 300 else 100}
        # Unlike a user's choice, these give way to the settings that counts were made with.
        yielding = {name: published[name] for name in names_in(Group.COUNTING) if name in published.keys() - given}
        if (counts := given.get("cooccurrence")) is not None:
            published |= {name: unwrap(counts).settings.get(name, value) for name, value in yielding.items()}
        make: Callable[..., Model] = cls
        model = make(*args, **kwargs | {name: value for name, value in published.items() if name not in given})
        model._weights.defaults = model._weights.defaults | {name: model.__dict__.pop(name) for name in yielding}
        return model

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
        counts = None if cooccurrence is None else _only_source(cooccurrence, corpus_iterable, corpus_file)
        if not len(self.wv.vectors) and (cooccurrence is None or len(self.wv)):
            raise RuntimeError(
                "The model has no vocabulary: you must first build vocabulary before training the model."
            )
        if cooccurrence is None and total_examples is None and total_words is None:
            raise ValueError("You must specify either total_examples or total_words, such as model.corpus_count.")
        if cooccurrence is None and epochs is None:
            raise ValueError("You must specify an explicit epochs count. The usual value is epochs=model.epochs.")

        self._require_known("x_max", *["window"] * (counts is None))

        def prepare_source(counter: Counter) -> Prepared:
            self.epochs = checks.integer("epochs", self.epochs if epochs is None else epochs)
            self.compute_loss = self.compute_loss or compute_loss
            self._set_alpha(start_alpha, end_alpha)
            _check_for_training(Settings.of(self))
            self.wv = self._weights.make_trainable(self.wv, Settings.of(self))
            if counts is not None:
                return self._prepare_counts(counts, None, counter)
            if epochs == 1 and self.train_count == 1:
                logger.info("each train() counts its corpus; to count once, pass cooccurrence=model.count(corpus)")
            corpus = self._open(corpus_iterable, corpus_file, one_pass=epochs == 1)
            return self._prepare_more(corpus, counter)

        return self._train(prepare_source, callbacks)

    def count(
        self, sentences: Sentences | None = None, corpus_file: CorpusFiles | None = None, *, partial: bool = False
    ) -> Cooccurrence:
        """Count a corpus in one pass as this model would, with its vocabulary if it has one. The model is not changed.

        ``GloVe(cooccurrence=GloVe().count(text))`` has the vectors of ``GloVe(text)``.

        With `partial`, the corpus is one part of a larger text, and its counts are to be added to those of the other
        parts. They then keep every word, however rare, and `min_count` applies when a model is trained on the sum.
        """
        self._require_known("window")
        corpus = self._open(sentences, corpus_file, one_pass=partial or bool(len(self.wv)) or not self.max_vocab_size)
        if partial:
            return wrap(count_corpus(corpus, Settings.of(self), {}, is_part=True))
        all_uses = uses_of(self.wv) if self._weights.state.n_epochs else None
        return wrap(count_corpus(corpus, Settings.of(self), numbered(self.wv.index_to_key), all_uses=all_uses))

    def stop_training(self) -> None:
        """End the current `train` after the epoch under way, and keep its epochs. For callbacks and other threads."""
        if (run := self._run) is not None:
            run.stop()

    # ---- Results ----

    @property
    def word_vectors(self) -> Floats:
        """The paper's w, of shape (n_words, vector_size). Read-only: edit `wv`.

        That holds w + c, brought to the length of any `pretrained` vectors.
        """
        return _read_only(parameters_of(self).vectors[WORD])

    @property
    def context_vectors(self) -> Floats:
        """The context vectors c, of shape (n_words, vector_size). Read-only.

        By default a word has one vector, from which both w and c are derived.
        """
        return _read_only(parameters_of(self).vectors[CONTEXT])

    @property
    def word_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(parameters_of(self).biases[WORD])

    @property
    def context_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(parameters_of(self).biases[CONTEXT])

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10, *, exclude: Iterable[Hashable] = ()
    ) -> list[tuple[Hashable, float]] | None:
        """The most probable words near those given, with their probabilities; None if none of those is known.

        Words in `exclude`, such as the items that a user has already, are left out, and the rest share the probability.
        """
        return predict(self.wv, parameters_of(self), context_words_list, topn, exclude)

    def score(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Raise a RuntimeError: GloVe gives no sentence likelihood."""
        raise RuntimeError("GloVe gives no sentence likelihood: it models counts of pairs. Use Word2Vec to score text.")

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes that the model takes in training, by part and in ``total``. The counts come on top: see `memory`."""
        n_words, report = vocab_size or len(self.wv), report or {}
        report["vocab"] = n_words * _VOCABULARY_BYTES_PER_WORD
        settings, state, pretrained = Settings.of(self), self._weights.state, self._weights.pretrained
        report |= estimate_sizes(n_words, settings, may_tie(settings, state), pretrained is not None)
        if pretrained is not None:
            report["pretrained"] = pretrained.vectors.nbytes
        if self.subwords:
            report["subwords"] = estimate_bytes(n_words, self.vector_size, spelling.hashing_for(settings, n_words))
        report["total"] = sum(size for part, size in report.items() if part != "total")
        return report

    # ---- Storage ----

    def save(
        self,
        fname_or_handle: Any,
        separately: Sequence[str] | None = None,
        sep_limit: int = model_file.LARGE,
        ignore: Iterable[str] = frozenset(),
        pickle_protocol: int = 4,
    ) -> None:
        """Write one file. Whenever the process is stopped, the path holds the old model or the new one.

        The arguments are those of ``Word2Vec.save``: `separately` or `sep_limit` also copies arrays to ``.npy`` files.
        """
        with self._lock:
            self.add_lifecycle_event("saving", fname_or_handle=str(getattr(fname_or_handle, "name", fname_or_handle)))
            model_file.write(self, fname_or_handle, separately, sep_limit, set(ignore), pickle_protocol)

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

    def _load_specials(self, fname: str, mmap: str | None, *args: Any) -> None:
        super()._load_specials(fname, mmap, *args)
        model_file.read_arrays(self.__dict__, fname, mmap)
        storage.complete(self.__dict__)
        if getattr(self.wv, "buckets_word", ()) is None:  # As gensim does on loading, since files leave this table out.
            self.wv.recalc_char_ngram_buckets()

    def __getstate__(self) -> dict[str, Any]:
        return storage.to_stored(self.__dict__)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        storage.restore(self.__dict__, stored)

    def __reduce__(self) -> Any:
        with self._lock:  # A copy, since another thread may train while pickle is still writing.
            return model_file.reduced(type(self), deepcopy(self.__getstate__(), {id(self): self}))

    def __copy__(self) -> "GloVe":
        return deepcopy(self)  # Training one of two models that shared arrays would spoil the other.

    def __deepcopy__(self, memo: dict[int, Any]) -> "GloVe":
        copy = memo[id(self)] = object.__new__(type(self))
        with self._lock:
            own = deepcopy(self.__dict__ | dict.fromkeys(_NOT_COPIED), memo)
        copy.__dict__.update(own, client=self.client, _change_lock=RLock(), _lock=RLock())
        return copy

    # ---- Steps of the public methods ----

    def _require_known(self, *names: str) -> None:
        if unknown := " and ".join(name for name in names if getattr(self, name) is None):
            raise TypeError(f"The model has None for {unknown}, which Stanford's files do not record. Set it first.")

    def _set_alpha(self, start_alpha: float | None, end_alpha: float | None) -> None:
        self.alpha = start_alpha or self.alpha
        if end_alpha and end_alpha not in (self.min_alpha, self.alpha):
            logger.warning("GloVe ignores end_alpha=%r: AdaGrad lowers the rate by itself", end_alpha)
        self.min_alpha = end_alpha or self.min_alpha
        if self.train_count and self.alpha < _SMALLEST_ALPHA:
            advise(f"alpha has reached zero ({self.alpha:g}), so nothing more is learnt. Leave lowering it to AdaGrad.")
            self.alpha = 0.0
        elif self.train_count and self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        self.min_alpha_yet_reached = min(self.min_alpha_yet_reached, self.alpha)

    def _prepare_first(self, corpus: Corpus, trim_rule: TrimRule | None, counter: Counter) -> Prepared:
        text = self._read_for_words(corpus, trim_rule, counter)
        # Either may be refused, which should be early. Otherwise the parameters take the memory that counting frees.
        if is_early := self.checkpoint is not None or self._weights.pretrained is not None:
            self._give_parameters(trim_rule)
        prepared = self._prepare(TextEvidence(text, self.wv, Settings.of(self), counter), counter)
        if not is_early:
            self._give_parameters(trim_rule)
        return prepared

    def _prepare_more(self, corpus: Corpus, counter: Counter) -> Prepared:
        if not (text := counter.read(corpus).indexed(self.wv.key_to_index)).n_tokens:
            raise ValueError("The corpus is empty. If build_vocab has used it up, pass one that is re-iterable.")
        analysis.record(self.wv, analyzer_of(corpus), is_update=True)
        return self._prepare(TextEvidence(text, self.wv, Settings.of(self), counter), counter)

    def _prepare_counts(self, counts: Counts, trim_rule: TrimRule | None, counter: Counter) -> Prepared:
        theirs = defaults.of_counts(counts, vars(self))
        if not self._weights.state.n_epochs:
            self._weights.defaults = self._weights.defaults | theirs
        if not len(self.wv):
            self._take_words_of(counts, trim_rule)
        return self._prepare(CountsEvidence(counts, self.wv, counter), counter)

    def _prepare(self, evidence: TextEvidence | CountsEvidence, counter: Counter) -> Prepared:
        """The first training settles the defaults that follow the size. Every call brings them to its own unit."""
        weights, left_alone = self._weights, defaults.left_alone(self)
        if not weights.state.n_epochs:
            weights.defaults, weights.unit = weights.defaults | defaults.for_size(evidence.size), 1.0
        if left_alone & defaults.IN_COUNTS and (unit := evidence.find_unit()) != weights.unit:
            factor, weights.unit = unit / weights.unit, unit
            # Scaling these saves dividing the counts, and a copy of them.
            scaled = {name: value * factor for name, value in weights.defaults.items() if name in defaults.IN_COUNTS}
            weights.defaults = weights.defaults | scaled
            if weights.state.n_epochs:
                weights.state = weights.state.with_predictions_times(factor)
        origin = Origin(self.train_count, weights.state, weights.bookmark, weights.is_unfinished, left_alone)
        return prepare(evidence, self.wv, Settings.of(self), origin, counter)

    def _train(
        self, prepare_source: Callable[[Counter], Prepared], callbacks: Iterable[CallbackAny2Vec], is_new: bool = False
    ) -> tuple[int, int]:
        with self._change_lock, ExitStack() as held:
            held.enter_context(self._lock)
            try:
                self._run = run = Run(self, self._weights, callbacks, is_new)
                return run.train(prepare_source, held)
            finally:
                self._run = None


def parameters_of(model: GloVe) -> Parameters:
    return model._weights.parameters_for(model.wv, Settings.of(model))


def _completed(given: dict[str, Any]) -> dict[str, Any]:
    """The constructor's arguments, with those that follow from others."""
    checks.number("alpha", given.get("alpha", Settings.alpha), zero=False)
    if given.get("workers", 0) is None:
        del given["workers"]
    if given.get("seed", 0) is None:
        if given.get("checkpoint") is not None:
            raise ValueError("A checkpoint is resumed only with the same seed, which None is not. Give a seed.")
        given["seed"] = secrets.randbits(32)
    implying = [name for name in ("min_n", "max_n", "bucket") if given.get(name) is not None]
    if given.get("subwords") is None:
        given["subwords"] = bool(implying)
    elif implying and not given["subwords"]:
        raise ValueError(f"{implying[0]} has no effect with subwords=False. Leave one of them out.")
    if unusual := [name for name in names_in(Group.IGNORED) if name in given and given[name] != SETTINGS[name].default]:
        ignored = ", ".join(f"{name}={given[name]!r}" for name in unusual)
        logger.warning("GloVe ignores %s: only Word2Vec's training has a use for it", ignored)
    return given | {"vector_size": growth.size_in(given)}


def _check_for_training(settings: Settings) -> None:
    resources_of(settings)
    check_encoding(settings.encoding)
    check_weighting(settings.weighting)
    if settings.checkpoint is not None:
        prepare_folder(settings.checkpoint)


def _only_source(cooccurrence: Any, sentences: Any, corpus_file: Any) -> Counts:
    if sentences is not None or corpus_file is not None:
        raise TypeError("Give either a corpus or cooccurrence, not both.")
    return unwrap(cooccurrence)


def _read_only(view: Floats) -> Floats:
    view.flags.writeable = False
    return view


GloVe.__doc__ = inspect.cleandoc(GloVe.__doc__ or "").replace("Attributes", f"{parameters_section()}\n\nAttributes")
