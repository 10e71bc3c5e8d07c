"""Checkpoints. An earlier one gives its parameters and finished epochs, and its text is counted again."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS

from gensim_glove._migrations import _runs_of_letters, _words_with_dots
from gensim_glove._text.corpus import Corpus, FileCorpus
from gensim_glove._text.documents import Documents, with_other_defaults
from gensim_glove._text.phrases import Phrased
from gensim_glove._text.words import tokenize, tokenize_by, tokenize_unsegmented, unsegmented_words_in

Stored = dict[str, Any]


def _is_current(header: Stored) -> bool:
    return header["version"] > 3


def identity_of(header: Stored, current: Stored, left_alone: Collection[str]) -> Stored:
    """An earlier run is known by its words and by the settings that the user chose; and by its text, if it read one.

    Its other checksums came from earlier ways of counting and training.
    """
    if _is_current(header):
        return header["identity"]
    stored = header["identity"]
    ignored = {"starting vectors", "size of text", "word order", *left_alone}
    if "window" not in stored:
        ignored.add("text or counts")
    return current | {name: value for name, value in stored.items() if name not in ignored}


def stripe_sizes(header: Stored) -> list[int]:
    """An earlier version's counts are of no use, so it is taken to have none."""
    return header["n_cells"] if _is_current(header) else []


def epoch_of(header: Stored, names: Collection[str]) -> tuple[Stored, list[str]]:
    """Its progress, and which of these arrays it has."""
    is_first_method = _is_first_method(header)
    names = [name for name in names if not (is_first_method and name.startswith("neighbour_"))]
    return upgraded_progress(header["progress"], is_first_method), names


def corpus_for(header: Stored, corpus: Corpus) -> Corpus:
    """Raw text in the words of the checkpoint's day, since only a checksum tells which those were.

    Version 3 left a clause without spaces whole. Before it, phrases had no connector words either.
    """
    if _is_current(header):
        return corpus
    find_words, connector_words = unsegmented_words_in, ENGLISH_CONNECTOR_WORDS
    if header["version"] <= 2:
        find_words, connector_words = _runs_of_letters if _is_first_method(header) else _words_with_dots, ()
    if isinstance(corpus, FileCorpus):
        return FileCorpus([replace(part, find_words=part.find_words and find_words) for part in corpus.parts])
    if isinstance(phrased := corpus.sentences, Phrased) and isinstance(phrased.sentences, FileCorpus):
        sentences: Any = corpus_for(header, phrased.sentences)
        return replace(corpus, sentences=Phrased(sentences, phrased.given, connector_words))
    if isinstance(corpus.sentences, Documents):
        return replace(corpus, sentences=with_other_defaults(corpus.sentences, tokenizer_for(header), connector_words))
    return corpus


def tokenizer_for(header: Stored) -> Callable[[str], list[str]]:
    if header["version"] <= 2:
        return partial(tokenize_by, _words_with_dots)
    return tokenize if _is_current(header) else tokenize_unsegmented


def _is_first_method(header: Stored) -> bool:
    return header["version"] <= 2 and header["identity"].get("recipe", 1) == 1


def upgraded_progress(stored: Stored, is_first_method: bool) -> Stored:
    """The first method's losses are on another scale, so `tol` must not compare the next with them."""
    return {"last_loss": None if is_first_method else stored["losses"][-1]} | stored
