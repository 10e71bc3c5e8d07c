"""`gensim-glove stanford` and `gensim_glove.stanford`, against files that Stanford's programs wrote."""

import io
import os
import re
import shlex
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import AWKWARD, GOLDEN, RECORD, fifo, learns_little

from gensim_glove import Cooccurrence, GloVe, load_vectors, stanford
from gensim_glove._base.resources import Resources
from gensim_glove._cli import main
from gensim_glove._model.glove import parameters_of
from gensim_glove._stanford.shuffling import shuffled

CORPUS, VOCAB = (GOLDEN / "corpus.txt").read_bytes(), (GOLDEN / "vocab.txt").read_bytes()
RECORDS = (GOLDEN / "cooccurrence.sym-weighted.bin").read_bytes()
GLOVE = "glove -vector-size 8 -seed 1 -x-max 10"


@pytest.fixture
def tool(capsysbinary, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vocab.txt").write_bytes(VOCAB)
    (tmp_path / "cooccurrence.shuf.bin").write_bytes(RECORDS)

    def run(line, stdin=b"", fails=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(["stanford", *shlex.split(line.replace(os.sep, "/"))])
        except SystemExit as stop:
            status = stop.code
        out, err = capsysbinary.readouterr()
        assert bool(status) == fails, err
        return err.decode() if fails else out

    return run


def parameters(path):
    return np.fromfile(path).reshape(2, 67, 9)


@pytest.mark.parametrize("corpus", [CORPUS, b"\xef\xbb\xbf" + CORPUS.replace(b"\n", b"\r\n").replace(b" ", b" \t")])
def test_vocab_count(tool, corpus):
    assert tool("vocab_count -min-count 2", corpus) == VOCAB


def test_the_first_of_a_repeated_flag_counts(tool):
    assert tool("vocab_count -max-vocab 3 -max-vocab 9", CORPUS).splitlines() == VOCAB.splitlines()[:3]


def test_ties_compare_signed_bytes(tool):
    assert tool("vocab_count", "z cafe caf café Z é".encode()).decode().split()[::2] == "é Z café caf cafe z".split()


@pytest.mark.parametrize(
    ("corpus", "kept"),
    [
        (
            "zebra émile apple the mango the über kiwi fig naïve yam date lime plum pear",
            "the émile über apple date lime mango naïve zebra",
        ),
        # These two words share a bucket of the C program's table.
        ("w12 w15128", "w12"),
        ("w15128 w12", "w15128"),
        ("w12 w15128 w15128 w12", "w12"),
        ("w12 w15128 w12 w15128", "w15128"),
    ],
)
def test_max_vocab_keeps_the_tied_words_that_the_c_program_kept(tool, corpus, kept):
    assert tool(f"vocab_count -max-vocab {len(kept.split())}", corpus.encode()).decode().split()[::2] == kept.split()


@learns_little
def test_glove_reads_each_file_once(tool, tmp_path):
    with fifo(tmp_path / "words", VOCAB), fifo(tmp_path / "records", RECORDS):
        tool(f"{GLOVE} -iter 1 -vocab-file words -input-file records -save-file piped")
    tool(f"{GLOVE} -iter 1")
    assert (tmp_path / "piped.txt").read_bytes() == (tmp_path / "vectors.txt").read_bytes()


def test_long_words_are_cut_as_stanford_cuts_them(tool, tmp_path):
    corpus = b"x" * 999 + b"a " + b"x" * 999 + b"b " + b"y" * 998 + "é".encode() + b" nul\0led"
    vocab = tool("vocab_count", corpus)
    assert vocab == b"x" * 999 + b" 2\nnul 1\n" + b"y" * 998 + b" 1\n"
    (tmp_path / "vocab.txt").write_bytes(vocab)
    records = np.frombuffer(tool("cooccur -window-size 1 -symmetric 0", corpus), RECORD)
    assert records.tolist() == [(1, 1, 1), (1, 3, 1), (3, 2, 1)]


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(b"ab \t\n\r\x0b\x0c\x1c\x85\xa0\xc2\xff"), max_size=40).map(bytes))
def test_only_space_tab_and_line_feed_separate(tool, corpus):
    lines = tool("vocab_count", corpus).split(b"\n")[:-1]
    found = {word: int(count) for word, count in (line.split(b" ") for line in lines)}
    assert found == Counter(re.findall(b"[^ \t\n]+", corpus.replace(b"\r", b"")))


@pytest.mark.parametrize("symmetric", [0, 1])
@pytest.mark.parametrize("weighted", [0, 1])
def test_cooccur(tool, symmetric, weighted):
    flags = f"-symmetric {symmetric} -distance-weighting {weighted} -memory 0.1 -max-product 30 -overflow-length 200"
    ours = np.frombuffer(tool(f"cooccur -window-size 5 {flags}", CORPUS), RECORD)
    name = f"cooccurrence.{['asym', 'sym'][symmetric]}-{['flat', 'weighted'][weighted]}.bin"
    theirs = np.fromfile(GOLDEN / name, RECORD)
    assert ours[["i", "j"]].tolist() == theirs[["i", "j"]].tolist()
    np.testing.assert_allclose(ours["x"], theirs["x"], rtol=1e-14)


def test_shuffle(tool):
    first, again, other = (tool(f"shuffle {flags}", RECORDS) for flags in ("-seed 1", "-seed 1 -array-size 5", ""))
    assert RECORDS != first == again != other
    assert np.sort(np.frombuffer(first, RECORD)).tobytes() == RECORDS


def test_a_shuffle_of_several_chunks_is_uniform():
    chunks, resources = [np.arange(2), np.arange(2, 3), np.arange(3, 4)], Resources.check()
    orders = Counter(tuple(np.concatenate(list(shuffled(chunks, seed, resources)))) for seed in range(2400))
    assert len(orders) == 24
    assert 65 < min(orders.values()) <= max(orders.values()) < 135


@learns_little
def test_glove_reaches_the_golden_loss_and_writes_every_file(tool):
    tool(f"{GLOVE} -iter 10 -binary 2 -save-gradsq 1 -save-init-param 1 -checkpoint-every 5 -write-header 1")
    epochs = "", ".000", ".005", ".010"
    names = {
        prefix + epoch + suffix for prefix in ("vectors", "gradsq") for epoch in epochs for suffix in (".bin", ".txt")
    }
    assert set(os.listdir()) == names | {"vocab.txt", "cooccurrence.shuf.bin"}

    def loss(values):
        records = np.frombuffer(RECORDS, RECORD)
        w, c = values[0, records["i"] - 1], values[1, records["j"] - 1]
        errors = (w[:, :-1] * c[:, :-1]).sum(axis=1) + w[:, -1] + c[:, -1] - np.log(records["x"])
        return np.mean(np.minimum(records["x"] / 10, 1) ** 0.75 * errors**2)

    assert loss(parameters("vectors.bin")) == pytest.approx(loss(parameters(GOLDEN / "vectors.bin")), rel=0.05)
    text = load_vectors("vectors.txt")
    assert text.index_to_key == load_vectors(GOLDEN / "vectors.txt").index_to_key
    np.testing.assert_allclose(text.vectors[:-1], parameters("vectors.bin").sum(axis=0)[:, :-1], atol=1e-6)


def test_glove_starts_from_stanfords_files(tool):
    start = f"-load-init-param 1 -init-param-file {GOLDEN}/vectors.bin"
    start += f" -load-init-gradsq 1 -init-gradsq-file {GOLDEN}/gradsq.bin"
    tool(f"{GLOVE} {start} -iter 0 -binary 1 -gradsq-file sums")
    np.testing.assert_allclose(parameters("vectors.bin"), parameters(GOLDEN / "vectors.bin"), rtol=1e-6)
    np.testing.assert_allclose(parameters("sums.bin") - 1, parameters(GOLDEN / "gradsq.bin") - 1, rtol=1e-6)


@pytest.mark.parametrize(("model", "width"), [(0, 18), (1, 8), (2, 8), (3, 16)])
@learns_little
def test_glove_columns(tool, model, width):
    tool(f"{GLOVE} -iter 1 -model {model} -write-header 1")
    assert load_vectors("vectors.txt").vectors.shape == (68, width)


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("vocab_count -min-cout 2", CORPUS, "unknown flag -min-cout"),
        ("vocab_count -min 2", CORPUS, "unknown flag -min"),
        ("vocab_count -min-count", CORPUS, "expected one argument"),
        ("vocab_count", b"a <unk> b", "<unk>"),
        ("vocab_count", (AWKWARD / "corpus/clean.txt.gz").read_bytes(), "compressed"),
        ("vocab_count", (AWKWARD / "corpus/utf16.txt").read_bytes(), "UTF-16"),
        ("cooccur", b"none of these\n", "no co-occurring pairs"),
        (f"cooccur -vocab-file {AWKWARD}/counts/vocab-duplicate.txt", CORPUS, "duplicate"),
        ("shuffle", RECORDS[:-3], "incomplete"),
        ("shuffle", b"", "no records"),
        ("glove -threads 0", b"", "-threads"),
        ("glove -x-max 0", b"", "-x-max"),
        ("glove -save-file vocab", b"", "also an input"),
        ("glove -load-init-param 1 -init-param-file vectors.bin -binary 1", b"", "also an input"),
        ("glove -gradsq-file vectors", b"", "two outputs"),
        ("glove -eta 100", b"", "diverged"),
        ("glove -save-file nowhere/vectors", b"", "does not exist"),
        (f"glove -vocab-file {AWKWARD}/counts/vocab.txt", b"", "outside 1..14"),
        (f"glove -load-init-param 1 -init-param-file {GOLDEN}/vectors.bin", b"", "vector size of 8, not 50"),
        (f"{GLOVE} -load-init-gradsq 1 -init-gradsq-file {GOLDEN}/vectors.bin", b"", "not a gradsq"),
    ],
    ids=lambda value: value if isinstance(value, str) and "/" not in value else "",
)
def test_mistakes_are_errors(tool, line, stdin, message):
    assert message in tool(line, stdin, fails=True)
    assert sorted(os.listdir()) == ["cooccurrence.shuf.bin", "vocab.txt"]


@learns_little
def test_a_run_of_stanfords_continues_as_a_model():
    model = stanford.load_model(GOLDEN / "vocab.txt", GOLDEN / "vectors.bin", GOLDEN / "gradsq.bin", x_max=10)
    assert model.wv.index_to_key == VOCAB.decode().split()[::2]
    model.train(
        cooccurrence=Cooccurrence.from_stanford(GOLDEN / "vocab.txt", GOLDEN / "cooccurrence.shuf.bin"), epochs=1
    )
    assert model.loss_history == [pytest.approx(0.045397, rel=0.06)]  # Stanford's last cost; a new run starts at 0.069.


@learns_little
def test_settings_that_the_files_lack_are_not_made_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not main(["convert", str(GOLDEN / "vectors.bin"), "--vocab", str(GOLDEN / "vocab.txt"), "-o", "run.model"])
    model = GloVe.load("run.model")
    assert (model.x_max, model.window, model.min_count) == (None, None, int(VOCAB.split()[-1]))
    for name, value in ("x_max", 10), ("window", 15):
        with pytest.raises(TypeError, match=f"None for {name}.*Stanford"):
            model.train(corpus_file=GOLDEN / "corpus.txt", total_words=model.corpus_total_words, epochs=1)
        setattr(model, name, value)
    model.train(corpus_file=GOLDEN / "corpus.txt", total_words=model.corpus_total_words, epochs=1)
    assert len(model.loss_history) == 1


@pytest.mark.parametrize("suffix", [".bin", ".txt"])
@learns_little
def test_a_model_survives_stanfords_files(tmp_path, suffix):
    model = GloVe.paper(corpus_file=GOLDEN / "corpus.txt", vector_size=7, min_count=2, epochs=3)
    model.wv.vectors[0] += 1
    paths = [tmp_path / name for name in ("vocab.txt", f"vectors{suffix}", f"gradsq{suffix}")]
    stanford.save_model(model, *paths, columns=0)
    loaded = stanford.load_model(*paths, vector_size=7)
    assert loaded.wv.index_to_key == model.wv.index_to_key
    np.testing.assert_allclose(loaded.wv.vectors, model.wv.vectors, atol=2e-6)
    np.testing.assert_allclose(parameters_of(loaded).bias_sums, parameters_of(model).bias_sums, atol=2e-6)


def test_what_cannot_be_moved_is_refused(tmp_path):
    with pytest.raises(ValueError, match="-model 0"):
        stanford.load_model(GOLDEN / "vocab.txt", GOLDEN / "vectors.txt")
    with pytest.raises(ValueError, match="-model 0"):
        stanford.load_model(GOLDEN / "vocab.txt", GOLDEN / "vectors.txt", vector_size=8)
    model = GloVe(corpus_file=GOLDEN / "corpus.txt", vector_size=7)
    with pytest.raises(ValueError, match="coordinate"):
        stanford.save_model(model, tmp_path / "vocab.txt", tmp_path / "vectors.bin", tmp_path / "gradsq.bin")
    assert not os.listdir(tmp_path)
