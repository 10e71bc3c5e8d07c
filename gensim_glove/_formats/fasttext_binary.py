"""fastText's binary format: its settings, the words, one matrix for words and buckets, and one for training."""

import io
import logging
import struct
from typing import IO

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_glove._base.files import PathLike, is_utf8
from gensim_glove._base.keyed import has_subwords, matrix_to_write
from gensim_glove._base.outputs import writing
from gensim_glove._formats.source import CUT_KEYS, Source
from gensim_glove._subwords.vectors import SubwordVectors

logger = logging.getLogger(__name__)

MAGIC = struct.pack("<i", 793712314)

_VERSION = 12
# After the magic and the version: dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn,
# lrUpdateRate and t.
_SETTINGS = struct.Struct("<4s13id")
_TRAINING = 5, 5, 1, 5, 1, 2, 2  # From ws to model. They describe skip-gram, which is what readers expect.
_DICTIONARY = struct.Struct("<3i2q")  # Entries, words, labels, tokens, and pruned buckets or -1.
_ENTRY = struct.Struct("<qb")  # After the word and a zero byte: its count, and whether it is a label.
_MATRIX = struct.Struct("<?2q")  # Whether it is quantised, and its shape.
_CHUNK_BYTES = 1 << 24


def write(vectors: KeyedVectors, path: PathLike) -> None:
    if not has_subwords(vectors):
        raise ValueError(f"fastText's format needs vectors with subwords. Give {path} with_subwords(vectors).")
    keys, size = vectors.index_to_key, vectors.vector_size
    matrix_to_write(vectors, path)
    (parts := SubwordVectors.of(vectors)).update_parts()  # The file holds no vectors, only their parts.
    rows, counts = parts.vectors_vocab, np.arange(len(keys), 0, -1)
    if len(known := vectors.expandos.get("count", ())) == len(keys):
        counts = np.maximum(known, 1).astype(np.int64)  # gensim's reader drops a word that never occurs.
    with writing(path) as stream:
        hashing = vectors.bucket, vectors.min_n, vectors.max_n
        stream.write(_SETTINGS.pack(MAGIC, _VERSION, size, *_TRAINING, *hashing, 100, 1e-4))
        stream.write(_DICTIONARY.pack(len(keys), len(keys), 0, counts.sum(), -1))
        stream.write(b"".join(key.encode() + b"\0" + _ENTRY.pack(count, 0) for key, count in zip(keys, counts)))
        stream.write(_MATRIX.pack(False, len(keys) + vectors.bucket, size))
        _write_rows(stream, rows)
        _write_rows(stream, vectors.vectors_ngrams)
        stream.write(_MATRIX.pack(False, len(keys), size))
        _write_rows(stream, np.broadcast_to(np.float32(0), rows.shape))


def key_fault(key: str, width: int) -> str | None:
    return "it contains a zero byte" if "\0" in key else None


def read_stream(stream: io.BufferedReader, source: Source) -> FastTextKeyedVectors:
    """gensim's own reader never returns from a file that ends among the words, and cannot read from an archive."""
    name = source.name
    _, version, size, *_, bucket, min_n, max_n, _, _ = _SETTINGS.unpack(_take(stream, _SETTINGS.size, name))
    n_entries, n_words, _, _, n_pruned = _DICTIONARY.unpack(_take(stream, _DICTIONARY.size, name))
    if version > _VERSION:
        raise ValueError(f"{name} has version {version} of fastText's format; this release reads up to {_VERSION}.")
    if n_entries != n_words or n_pruned >= 0:
        raise ValueError(f"{name} is a fastText classifier, not word vectors. Load it with the fasttext package.")
    if min(size, n_words) < 1 or min(bucket, min_n, max_n) < 0:
        raise _damaged(name)
    keys, counts = zip(*(_read_entry(stream, source) for _ in range(n_words)))
    if _MATRIX.unpack(_take(stream, _MATRIX.size, name)) != (False, n_words + bucket, size):
        raise _damaged(name)
    matrix = np.frombuffer(_take(stream, 4 * size * (n_words + bucket), name), "<f4").reshape(-1, size)
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        raise ValueError(f"{name} has a non-finite value. Did training diverge?")

    first_rows: dict[str, int] = {}
    for row, key in enumerate(keys[: source.limit]):
        if first_rows.setdefault(key, row) != row:
            logger.warning("%s, word %d: duplicate key %r; keeping the first", name, row + 1, key)
    rows, vectors = list(first_rows.values()), SubwordVectors(size, min_n, max_n, bucket)
    vectors.index_to_key, vectors.key_to_index = list(first_rows), dict(zip(first_rows, range(len(rows))))
    vectors.expandos, vectors.next_index = {"count": np.array(counts)[rows]}, len(rows)
    vectors.vectors_vocab, vectors.vectors_ngrams = matrix[rows], matrix[n_words:]
    vectors.recalc_char_ngram_buckets()
    vectors.adjust_vectors()
    return vectors


def _write_rows(stream: IO[bytes], matrix: np.ndarray) -> None:
    step = max(_CHUNK_BYTES // (4 * matrix.shape[1]), 1)
    for start in range(0, len(matrix), step):
        stream.write(matrix[start : start + step].astype("<f4").tobytes())


def _read_entry(stream: io.BufferedReader, source: Source) -> tuple[str, int]:
    spelling = bytearray()
    while (byte := stream.read(1)) not in (b"\0", b""):
        spelling += byte
    count = _ENTRY.unpack(_take(stream, _ENTRY.size, source.name))[0]
    try:
        return spelling.decode("utf-8" if is_utf8(source.encoding) else source.encoding, source.unicode_errors), count
    except UnicodeError as error:
        raise ValueError(f"{source.name}: the key {bytes(spelling[:40])!r} does not decode. If {CUT_KEYS}.") from error


def _take(stream: IO[bytes], n_bytes: int, name: str) -> bytearray:
    """A piece at a time, since a damaged header may ask for any amount."""
    taken = bytearray()
    while len(taken) < n_bytes:
        if not (piece := stream.read(min(n_bytes - len(taken), _CHUNK_BYTES))):
            raise _damaged(name)
        taken += piece
    return taken


def _damaged(name: str) -> ValueError:
    return ValueError(f"{name} is a fastText file that is cut short, damaged or quantised. Fetch the whole .bin file.")
