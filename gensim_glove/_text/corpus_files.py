"""Corpus files: one sentence a line, words between white space."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, compression_suffix, is_utf8, reading, reading_text

CorpusFiles = PathLike | Iterable[PathLike]
_LINE_END = re.compile(b"[\r\n]")


def list_files(corpus_file: CorpusFiles) -> list[Path]:
    """Expand a file, a folder (everything below it by name, but for hidden files) or a list of either."""
    files = []
    for name in corpus_file if isinstance(corpus_file, list | tuple) else _as_names(corpus_file):
        if not isinstance(name, str | os.PathLike) or not os.path.exists(name):
            shown = os.fspath(name) if isinstance(name, os.PathLike) else name
            raise TypeError(f"corpus_file must name a file or a folder, but there is no {shown!r}.")
        files += _files_below(Path(name)) if os.path.isdir(name) else [Path(name)]
    return files


def _as_names(corpus_file: CorpusFiles) -> Iterable[object]:
    is_single = isinstance(corpus_file, str | bytes | io.IOBase) or not isinstance(corpus_file, Iterable)
    return [corpus_file] if is_single else corpus_file  # type: ignore[return-value]


def _files_below(folder: Path) -> list[Path]:
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return [file for entry in entries for file in (_files_below(entry) if entry.is_dir() else [entry])]


@dataclass(frozen=True)
class FileSentences:
    """The non-empty lines of some files as lists of words, however long they are."""

    paths: list[Path]
    encoding: str = DEFAULT_ENCODING

    def __iter__(self) -> Iterator[list[str]]:
        for path in self.paths:
            with reading_text(path, self.encoding) as lines:
                yield from filter(None, map(str.split, lines))


@dataclass(frozen=True)
class FilePart:
    """Whole lines of a file: from the first line end at or after `start`, to the first at or after `stop`."""

    path: Path
    encoding: str
    start: int = 0
    stop: int | None = None

    @property
    def n_bytes(self) -> int:
        return (self.path.stat().st_size if self.stop is None else self.stop) - self.start

    def split(self, size: int) -> list["FilePart"]:
        """Cut a whole file into parts of about `size` bytes, if it can be read from the middle."""
        if not is_utf8(self.encoding) or compression_suffix(self.path):
            return [self]
        starts = range(0, self.n_bytes or 1, size)
        return [FilePart(self.path, self.encoding, start, stop) for start, stop in zip(starts, [*starts[1:], None])]

    def blocks(self, size: int) -> Iterator[bytes]:
        """Yield the text as UTF-8, not yet validated."""
        return cut_between_words(self._chunks(size))

    def _chunks(self, size: int) -> Iterator[bytes]:
        if not is_utf8(self.encoding):
            with reading_text(self.path, self.encoding) as text:
                # Codecs such as utf-16-le leave the byte order mark in.
                yield text.read(1).removeprefix("\ufeff").encode()
                yield from iter(lambda: text.read(size).encode(), b"")
            return
        with reading(self.path, self.encoding) as stream:

            def next_line_end(offset: int) -> int:
                stream.seek(offset)
                while (chunk := stream.read(1 << 16)) and not (found := _LINE_END.search(chunk)):
                    offset += len(chunk)
                return offset + found.start() if chunk and found else offset

            stop = None if self.stop is None else next_line_end(self.stop)
            position = next_line_end(self.start) if self.start else 0
            if position or stop is not None:
                stream.seek(position)
            while chunk := stream.read(size if stop is None else min(size, stop - position)):
                yield chunk if position else chunk.removeprefix(codecs.BOM_UTF8)
                position += len(chunk)


def cut_between_words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Move the cuts in a text so that none splits a word. The last block ends the last line."""
    unfinished: list[bytes] = []
    for chunk in chunks:
        cut = max(chunk.rfind(space) for space in (b"\n", b" ")) + 1 or max(map(chunk.rfind, b"\r\t")) + 1
        if cut:
            yield b"".join([*unfinished, memoryview(chunk)[:cut]])
            unfinished = []
        unfinished.append(chunk[cut:])
    yield b"".join([*unfinished, b"\n"])
