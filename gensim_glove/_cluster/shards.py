"""Cutting a corpus of files into shards, each of which one task reads. Their paths are absolute."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from gensim_glove._base.listing import Listed
from gensim_glove._text.corpus import Corpus, FileCorpus, Sentences
from gensim_glove._text.documents import files_of, shard_of
from gensim_glove._text.phrases import Phrased

_MAX_SHARD_BYTES = 128 << 20

Item = TypeVar("Item")


def shards_of(corpus: Corpus, n_threads: int) -> list[Sentences] | None:
    """Small files are joined, and large ones of plain text are cut. None if the corpus is not in files."""
    if isinstance(corpus, FileCorpus):
        size = _shard_size([_path_of(part.pipe or part.path) for part in corpus.parts], n_threads)
        parts = [part for file in corpus.parts for part in replace(file, path=file.path.absolute()).split(size)]
        return [FileCorpus(some) for some in _joined([(part, part.n_bytes) for part in parts], size)]
    if isinstance(phrased := corpus.sentences, Phrased) and isinstance(phrased.sentences, FileCorpus):
        shards: list[Any] = shards_of(phrased.sentences, n_threads) or []
        return [Phrased(shard, phrased.model) for shard in shards]
    if (files := files_of(corpus.sentences)) is None:
        return None
    paths = [_path_of(file) for file in files]
    joined = _joined([(path, os.path.getsize(path)) for path in paths], _shard_size(paths, n_threads))
    return [shard_of(corpus.sentences, some) for some in joined]


def _path_of(file: Listed) -> Path:
    if not isinstance(file, Path):
        raise ValueError(f"{file.name} is a pipe, which a cluster cannot read. Write it to a file first.")
    return file


def _shard_size(paths: list[Path], n_threads: int) -> int:
    return min(sum(map(os.path.getsize, paths)) // n_threads + 1, _MAX_SHARD_BYTES)


def _joined(sized: list[tuple[Item, int]], size: int) -> Iterator[list[Item]]:
    """Runs of items that come nearest to `size` bytes."""
    items: list[Item] = []
    total = 0
    for item, n_bytes in sized:
        if items and total + n_bytes / 2 > size:
            yield items
            items, total = [], 0
        items.append(item)
        total += n_bytes
    yield items
