"""Naming what a file is, once a reader has found that it is something else."""

import io
import os
import re
from pathlib import PurePath
from typing import IO, cast

import numpy as np
from smart_open.compression import get_supported_extensions

from gensim_glove._base.files import PathLike

HEAD_BYTES = 4096
RECORD = np.dtype([("i", "<i4"), ("j", "<i4"), ("x", "<f8")])
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
PICKLE = re.compile(rb"\x80[\x02-\x05]")
BINARY_HEADER = re.compile(rb"(\d{1,18}) +(\d{1,9})[ \r]*\n")

_SIGNATURES = [
    (PICKLE.pattern, "a pickle. If gensim saved it and you trust it, give it the suffix .kv or .model"),
    (rb"\x1f\x8b\x08", "gzip data. Add the suffix .gz"),
    (rb"BZh\d1AY&SY", "bzip2 data. Add the suffix .bz2"),
    (rb"\xfd7zXZ\x00", "xz data. Add the suffix .xz"),
    (rb"PK\x03\x04", "a zip archive. Unpack it, or give it the suffix .zip for load_vectors"),
    (rb"(?s).{257}ustar[\x00 ]", "a tar archive. Unpack it first"),
    (rb"\x93NUMPY", "a NumPy array, which has no keys. Open the .kv or .model file that it belongs to"),
    (rb"\xba\x16\x4f\x2f", "a fastText model. Open it with gensim.models.fasttext.load_facebook_vectors"),
    (rb"version https://git-lfs", "a Git LFS pointer. Fetch the real file with `git lfs pull`"),
    (rb"(?i)\s*<(!doctype html|html)", "a web page. Download the file itself"),
]


def compression_suffix(path: PathLike) -> str:
    suffix = PurePath(os.fspath(path)).suffix
    return suffix if suffix.lower() in get_supported_extensions() else ""


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.txt`` for both ``a.txt`` and ``a.TXT.gz``."""
    return PurePath(os.fspath(path).removesuffix(compression_suffix(path))).suffix.lower()


def with_head(stream: IO[bytes]) -> tuple[IO[bytes], bytes]:
    """Return a stream with the same content, and its first bytes. A pipe cannot be opened twice to see them."""
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), 1 << 16)
    return buffered, buffered.peek()[:HEAD_BYTES]


def refuse_other_kind(name: PathLike, head: bytes, expected: str) -> None:
    if kind := _identify(head):
        raise ValueError(f"Cannot read {expected} from {name}: it looks like {kind}.")


def _identify(head: bytes) -> str | None:
    """Say what a file that starts with `head` is and what to do with it, or return None if it may be plain text."""
    for signature, kind in _SIGNATURES:
        if re.match(signature, head):
            return kind
    if not CONTROL_BYTE.search(head):
        return None
    if head.startswith(b"gensim_glove"):
        return "a gensim_glove counts file. Open it with Cooccurrence.load"
    if BINARY_HEADER.match(head):
        return "word2vec's binary format. Give it the suffix .bin for load_vectors"
    if looks_like_records(head):
        return "Stanford's co-occurrence records (cooccurrence.bin). Open it with Cooccurrence.from_stanford"
    if _plausible(np.frombuffer(head, "<f8", len(head) // 8)):
        return "Stanford's raw parameters (vectors.bin or gradsq.bin), which hold no words. Use its vectors.txt"
    return None


def looks_like_records(head: bytes) -> bool:
    records = np.frombuffer(head, RECORD, len(head) // RECORD.itemsize)
    # The upper half of an ordinary float64, read as an id, is negative or above 2 ** 29.
    return _plausible(records["x"]) and all(0 < records[id_].min() <= records[id_].max() < 2**27 for id_ in "ij")


def _plausible(values: np.ndarray) -> bool:
    """Other bytes, read as float64, are almost always absurdly large or small."""
    with np.errstate(invalid="ignore"):
        sizes = np.abs(values[values != 0])
        return len(sizes) > 0 and bool(((sizes > 1e-20) & (sizes < 1e20)).all())
