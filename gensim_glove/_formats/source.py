"""A vector file that is to be read, perhaps inside a zip archive, and the caller's options for it."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from gensim_glove._base.files import DEFAULT_ENCODING, Opener, PathLike, Stream, expand_home, is_pipe
from gensim_glove._base.streams import zip_members

CUT_KEYS = "a few keys are cut inside a character, as word2vec leaves long ones, pass unicode_errors='replace'"
_EXPECTED = f"vectors as text, in word2vec's binary format, or in the format that the suffix names. If {CUT_KEYS}"


class Source(NamedTuple):
    name: str
    opener: Opener | None  # for a member of an archive
    encoding: str = DEFAULT_ENCODING
    unicode_errors: str = "strict"
    header: bool | None = None
    limit: int | None = None

    def open(self) -> AbstractContextManager[io.BufferedReader]:
        """The stream can `peek`, because a pipe cannot be opened twice to see how it starts."""
        return Stream(self.name, self.opener).open(self.encoding, _EXPECTED)


@contextmanager
def locating(path: PathLike, member: str | None) -> Iterator[tuple[str, Opener | None]]:
    """Yield a name for the file to read and, if it is inside a zip archive, a function that opens it."""
    file = Stream(name := expand_home(path))
    if file.suffix == ".tar":
        raise ValueError(f"{name} is a tar archive. Unpack it, and load the file of vectors in it.")
    if file.suffix != ".zip" and not (member and is_pipe(name)):
        if member is not None:
            raise ValueError(f"member={member!r} was given, but {name} is not a .zip file. Leave it out.")
        yield name, None
        return
    with zip_members(file) as streams:
        members = {stream.name.removeprefix(f"{name}/"): stream for stream in streams}
        found = [member] if member in members else [m for m in members if member in (None, m.rpartition("/")[2])]
        if len(found) != 1:
            cause = f"holds {len(members)} files" if member is None else f"has no single member {member!r}"
            listed = ", ".join(list(members)[:20]) or "it is empty"
            raise ValueError(f"{name} {cause}. Choose one with member=: {listed}.")
        yield members[found[0]].name, members[found[0]].opener
