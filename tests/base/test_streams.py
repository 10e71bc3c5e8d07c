"""No file of an archive is dropped in silence."""

import io
import tarfile

import pytest

from gensim_glove._base.streams import streams_in

FILES = {"a.txt": b"one", "b.txt": b"two" * 400, "c.txt": b"three"}


def packed():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in FILES.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def contents_of(path):
    for stream in streams_in(path):
        with stream.open() as opened:
            yield opened.read()


def test_a_tar_that_is_cut_anywhere_gives_all_its_files_or_an_error(tmp_path):
    for size in [*range(0, 5200, 128), len(packed())]:
        (path := tmp_path / "a.tar").write_bytes(packed()[:size])
        if size < 9 * 512:  # Three headers, five blocks of data and one of zeros.
            with pytest.raises(ValueError, match="ends early"):
                list(contents_of(path))
        else:
            assert list(contents_of(path)) == list(FILES.values())


@pytest.mark.parametrize("filling", [b"\0", b"x"])
@pytest.mark.parametrize("block", [0, 2, 6])
def test_a_damaged_header_is_not_taken_for_the_end(tmp_path, block, filling):
    (path := tmp_path / "a.tar").write_bytes(packed()[: 512 * block] + filling * 512 + packed()[512 * (block + 1) :])
    with pytest.raises(ValueError, match="damaged"):
        list(contents_of(path))
