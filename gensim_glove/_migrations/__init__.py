"""What earlier releases stored, in today's terms. No other module asks how old a file is.

Version 1 of models and checkpoints, and version 2 with "recipe": 1, were trained by the first method: two vectors a
word, no neighbours, and another loss. Its arrays are today's, and the plan leaves such a model untied.
"""

import unicodedata
import zlib
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from gensim.utils import tokenize

from gensim_glove._base.pickles import DamageError
from gensim_glove._settings import INPUTS, SETTINGS, Group, names_in
from gensim_glove._text.corpus import Corpus, FileCorpus
from gensim_glove._text.documents import Documents, with_other_defaults
from gensim_glove._text.phrases import Phrased
from gensim_glove._text.words import tokenize_by, words_in
from gensim_glove._vectors.keyed import keyed_vectors

Stored = dict[str, Any]

# ---- Counts ----

_NO_NEIGHBOURS_OR_FACTOR = {"n_neighbours": 0, "factor": 1.0}


def counts_header(header: Stored) -> Stored:
    return _NO_NEIGHBOURS_OR_FACTOR | {name: value for name, value in header.items() if name != "version"}


def pickled_counts(stored: Stored) -> Stored:
    if "index_to_key" not in stored:
        return stored
    fields = {name.lstrip("_"): value for name, value in stored.items() if name != "key_to_index"}
    fields["keys"] = fields.pop("index_to_key")
    return _NO_NEIGHBOURS_OR_FACTOR | fields


# ---- Models ----


def model_attributes(stored: Stored, version: int) -> Stored:
    """Arrays that were saved apart are still missing at this point."""
    if version == 1:
        stored |= {"_keys": stored["wv"].index_to_key, "keep_pretrained": stored.pop("_keep_pretrained")}
        stored["_defaulted"] = () if stored.pop("_min_count_given", False) else ["min_count"]
        parts = "vectors", "vector_sums", "biases", "bias_sums"
        stored |= {f"_neighbour_{part}": np.zeros((2, 0), np.float32) for part in parts}
    if version <= 2:
        stored = {name: setting.default for name, setting in SETTINGS.items() if name not in INPUTS} | stored
        # Whether the user chose the settings of counting was not kept.
        left_alone = {*stored.pop("_defaulted"), *names_in(Group.COUNTING)} - {"vector_size"}
        stored["_defaults"] = {name: stored.pop(name) for name in left_alone}
        stored["_n_epochs"], is_first_method = stored.pop("_epochs_done"), stored.pop("recipe", 1) == 1
        if bookmark := stored.pop("_interrupted", None):
            stored["_bookmark"] = bookmark | {"progress": _progress(bookmark["progress"], is_first_method)}
        stored.pop("_stop_requested", None)
        stored |= {"_run": None, "_scale": 1.0}
    return stored


def awaits_side_files(attributes: Stored) -> bool:
    """gensim's `save` listed the arrays that it put beside the file. Later pickles of that model kept the list."""
    parts = [attributes, getattr(attributes.get("_pretrained"), "__dict__", {})]
    return any(name not in part for part in parts for name in part.get("__numpys", ()))


def complete_model(attributes: Stored) -> None:
    """With the model's own arrays at hand. Version 1 kept just those pretrained vectors that its words had."""
    if "_pretrained" in (nested := attributes.get("__recursive_saveloads", ())):
        nested.remove("_pretrained")  # It moves into the weights, where gensim would not find it.
    anchors = attributes.get("_anchors")
    if attributes.get("_pretrained") is None and anchors is not None and anchors.size:
        rows = np.flatnonzero(anchors.any(axis=1))
        attributes["_pretrained"] = keyed_vectors([attributes["_keys"][row] for row in rows], anchors[rows])


def verify_model(attributes: Stored) -> None:
    """Version 2 has a checksum for each array, and one for the words. Tick off those that have been read."""
    if not (checksums := attributes.pop("_checksums", None)):
        return
    wv = attributes["wv"]
    words = "\n".join(key for key in wv.index_to_key if isinstance(key, str)).encode("utf-8", "surrogatepass")
    parts = attributes | {f"wv.{name}": value for name, value in vars(wv).items()}
    parts |= {f"wv.expandos.{name}": array for name, array in wv.expandos.items()}
    parts["wv.index_to_key"] = np.frombuffer(words, np.uint8)
    for name in vars(wv).get("__ignoreds", ()):  # These are gone, or have been computed anew.
        checksums.pop(f"wv.{name}", None)
    for name in [name for name in checksums if name in parts]:
        expected, part = checksums.pop(name), parts[name]
        if type(part) is np.ndarray and zlib.crc32(np.ascontiguousarray(part).data) != expected:
            raise DamageError(f"the checksum of {name} is wrong")
    if checksums:
        attributes["_checksums"] = checksums


# ---- Checkpoints ----


def has_usable_cells(header: Stored) -> bool:
    """Earlier cells were laid out for another kernel, or numbered over the whole vocabulary, so count again."""
    return header["version"] > 2


def took_updates_alone(header: Stored) -> bool:
    """`min_count` applied to each batch, and training saw no other."""
    return header["version"] <= 2


def checkpoint_identity(header: Stored, current: Stored, defaulted: Collection[str]) -> Stored:
    """The stored identity, with the `current` value wherever a difference would not show that it is another run."""
    stored = dict(header["identity"])
    if header["version"] > 2:
        return stored
    for name in set(defaulted) & set(names_in(Group.OBJECTIVE)):
        stored.pop(name, None)
    # The first release counted standard input before it trained. The second took neighbours into the digest of counts.
    has_other_digest = "window" in current if _is_first_method(header) else stored["adagrad"] == "row"
    if "window" not in stored and has_other_digest:
        del stored["text or counts"]
    # Earlier calls, which left no checkpoint, would now give other vectors.
    if (start := current["starting vectors"]) and stored["starting vectors"][1] == start[1] > 0:
        del stored["starting vectors"]
    return current | stored


def checkpoint_epoch(header: Stored, names: Collection[str]) -> tuple[Stored, list[str]]:
    """Its progress, and which of these arrays it has."""
    is_first_method = _is_first_method(header)
    names = [name for name in names if not (is_first_method and name.startswith("neighbour_"))]
    return _progress(header["progress"], is_first_method), names


def corpus_of_checkpoint(header: Stored, corpus: Corpus) -> Corpus:
    """Raw text in the words of the checkpoint's day, since only a checksum tells which those were.

    Phrases had no connector words.
    """
    if header["version"] > 2:
        return corpus
    if isinstance(corpus, FileCorpus):
        find_words = _runs_of_letters if _is_first_method(header) else _words_with_dots
        return FileCorpus([replace(part, find_words=part.find_words and find_words) for part in corpus.parts])
    if isinstance(corpus.sentences, Phrased) and isinstance(files := corpus.sentences.sentences, FileCorpus):
        sentences: Any = corpus_of_checkpoint(header, files)
        return replace(corpus, sentences=Phrased(sentences, connector_words=()))
    if isinstance(corpus.sentences, Documents):
        tokenizer = partial(tokenize_by, _words_with_dots)
        return replace(corpus, sentences=with_other_defaults(corpus.sentences, tokenizer, connector_words=()))
    return corpus


def _runs_of_letters(text: bytes) -> bytes:
    lines = text.decode().replace("\r", "\n").split("\n")
    return "\n".join(" ".join(tokenize(line, lowercase=True)) + " " for line in lines).encode()


def _words_with_dots(text: bytes) -> bytes:
    """İ became an i and a second dot."""
    return words_in(text, lambda word: unicodedata.normalize("NFC", word.decode().lower()).encode())


def _is_first_method(header: Stored) -> bool:
    return header["version"] <= 2 and header["identity"].get("recipe", 1) == 1


def _progress(stored: Stored, is_first_method: bool) -> Stored:
    """The first method's losses are on another scale, so `tol` must not compare the next with them."""
    return {"last_loss": None if is_first_method else stored["losses"][-1]} | stored
