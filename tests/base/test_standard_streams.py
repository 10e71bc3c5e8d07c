"""Work is not lost because nobody reads its messages, and words are printed whatever the system's encoding."""

import io
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import GOLDEN

from gensim_glove import GloVe, load_vectors, save_vectors
from gensim_glove._cli import main
from gensim_glove._vectors.keyed import keyed_vectors

posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")
TRAIN = ["train", str(GOLDEN / "corpus.txt"), "--workers", "1", "--vector-size", "4", "--epochs", "1"]


@posix
@pytest.mark.parametrize(("flags", "redirection"), [(["--progress"], ""), ([], "2>&- >&-")])
def test_train_writes_its_vectors_when_nobody_listens(flags, redirection, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "gensim_glove", *TRAIN, *flags, "-o", tmp_path / "v.kv"]
    with open(writer, "wb") as unread:
        subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command], stdout=unread, stderr=unread, check=True)
    assert len(load_vectors(tmp_path / "v.kv")) > 10


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_bar_needs_no_standard_error(is_missing, monkeypatch):
    (closed := io.StringIO()).close()
    monkeypatch.setattr(sys, "stderr", None if is_missing else closed)
    assert len(GloVe([list("abcd")] * 9, vector_size=4, epochs=2, workers=1, progress=True).loss_history) == 2


def test_redirected_output_is_utf8(tmp_path, monkeypatch):
    save_vectors(keyed_vectors(["猫", "犬"], np.ones((2, 2), np.float32)), tmp_path / "v.kv")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    assert main(["similar", str(tmp_path / "v.kv"), "猫"]) == 0
    assert printed.getvalue().decode().split() == ["犬", "1.0000"]


@posix
def test_the_command_removes_its_unfinished_files_on_sigterm(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gensim-glove", *TRAIN, "-o", str(tmp_path / "v.kv")])
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    before = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        assert pytest.raises(SystemExit, main).value.code == 128 + signal.SIGTERM
    finally:
        signal.signal(signal.SIGTERM, before)
    assert not os.listdir(tmp_path)
