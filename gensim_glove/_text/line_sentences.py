"""gensim's `LineSentence`, which most programs pass. Its file is read as bytes, so that threads can split the words."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gensim import utils
from gensim.models.word2vec import LineSentence

from gensim_glove._text.corpus import Block, Corpus, IterableCorpus
from gensim_glove._text.corpus_files import FilePart


class _Lines(IterableCorpus):
    def blocks(self, size: int) -> Iterator[Block]:
        source = FilePart(Path(self.sentences.source), "utf-8")
        with utils.open(self.sentences.source, "rb") as file:
            while lines := file.readlines(size):
                yield Block(partial(_joined, lines, self.sentences.max_sentence_length), [source])


def read_as_bytes(corpus: Corpus) -> Corpus:
    """The same sentences, faster if they are all those of a `LineSentence`'s file. A subclass may have other rules."""
    lines: Any = getattr(corpus, "sentences", None)
    is_whole_file = type(lines) is LineSentence and lines.limit is None and isinstance(lines.source, str | Path)
    return _Lines(lines) if is_whole_file and os.path.isfile(lines.source) else corpus


def _joined(lines: list[bytes], most_words: int) -> bytes:
    """There, CR is a space, and a long line is cut into sentences. A word and its space take two bytes or more."""
    if max(map(len, lines)) > 2 * most_words:
        lines = [_cut(line, most_words) if len(line) > 2 * most_words else line for line in lines]
    return b"".join([*lines, b"\n"]).replace(b"\r", b" ")


def _cut(line: bytes, most_words: int) -> bytes:
    words = line.decode().split()
    return "".join(" ".join(words[at : at + most_words]) + "\n" for at in range(0, len(words), most_words)).encode()
