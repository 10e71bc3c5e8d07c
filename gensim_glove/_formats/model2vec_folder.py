"""A folder that the model2vec package serves: the vectors as safetensors, and a tokenizer that equals `tokenize`."""

import json
import os
import struct
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.advice import advise
from gensim_glove._base.files import PathLike, compression_suffix, expand_home
from gensim_glove._base.keyed import matrix_to_write
from gensim_glove._base.outputs import check_writable, staging
from gensim_glove._formats.source import Source
from gensim_glove._text.words import INVISIBLE, WORD, words_in

_CONFIG, _WEIGHTS, _TOKENIZER, _MODULES = "config.json", "model.safetensors", "tokenizer.json", "modules.json"
_FINAL_SIGMA = r"(?<=[\p{Cased}\p{M}])Σ(?!\p{M}*\p{Cased})"  # Python's lower() looks at the context; Rust's does not.
_MODULE = {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}


def read(source: Source) -> NoReturn:
    raise ValueError(f"{source.name} is a Model2Vec folder. Load it with model2vec.StaticModel.from_pretrained.")


def side_files(path: PathLike) -> list[str]:
    return [os.path.join(path, name) for name in (_CONFIG, _WEIGHTS, _TOKENIZER, _MODULES)]


def check_folder(path: PathLike) -> None:
    if compression_suffix(path) or os.path.isfile(folder := expand_home(path)):
        raise ValueError(f"Cannot write {path}: a Model2Vec model is a folder, not a file. Choose another name.")
    check_writable(*(side_files(folder) if os.path.isdir(folder) else [folder]))


def write(vectors: KeyedVectors, path: PathLike, float16: bool = False) -> None:
    keys = list(map(str, vectors.index_to_key))
    with np.errstate(over="ignore"):
        matrix = matrix_to_write(vectors, path).astype("<f2" if float16 else "<f4", copy=False)
    if float16 and not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(f"The vector of {keys[finite.argmin()]!r} is too large for float16. Leave out float16=True.")
    if unreachable := [key for key in keys if words_in(text := key.encode()) != text + b" "]:
        advise(
            f"{len(unreachable)} of the {len(keys)} keys, such as {unreachable[0]!r}, will never be looked up: "
            "a Model2Vec folder splits text as tokenize does."
        )
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": matrix.shape[1]}
    config |= {"embedding_dtype": matrix.dtype.name, "normalize": False, "max_length": None}

    is_new = not (target := Path(path).expanduser()).is_dir()
    with staging(target if is_new else target / _CONFIG) as staged:
        (folder := staged if is_new else staged.parent).mkdir(exist_ok=True)
        _write_safetensors(folder / _WEIGHTS, matrix)
        for name, content in (_TOKENIZER, _tokenizer(keys)), (_MODULES, [_MODULE]), (_CONFIG, config):
            (folder / name).write_text(json.dumps(content), encoding="ascii")


def key_fault(key: str, width: int) -> None:
    """JSON holds any string."""


def _write_safetensors(path: Path, matrix: NDArray[Any]) -> None:
    """With a last row of zeros, for unknown words."""
    zeros = np.zeros_like(matrix[0])
    shape, end = [len(matrix) + 1, len(zeros)], matrix.nbytes + zeros.nbytes
    header = json.dumps({"embeddings": {"dtype": f"F{8 * matrix.itemsize}", "shape": shape, "data_offsets": [0, end]}})
    header += " " * (-len(header) % 8)  # So that the values are aligned.
    with open(path, "wb") as file:
        file.writelines([struct.pack("<Q", len(header)), header.encode(), matrix.data, zeros.data])


def _tokenizer(keys: list[str]) -> dict[str, Any]:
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
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": WORD}, "behavior": "Removed", "invert": True},
        "model": {"type": "WordLevel", "vocab": vocabulary | {unknown: len(keys)}, "unk_token": unknown},
    }
