"""A vector file that is to be read, perhaps inside a zip archive, and the caller's options for it."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple, cast

import smart_open
from smart_open.compression import compression_wrapper

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, expand_home, format_suffix, is_pipe, reading, seekable

Opener = Callable[[], IO[bytes]]

CUT_KEYS = "a few keys are cut inside a character, as word2vec leaves long ones, pass unicode_errors='replace'"
_EXPECTED = f"vectors as text, in word2vec's binary format, or in the format that the suffix names. If {CUT_KEYS}"


class Source(NamedTuple):
    name: str
    opener: Opener | None  # for a member of an archive
    encoding: str = DEFAULT_ENCODING
    unicode_errors: str = "strict"
    header: bool | None = None
    limit: int | None = None

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The stream can `peek`, because a pipe cannot be opened twice to see how it starts."""
        with reading(self.name, self.encoding, self.opener, _EXPECTED) as stream:
            yield io.BufferedReader(cast(io.RawIOBase, stream), 1 << 16)


@contextmanager
def locating(path: PathLike, member: str | None) -> Iterator[tuple[str, Opener | None]]:
    """Yield a name for the file to read and, if it is inside a zip archive, a function that opens it."""
    name, suffix = expand_home(path), format_suffix(path)
    if suffix in (".tar", ".tgz"):
        raise ValueError(f"{name} is a tar archive. Unpack it, and load the file of vectors in it.")
    if suffix != ".zip" and not (member and is_pipe(name)):
        if member is not None:
            raise ValueError(f"member={member!r} was given, but {name} is not a .zip file. Leave it out.")
        yield name, None
        return
    try:
        with seekable(smart_open.open(name, "rb")) as stream, zipfile.ZipFile(stream) as archive:
            chosen = _choose_member(archive, name, member)
            yield f"{name}/{chosen}", lambda: compression_wrapper(archive.open(chosen), "rb", filename=chosen)
    except (zipfile.BadZipFile, RuntimeError) as error:  # The latter is for passwords and unknown compression.
        raise ValueError(f"{name} cannot be read as a zip archive ({error}). Fetch it again, or unpack it.") from error


def _choose_member(archive: zipfile.ZipFile, name: str, member: str | None) -> str:
    files = [
        file
        for file in archive.namelist()
        if not file.endswith(("/", ".DS_Store")) and not file.startswith("__MACOSX/")
    ]
    if member in files:
        return member
    matches = [file for file in files if member in (None, file.rpartition("/")[2])]
    if len(matches) != 1:
        cause = f"holds {len(files)} files" if member is None else f"has no single member {member!r}"
        raise ValueError(f"{name} {cause}. Choose one with member=: {', '.join(files[:20]) or 'it is empty'}.")
    return matches[0]
