"""Corpus files: one sentence a line, words between white space."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, compression_suffix, is_utf8, reading, reading_text

CorpusFiles = PathLike | Iterable[PathLike]
_LINE_END, _WORD_END = re.compile(b"[\r\n]"), re.compile(b"[\r\n \t]")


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

    @property
    def is_plain(self) -> bool:
        """Whether it can be read from the middle."""
        return is_utf8(self.encoding) and not compression_suffix(self.path) and self.path.is_file()

    def split(self, size: int) -> list["FilePart"]:
        """Cut a whole file into parts of about `size` bytes, if it is plain."""
        if not self.is_plain:
            return [self]
        starts = range(0, self.n_bytes or 1, size)
        return [FilePart(self.path, self.encoding, start, stop) for start, stop in zip(starts, [*starts[1:], None])]

    def readers(self, size: int) -> Iterator[Callable[[], bytes]]:
        """Functions that give the text as UTF-8, not yet validated, in blocks of whole words."""
        if not self.is_plain:
            yield from (partial(bytes, text) for text in cut_between_words(self._chunks(size)))
            return
        start, stop = 0, self.start + self.n_bytes
        if self.start or self.stop is not None:
            with open(self.path, "rb") as file:
                start, stop = self.start and _next(_LINE_END, file, self.start), _next(_LINE_END, file, stop)
        for at in range(start, stop, size):
            yield partial(_read_words, self.path, at, min(at + size, stop), at == start, at + size >= stop)

    def decodes(self) -> bool:
        text = self.path.read_bytes()
        return text.decode(errors="ignore").encode() == text

    def _chunks(self, size: int) -> Iterator[bytes]:
        if is_utf8(self.encoding):
            with reading(self.path, self.encoding) as stream:
                yield stream.read(size).removeprefix(codecs.BOM_UTF8)
                yield from iter(partial(stream.read, size), b"")
        else:
            with reading_text(self.path, self.encoding) as text:
                # Codecs such as utf-16-le leave the byte order mark in.
                yield text.read(1).removeprefix("\ufeff").encode()
                yield from iter(lambda: text.read(size).encode(), b"")


def _read_words(path: Path, start: int, stop: int, is_first: bool, is_last: bool) -> bytes:
    """Move both ends to the next word end, except those of the whole part."""
    with open(path, "rb") as file:
        start, stop = (
            at if is_end else _next(_WORD_END, file, at) for at, is_end in [(start, is_first), (stop, is_last)]
        )
        file.seek(start)
        text = file.read(stop - start)
    return (text if start else text.removeprefix(codecs.BOM_UTF8)) + b"\n" * is_last


def _next(pattern: re.Pattern[bytes], file: IO[bytes], offset: int) -> int:
    """Where the pattern is next found, or else the file ends."""
    file.seek(offset)
    while chunk := file.read(1 << 12):
        if found := pattern.search(chunk):
            return offset + found.start()
        offset += len(chunk)
    return offset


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
