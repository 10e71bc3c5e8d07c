"""fastText's binary format: its settings, the words, one matrix for words and buckets, and one for training."""

import io
import struct
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastText, FastTextKeyedVectors, save_facebook_model

from gensim_glove._base.advice import advise
from gensim_glove._base.files import PathLike, is_utf8, too_long
from gensim_glove._base.outputs import writing
from gensim_glove._formats.gathering import MAX_ROW_SIZE, GatheredRows
from gensim_glove._formats.source import Source
from gensim_glove._subwords.vectors import SubwordVectors
from gensim_glove._vectors.keyed import has_subwords, matrix_to_write

_MAGIC, _VERSION = struct.pack("<i", 793712314), 12
# The first releases wrote no magic, version, number of pruned buckets or mark of quantisation.
_START, _PRUNED, _QUANTISED = struct.Struct("<4si"), struct.Struct("<q"), struct.Struct("<?")
# dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate and t.
_SETTINGS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3iq")  # Entries, words, labels and tokens.
_ENTRY = struct.Struct("<qb")  # After the word and a zero byte: its count, and whether it is a label.
_SHAPE = struct.Struct("<2q")
_CHUNK_BYTES = 1 << 24


def write(vectors: KeyedVectors, path: PathLike) -> None:
    if not has_subwords(vectors):
        raise ValueError(f"fastText's format needs vectors with subwords. Give {path} with_subwords(vectors).")
    matrix_to_write(vectors, path)
    (parts := SubwordVectors.of(vectors)).update_parts()  # The file holds no vectors, only their parts.
    known = vectors.expandos.get("count", ())
    # gensim's reader drops a word that never occurs.
    counts = np.maximum(known if len(known) == len(vectors) else np.arange(len(vectors), 0, -1), 1).astype(np.int64)
    parts.expandos = {"count": counts}
    parts.vectors_vocab, parts.vectors_ngrams = (
        np.asarray(rows, np.float32) for rows in (parts.vectors_vocab, parts.vectors_ngrams)
    )
    model = FastText(vector_size=vectors.vector_size, sg=1, min_count=1, sample=1e-4)  # Readers expect skip-gram.
    model.wv, model.syn1neg, model.corpus_total_words = parts, np.zeros(parts.vectors.shape, np.float32), counts.sum()
    with writing(path) as stream:
        save_facebook_model(model, stream)


def key_fault(key: str, width: int) -> str | None:
    return "it contains a zero byte" if "\0" in key else None


def starts(head: bytes) -> bool:
    """Whether `head` is the start of such a file. An old one is known by settings that no other format would spell."""
    if head.startswith(_MAGIC) or len(head) < _SETTINGS.size:
        return head.startswith(_MAGIC)
    size, _, _, _, _, _, loss, model, *_ = _SETTINGS.unpack_from(head)
    return 0 < size < 1 << 16 and 1 <= loss <= 3 and 1 <= model <= 3


def read_stream(stream: io.BufferedReader, source: Source) -> FastTextKeyedVectors:
    """gensim's own reader never returns from a file that ends among the words, and fails on one that is compressed."""
    name, is_new = source.name, stream.peek().startswith(_MAGIC)

    def unpack(layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(_take(stream, layout.size, name))

    if is_new and (version := unpack(_START)[1]) > _VERSION:
        raise ValueError(f"{name} has version {version} of fastText's format; this release reads up to {_VERSION}.")
    size, *_, bucket, min_n, max_n, _, _ = unpack(_SETTINGS)
    n_entries, n_words, _, _ = unpack(_DICTIONARY)
    if n_entries != n_words or (is_new and unpack(_PRUNED)[0] > 0):
        raise ValueError(f"{name} is a fastText classifier, not word vectors. Load it with the fasttext package.")
    if min(size, n_words) < 1 or min(bucket, min_n, max_n) < 0:
        raise _damaged(name)
    spellings, counts = zip(*((_read_word(stream, name, row), unpack(_ENTRY)[0]) for row in range(n_words)))
    if (is_new and unpack(_QUANTISED)[0]) or unpack(_SHAPE) != (n_words + bucket, size):
        raise _damaged(name)
    matrix = np.frombuffer(_take(stream, 4 * size * (n_words + bucket), name), "<f4").reshape(-1, size)
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        raise ValueError(f"{name} has a non-finite value. Did training diverge?")

    first_rows = GatheredRows(name, "word", 1, np.int64)
    for row, key in enumerate(_decode(spellings[: source.limit], source)):
        first_rows.add(key, np.int64(row).tobytes(), row + 1)
    (keys, column), vectors = first_rows.finish(), SubwordVectors(size, min_n, max_n, bucket)
    vectors.index_to_key, vectors.key_to_index, rows = keys, dict(zip(keys, range(len(keys)))), column[:, 0]
    vectors.expandos, vectors.next_index = {"count": np.array(counts, np.int64)[rows]}, len(rows)
    vectors.vectors_vocab, vectors.vectors_ngrams = matrix[rows], matrix[n_words:]
    vectors.recalc_char_ngram_buckets()
    vectors.adjust_vectors()
    return vectors


def _read_word(stream: IO[bytes], name: str, row: int) -> bytes:
    spelling = bytearray()
    while (byte := stream.read(1)) not in (b"\0", b""):
        spelling += byte
        if len(spelling) > MAX_ROW_SIZE:
            raise too_long(f"{name}: word {row + 1}", MAX_ROW_SIZE)
    return bytes(spelling)


def _decode(spellings: Sequence[bytes], source: Source) -> list[str]:
    """fastText takes any bytes for a word. As in gensim, those that do not decode are escaped, which loses nothing."""
    encoding, errors = "utf-8" if is_utf8(source.encoding) else source.encoding, source.unicode_errors
    try:
        return [spelling.decode(encoding, errors) for spelling in spellings]
    except UnicodeDecodeError as error:
        cause = f"{source.name} has keys that are not {encoding.upper()}, such as {error.object[:40]!r}"
        advise(f"{cause}, which are loaded with escapes. If all have another encoding, pass it.")
        return [spelling.decode(encoding, "backslashreplace") for spelling in spellings]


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
