"""The model class: Word2Vec's surface over GloVe's engine."""

import inspect
import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from scipy.special import softmax

from gensim_glove._base import checks
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, check_encoding
from gensim_glove._base.resources import usable_cores
from gensim_glove._model import arguments
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.runners import open_runner
from gensim_glove._model.storage import StorageMethods
from gensim_glove._model.training import Training
from gensim_glove._model.vocabulary import VocabularyMethods
from gensim_glove._text.corpus import Corpus, Sentences, open_corpus
from gensim_glove._text.files import CorpusFiles
from gensim_glove._text.vocabulary import (
    Census,
    TrimRule,
    choose_vocabulary,
    empty_vocabulary_error,
    frequent_words,
    numbered,
)
from gensim_glove._training.checkpoint import prepare_folder
from gensim_glove._training.recipe import Recipe, Weighting

logger = logging.getLogger(__name__)

_WORD2VEC_ARGUMENTS = set(inspect.signature(Word2Vec).parameters) - {
    "sentences",
    "corpus_file",
    "trim_rule",
    "callbacks",
}
_OWN_ATTRIBUTES = (
    "x_max exponent weighting distance_weighting symmetric adagrad grad_clip zero_pairs zero_weight zero_count "
    "weight_decay anchor tol encoding memory temp_dir checkpoint client progress"
).split()


class GloVe(VocabularyMethods, StorageMethods):
    """GloVe word vectors, with the arguments and methods of gensim's ``Word2Vec``.

    Given a corpus or counts, it builds the vocabulary and trains. The defaults add to the published model what it
    needs to outdo skip-gram; `GloVe.paper` is the published model. The vectors depend on `seed` and the kind of
    CPU, but not on `workers`, `memory` or `client`.

    Parameters
    ----------
    sentences : iterable of lists of hashable, optional
        Must be re-iterable. A gensim corpus with ``get_texts()``, or a Dask bag, will do.
    corpus_file : path or list of paths, optional
        Files or folders of text, perhaps compressed: a sentence a line, words between white space.
    vector_size : int, default=100
        Dimensions; that of `pretrained` if there is one.
    alpha : float, default=0.025
        Sets AdaGrad's first rate. It is not the paper's alpha, which is `exponent`.
    window : int, default=5
        Largest distance between a word and its context.
    min_count, max_vocab_size, max_final_vocab, trim_rule, sorted_vocab
        Choose the same words as in ``Word2Vec``.
    sample : float, default=1e-4
        Thins out words more frequent than this share of the corpus, once, before counting. 0 turns it off.
    seed : int, default=1
    workers : int, optional
        Threads; by default, one for each usable core.
    epochs : int, default=5
        Passes over the counts.
    compute_loss, callbacks, comment
        As in ``Word2Vec``, but the loss is always computed.
    min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, null_word, batch_words, shrink_windows
        Accepted and stored, without effect.
    cooccurrence : Cooccurrence, optional
        Counts to train on in place of a corpus. All their words are kept, unless `min_count`, `max_final_vocab` or
        `trim_rule` is given. `window`, `sample`, `distance_weighting` and `symmetric` do not apply to them.
    x_max, exponent : float, default=10 and 0.75
        A pair with the count x has the weight ``min(1, x / x_max) ** exponent`` in the loss.
    weighting : callable, optional
        Replaces that function: takes an array of counts, returns their weights. Threads call it, block by block.
    distance_weighting : {"linear", "harmonic", "uniform"}, default="linear"
        Two words d apart count ``(window - d + 1) / window``, ``1 / d`` or 1.
    symmetric : bool, default=True
        If false, only X[earlier word, later word] is counted.
    adagrad : {"row", "coordinate"}, default="row"
        One accumulator for each vector, or Stanford's update with one for each coordinate.
    grad_clip : float, default=100
        Stanford's bound on each coordinate of a gradient, under ``adagrad="coordinate"``.
    zero_pairs : float, default=1.5
        Pairs that never occur together to draw for each pair that does, anew in each epoch. 0 turns it off.
    zero_weight, zero_count : float
        The weight and the count with which those pairs are trained.
    weight_decay : float
        Pull of the vectors towards zero. 0 turns it off.
    pretrained : KeyedVectors, optional
        Vectors to start from, for the words that have one. They are copied when the vocabulary is first built.
    anchor : float, default=0.1
        Pull of those words towards their pretrained vectors. 0 turns it off.
    keep_pretrained : bool, default=False
        Add to the vocabulary the pretrained words that the corpus lacks; their vectors stay as they are.
    tol : float, optional
        Stop when an epoch changes the loss by less than this share of it.
    encoding : str, default="utf-8-sig"
        Of `corpus_file`.
    memory : int or str, optional
        Such as "2GB": the bound on token ids and counts in memory. By default, half of what is available.
    temp_dir : path, optional
        Where the rest goes; by default, the system's temporary folder.
    checkpoint : path, optional
        A folder in which to store the counts and each epoch. After a crash, the same call carries on from it.
    client : distributed.Client, optional
        Count and train on this Dask cluster.
    progress : bool, default=False
        Show progress bars.

    Attributes
    ----------
    wv : KeyedVectors
        Word plus context vectors. Changes to them, and `wv.vectors_lockf`, apply to further training.
    loss_history : list of float
        For each epoch so far, the mean loss of an observed pair, as Stanford's trainer reports it.
    """

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        vector_size: int = arguments.VECTOR_SIZE,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = arguments.MIN_COUNT,
        max_vocab_size: int | None = None,
        sample: float | None = 1e-4,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Sequence[CallbackAny2Vec] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        cooccurrence: Cooccurrence | None = None,
        x_max: float = 10.0,
        exponent: float = 0.75,
        weighting: Weighting | None = None,
        distance_weighting: str = "linear",
        symmetric: bool = True,
        adagrad: str = "row",
        grad_clip: float = 100.0,
        zero_pairs: float = 1.5,
        zero_weight: float = 0.1,
        zero_count: float = 0.05,
        weight_decay: float = 0.015,
        pretrained: KeyedVectors | None = None,
        anchor: float = 0.1,
        keep_pretrained: bool = False,
        tol: float | None = None,
        encoding: str = DEFAULT_ENCODING,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        checkpoint: PathLike | None = None,
        client: Any = None,
        progress: bool = False,
    ) -> None:
        given = dict(locals())
        if seed is None and checkpoint is not None:
            raise ValueError("A checkpoint is resumed only with the same seed, which seed=None is not. Give a seed.")
        given["vector_size"] = checks.integer("vector_size", arguments.resolve_vector_size(vector_size, pretrained))
        given["workers"] = usable_cores() if workers is None else checks.integer("workers", workers)
        given["seed"] = secrets.randbits(32) if seed is None else checks.integer("seed", seed, 0, 2**32 - 1)
        given["window"], given["epochs"] = checks.integer("window", window), checks.integer("epochs", epochs)
        given["alpha"] = checks.number("alpha", alpha, zero=False)
        given["min_count"] = int(min_count) if min_count is arguments.MIN_COUNT else min_count
        # Without a corpus, or Word2Vec would train at once.
        super().__init__(**{name: given[name] for name in _WORD2VEC_ARGUMENTS})
        self.__dict__.update({name: given[name] for name in _OWN_ATTRIBUTES})
        self._pretrained, self._keep_pretrained, self._stop_requested = pretrained, bool(keep_pretrained), False
        self._min_count_given = min_count is not arguments.MIN_COUNT
        self._check_settings()
        self.init_weights()
        arguments.warn_if_without_effect(given)

        if cooccurrence is not None:
            _check_counts(cooccurrence, sentences, corpus_file)
            self._adopt_words(cooccurrence, trim_rule)
            self.train(cooccurrence=cooccurrence, epochs=self.epochs, callbacks=callbacks)
        elif sentences is not None or corpus_file is not None:
            self._fit(open_corpus(sentences, corpus_file, encoding, one_pass=False), trim_rule, callbacks)
        elif trim_rule is not None or callbacks:
            logger.warning("trim_rule and callbacks are not stored: pass them to build_vocab() and train()")

    @classmethod
    def paper(cls, *args: Any, **kwargs: Any) -> "GloVe":
        """The model of Pennington, Socher and Manning (2014), with Stanford's update. Any argument overrides.

        The defaults are ``window=10, distance_weighting="harmonic", sample=0, x_max=100, adagrad="coordinate",
        alpha=0.05, zero_pairs=0, weight_decay=0``, and 50 epochs below 300 dimensions or 100 from there.
        """
        given = inspect.signature(GloVe).bind_partial(*args).arguments
        chosen = given | kwargs
        size = arguments.resolve_vector_size(chosen.get("vector_size", arguments.VECTOR_SIZE), chosen.get("pretrained"))
        defaults = {**arguments.PAPER, "epochs": arguments.paper_epochs(checks.integer("vector_size", size))}
        kwargs |= {name: value for name, value in defaults.items() if name not in chosen}
        return cls(*args, **kwargs)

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
        """Count the corpus given, or take `cooccurrence`, and run `epochs` from the current weights.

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
            if not len(self.wv):
                self._adopt_words(cooccurrence, None)
            epochs = self.epochs if epochs is None else epochs
        if not len(self.wv) or not len(self.wv.vectors):
            raise RuntimeError(
                "The model has no vocabulary: you must first build vocabulary before training the model."
            )
        if cooccurrence is None and total_examples is None and total_words is None:
            raise ValueError("You must specify either total_examples or total_words, such as model.corpus_count.")
        if epochs is None:
            raise ValueError("You must specify an explicit epochs count. The usual value is epochs=model.epochs.")
        self.epochs, self.compute_loss = checks.integer("epochs", epochs), self.compute_loss or compute_loss
        self._set_alpha(start_alpha, end_alpha)
        self._check_settings()
        with open_runner(self._resources(), self.client) as runner:
            if cooccurrence is not None:
                return Training(self, runner, callbacks).run(cooccurrence)
            if epochs == 1 and self.train_count == 1:
                logger.info("each train() counts its corpus; to count once, pass cooccurrence=model.count(corpus)")
            text = runner.read(open_corpus(corpus_iterable, corpus_file, self.encoding, one_pass=epochs == 1))
            if not text.n_tokens:
                raise ValueError("The corpus is empty. If build_vocab has used it up, pass one that is re-iterable.")
            return Training(self, runner, callbacks).run(text)

    def count(self, sentences: Sentences | None = None, corpus_file: CorpusFiles | None = None) -> Cooccurrence:
        """Count a corpus in one pass as this model would, with its vocabulary if it has one. The model is not changed.

        ``GloVe(cooccurrence=GloVe().count(text))`` has the vectors of ``GloVe(text)``.
        """
        corpus, settings = open_corpus(sentences, corpus_file, self.encoding), self._count_settings()
        with open_runner(self._resources(), self.client) as runner:
            text = runner.read(corpus)
            keys = self.wv.index_to_key
            if not keys:
                if self.max_vocab_size:
                    logger.warning("count() does not prune to max_vocab_size; call build_vocab() first for that")
                census = text.census(self.min_count)
                keys = frequent_words(census, self.min_count, self.max_final_vocab, sort=bool(self.sorted_vocab))
            return Cooccurrence._from_text(text, numbered(keys), settings, runner.resources)

    def stop_training(self) -> None:
        """End the current `train` after the epoch under way, or at once between epochs. Meant for callbacks."""
        self._stop_requested = True

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10
    ) -> list[tuple[Hashable, float]] | None:
        """The most probable words near those given, with their probabilities; None if none of those is known."""
        if len(self._weights) != len(self.wv) or not len(self.wv):
            raise RuntimeError("The context vectors that a prediction needs are missing. Train the model first.")
        known = [self.wv.get_index(word) for word in context_words_list if word in self.wv]
        if not known:
            logger.warning("All the input context words are out-of-vocabulary for the current model.")
            return None
        probabilities = softmax(self.context_vectors @ self.word_vectors[known].mean(axis=0) + self.context_biases)
        best = np.argsort(-probabilities, kind="stable")[:topn]
        return [(self.wv.index_to_key[index], float(probabilities[index])) for index in best]

    def score(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Raise a RuntimeError: GloVe gives no sentence likelihood."""
        raise RuntimeError("GloVe gives no sentence likelihood: it models counts of pairs. Use Word2Vec to score text.")

    def _fit(self, corpus: Corpus, trim_rule: TrimRule | None, callbacks: Sequence[CallbackAny2Vec]) -> None:
        """`build_vocab` and `train`, from one reading of the corpus."""
        with open_runner(self._resources(), self.client) as runner:
            census, text = self._scan(runner, corpus, trim_rule, self.min_count)
            assert text is not None
            corpus.check_restart()
            self._prepare(census, trim_rule=trim_rule)
            self._finish_vocabulary(census, trim_rule)
            del census
            Training(self, runner, callbacks).run(text)

    def _adopt_words(self, counts: Cooccurrence, trim_rule: TrimRule | None) -> None:
        census = Census.of(dict(zip(counts.index_to_key, counts.frequencies.tolist())))
        min_count = self.min_count if self._min_count_given else 0
        chosen = choose_vocabulary(census, min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        self.corpus_count, self.corpus_total_words = counts._n_sentences, counts._n_tokens
        self._set_words(chosen, census)
        self._finish_vocabulary(census, trim_rule)

    def _finish_vocabulary(self, census: Census, trim_rule: TrimRule | None) -> None:
        if not len(self.wv):
            raise empty_vocabulary_error(census, self.effective_min_count)
        self.raw_vocab = defaultdict(int)
        self.init_weights()
        self.add_lifecycle_event("build_vocab", update=False, trim_rule=str(trim_rule))

    def _set_alpha(self, start_alpha: float | None, end_alpha: float | None) -> None:
        self.alpha: float = start_alpha or self.alpha
        if end_alpha and end_alpha not in (self.min_alpha, self.alpha):
            logger.warning("GloVe ignores end_alpha=%r: AdaGrad lowers the rate by itself", end_alpha)
        self.min_alpha: float = end_alpha or self.min_alpha
        if self.train_count and self.alpha < arguments.SMALLEST_ALPHA:
            logger.warning(
                "alpha has reached zero (%g), so nothing more is learnt. Do not lower it between calls: AdaGrad does.",
                self.alpha,
            )
            self.alpha = 0.0
        elif self.train_count and self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        self.min_alpha_yet_reached: float = min(self.min_alpha_yet_reached, self.alpha)

    def _check_settings(self) -> None:
        Recipe.of(self)
        self._count_settings()
        self._resources()
        check_encoding(self.encoding)
        checks.number("min_count", self.min_count)
        checks.integer("max_final_vocab", self.max_final_vocab or 0, 0)
        for name in "max_vocab_size", "tol":
            checks.number(name, getattr(self, name) or 0)
        if self.checkpoint is not None:
            prepare_folder(self.checkpoint)


def _check_counts(counts: Any, sentences: Any, corpus_file: Any) -> None:
    if not isinstance(counts, Cooccurrence):
        raise TypeError(
            f"cooccurrence must be a Cooccurrence, not a {type(counts).__name__}. See its load and from_scipy."
        )
    if sentences is not None or corpus_file is not None:
        raise TypeError("Give either a corpus or cooccurrence, not both.")


# Saved models name the class by its public path, which will not move.
GloVe.__module__ = "gensim_glove"
