"""A folder that the model2vec package serves: the vectors as safetensors, and a tokenizer of their words."""

import json
import os
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.phrases import FrozenPhrases
from numpy.typing import NDArray

from gensim_glove._base.advice import advise
from gensim_glove._base.files import PathLike, compression_suffix, expand_home
from gensim_glove._base.outputs import check_writable, staging
from gensim_glove._formats.source import Source
from gensim_glove._text.analysis import phrases_of, recorded
from gensim_glove._text.phrases import runs_of_words
from gensim_glove._text.words import INVISIBLE, RUN_OR_WORD, WORD, is_unspaced, tokenize, tokenize_unsegmented
from gensim_glove._vectors.keyed import matrix_to_write

_CONFIG, _WEIGHTS, _TOKENIZER, _MODULES = "config.json", "model.safetensors", "tokenizer.json", "modules.json"
_FINAL_SIGMA = r"(?<=[\p{Cased}\p{M}])Σ(?!\p{M}*\p{Cased})"  # Python's lower() looks at the context; Rust's does not.
# English Wikipedia quotes some Chinese too. Such keys are still found where they stand alone.
_MAX_SHARE_UNSPACED = 0.01
_MODULE = {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}


def read(source: Source) -> NoReturn:
    raise ValueError(f"{source.name} is a Model2Vec folder. Load it with model2vec.StaticModel.from_pretrained.")


def side_files(path: PathLike) -> list[str]:
    return [os.path.join(path, name) for name in (_CONFIG, _WEIGHTS, _TOKENIZER, _MODULES)]


def check_folder(path: PathLike) -> None:
    if compression_suffix(path) or os.path.isfile(folder := expand_home(path)):
        raise ValueError(f"Cannot write {path}: a Model2Vec model is a folder, not a file. Choose another name.")
    check_writable(*(side_files(folder) if os.path.isdir(folder) else [folder]))


def check_words(vectors: KeyedVectors, path: PathLike) -> None:
    if reason := _difference(vectors):
        raise ValueError(
            f"Cannot write {path}: a Model2Vec folder would find other words in a text than these vectors do, since "
            f"{reason}. Save a .kv file, and encode text with GloVeVectorizer."
        )


def write(vectors: KeyedVectors, path: PathLike, float16: bool = False) -> None:
    keys = list(map(str, vectors.index_to_key))
    with np.errstate(over="ignore"):
        matrix = matrix_to_write(vectors, path).astype("<f2" if float16 else "<f4", copy=False)
    if float16 and not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(f"The vector of {keys[finite.argmin()]!r} is too large for float16. Leave out float16=True.")
    is_segmented = recorded(vectors).tokenizer is not tokenize_unsegmented
    spellings = dict(_spellings(keys, phrases_of(vectors)))
    tokenizer = _tokenizer(keys, spellings, RUN_OR_WORD if is_segmented else WORD)
    joined = set(spellings.values())
    unjoined = (key for row, key in enumerate(keys) if row not in joined)
    if missed := [key for key in unjoined if not _is_word(key) or is_segmented and is_unspaced(key)]:
        advise(
            f"{len(missed)} of the {len(keys)} keys, such as {missed[0]!r}, will be missed in a text: a Model2Vec "
            "folder finds only lower-case words, and only between spaces or punctuation."
        )
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": matrix.shape[1]}
    config |= {"embedding_dtype": matrix.dtype.name, "normalize": False, "max_length": None}

    is_new = not (target := Path(expand_home(path))).is_dir()
    with staging(target if is_new else target / _CONFIG) as staged:
        (folder := staged if is_new else staged.parent).mkdir(exist_ok=True)
        _write_safetensors(folder / _WEIGHTS, matrix, matrix[list(spellings.values())])
        for name, content in (_TOKENIZER, tokenizer), (_MODULES, [_MODULE]), (_CONFIG, config):
            (folder / name).write_text(json.dumps(content), encoding="ascii")


def key_fault(key: str, width: int) -> None:
    """JSON holds any string."""


def _difference(vectors: KeyedVectors) -> str | None:
    """Why the folder would split or join text in another way, if it would."""
    tokenizer, phrases, keys = recorded(vectors).tokenizer, phrases_of(vectors), list(map(str, vectors.index_to_key))
    if tokenizer not in (None, tokenize, tokenize_unsegmented):
        return "it cannot run the tokenizer that they were trained with"
    unspaced = [] if tokenizer is tokenize_unsegmented else list(filter(is_unspaced, keys))
    if len(unspaced) > _MAX_SHARE_UNSPACED * len(keys):
        return f"it cannot segment text without spaces into words such as {unspaced[0]!r}"
    if phrases and (type(phrases) is not FrozenPhrases or not phrases.delimiter):
        return "it cannot follow a subclass of Phrases, or one without a delimiter"
    if phrases and (n_unknown := len(phrases.phrasegrams.keys() - keys)):
        return f"they join {n_unknown} phrases that have no vector, which training them again would drop"
    return None


def _is_word(key: str) -> bool:
    return tokenize_unsegmented(key) == [key]


def _spellings(keys: list[str], phrases: Any) -> Iterator[tuple[str, int]]:
    """Each run of words that is joined into a key, with that key's row. A word may hold the delimiter itself."""
    for row, key in enumerate(keys if phrases else ()):
        for words in runs_of_words(key, phrases) if key in phrases.phrasegrams else ():
            if all(map(_is_word, words)):
                yield " ".join(words), row


def _write_safetensors(path: Path, matrix: NDArray[Any], phrases: NDArray[Any]) -> None:
    """Between the two goes a row of zeros, for unknown words."""
    rest = np.vstack([np.zeros_like(matrix[0]), phrases])
    shape, end = [len(matrix) + len(rest), matrix.shape[1]], matrix.nbytes + rest.nbytes
    header = json.dumps({"embeddings": {"dtype": f"F{8 * matrix.itemsize}", "shape": shape, "data_offsets": [0, end]}})
    header += " " * (-len(header) % 8)  # So that the values are aligned.
    with open(path, "wb") as file:
        file.writelines([struct.pack("<Q", len(header)), header.encode(), matrix.data, rest.data])


def _tokenizer(keys: list[str], phrases: Collection[str], word: str) -> dict[str, Any]:
    """In the format of the tokenizers package. Model2Vec leaves the unknown token out of its mean."""
    vocabulary, unknown = {key: index for index, key in enumerate(keys)}, "[UNK]"
    while unknown in vocabulary:
        unknown = f"[{unknown}]"
    normalizers = [
        {"type": "Replace", "pattern": {"Regex": INVISIBLE}, "content": ""},
        {"type": "Replace", "pattern": {"Regex": _FINAL_SIGMA}, "content": "ς"},
        {"type": "Lowercase"},
        {"type": "NFC"},
        {"type": "Replace", "pattern": {"String": "i\u0307"}, "content": "i"},  # Lowercase leaves İ its dot.
        {"type": "NFC"},
    ]
    # A phrase is found as a substring, so each word gets a space of its own on either side, and all else goes.
    spacing = [
        {"type": "Prepend", "prepend": " "},
        {"type": "Replace", "pattern": {"Regex": rf"(?:\A|(?>{word})\K)[^\p{{L}}\p{{N}}]*"}, "content": "  "},
        {"type": "Replace", "pattern": {"Regex": r"\A | \z"}, "content": ""},
    ]
    flags = {"normalized": True, "special": False, "single_word": False, "lstrip": False, "rstrip": False}
    return {
        "version": "1.0",
        "added_tokens": [{"id": row, "content": text, **flags} for row, text in enumerate(phrases, len(keys) + 1)],
        "normalizer": {"type": "Sequence", "normalizers": normalizers + spacing * bool(phrases)},
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": word}, "behavior": "Removed", "invert": True},
        "model": {"type": "WordLevel", "vocab": vocabulary | {unknown: len(keys)}, "unk_token": unknown},
    }
