import gzip
import inspect
import io
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import AWKWARD, GOLDEN, LEE, cells_of, run_python

from gensim_glove import Cooccurrence, GloVe, load_vectors, save_vectors
from gensim_glove._cli import main
from gensim_glove._cli.parser import build_parser

CORPUS = GOLDEN / "corpus.txt"
OPTIONS = "--min-count 2 --vector-size 8"
COMMANDS = (
    "train count similar convert evaluate compare groups plot index add remove search duplicates stanford".split()
)


@pytest.fixture(scope="module")
def expected():
    return GloVe(corpus_file=CORPUS, min_count=2, vector_size=8).wv


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_bytes(CORPUS.read_bytes())
    return tmp_path


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(line, stdin=b"", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            returned = main(shlex.split(line.replace(os.sep, "/")))
        except SystemExit as stop:
            returned = stop.code
        out, err = capsys.readouterr()
        assert returned == status, err
        return err if status else out

    return run


def assert_holds(path, vectors):
    loaded = load_vectors(path)
    assert loaded.index_to_key == vectors.index_to_key
    np.testing.assert_array_equal(loaded.vectors, vectors.vectors)


@pytest.mark.parametrize("suffix", [".txt", ".vec", ".bin", ".kv", ".model", ".txt.gz"])
def test_train_writes_what_the_library_gives(cli, expected, suffix):
    assert cli(f"train corpus.txt -o out{suffix} {OPTIONS}") == ""
    assert_holds(f"out{suffix}", expected)


def test_train_reads_every_kind_of_input(cli, expected, folder):
    lines = CORPUS.read_bytes().splitlines(keepends=True)
    (folder / "parts").mkdir()
    (folder / "parts/a.txt").write_bytes(b"".join(lines[:20]))
    (folder / "parts/b.txt.gz").write_bytes(gzip.compress(b"".join(lines[20:])))
    cli("count corpus.txt -o saved --min-count 2")
    windows_text = b"\xef\xbb\xbf" + b"".join(lines).replace(b"\n", b"\r\n")
    for source, stdin in (
        ("parts", b""),
        ("-", windows_text),
        ("- parts/b.txt.gz", b"".join(lines[:20])),
        ("saved", b""),
    ):
        cli(f"train {source} -o out.kv {OPTIONS}", stdin)
        assert_holds("out.kv", expected)


def test_options_reach_the_model(cli, expected):
    save_vectors(expected, "start.vec")
    cli("train corpus.txt -o out.model --paper --epochs 2 --no-symmetric --pretrained start.vec --checkpoint run")
    model = GloVe.load("out.model")
    assert (model.window, model.epochs, model.symmetric, model.vector_size) == (10, 2, False, 8)
    assert os.listdir("run")


def test_every_plain_argument_is_an_option(cli):
    not_options = {
        "sentences",
        "corpus_file",
        "cooccurrence",
        "client",
        "hashfxn",
        "trim_rule",
        "callbacks",
        "weighting",
    }
    for name, argument in inspect.signature(GloVe).parameters.items():
        if name not in not_options:
            value = (
                []
                if isinstance(argument.default, bool) or name == "subwords"
                else [argument.default if isinstance(argument.default, str) else "1"]
            )
            line = ["train", "in", "-o", "out", f"--{name.replace('_', '-')}", *value]
            assert name in build_parser().parse_args(line)


def test_tokenize(cli):
    cli("count - --tokenize --min-count 1 --window 1 -o counts", "The café's open.\nTHE CAFÉ!".encode())
    counts = Cooccurrence.load("counts")
    assert set(counts) == {"the", "café", "s", "open"}
    assert counts["the", "café"] == 2


def test_counts_add_up(cli):
    cli("count corpus.txt --paper -o a.counts")
    cli("count a.counts a.counts -o b.counts")
    single = cells_of(Cooccurrence.from_corpus(corpus_file=CORPUS))
    assert cells_of(Cooccurrence.load("b.counts")) == {pair: 2 * count for pair, count in single.items()}


def test_partial_counts_add_up_to_the_words_of_the_whole(cli):
    cli("count corpus.txt --partial -o a.counts")
    cli("train a.counts a.counts --min-count 6 --vector-size 4 --epochs 1 -o sum.kv")
    assert set(load_vectors("sum.kv").key_to_index) == set(Cooccurrence.from_corpus(corpus_file=CORPUS, min_count=3))


def test_similar(cli, expected):
    save_vectors(expected, "v.txt")
    a, b, c = expected.index_to_key[:3]
    for words, answer in (a, expected.most_similar(a)), (f"{a} {b} --minus {c}", expected.most_similar([a, b], [c])):
        assert cli(f"similar v.txt {words} -n 3").splitlines() == [f"{word}\t{cos:.4f}" for word, cos in answer[:3]]


def test_unicode_errors_is_a_flag(cli, folder):
    (folder / "cut.vec").write_bytes(b"2 2\nsun 1.0 0.0\nse\xd0 1.0 0.0\n")
    assert "unicode_errors='replace'" in cli("similar cut.vec sun", status=1)
    assert cli("similar cut.vec sun --unicode-errors ignore") == "se\t1.0000\n"
    assert "3CosAdd" in cli("evaluate cut.vec --unicode-errors replace")


def test_convert_vectors(cli, expected):
    save_vectors(expected, "v.txt")
    cli("convert v.txt v.bin")
    cli("convert v.bin -o v.vec --limit 5")
    np.testing.assert_array_equal(KeyedVectors.load_word2vec_format("v.vec").vectors, expected.vectors[:5])


def test_convert_stanford_files(cli, folder):
    records = GOLDEN / "cooccurrence.sym-weighted.bin"
    cli(f"convert {GOLDEN}/cooccurrence.shuf.bin --vocab {GOLDEN}/vocab.txt -o a.counts")
    cli("convert a.counts --vocab vocab.txt -o records.bin")
    assert (folder / "records.bin").read_bytes() == records.read_bytes()
    assert (folder / "vocab.txt").read_bytes() == (GOLDEN / "vocab.txt").read_bytes()
    cli(f"convert {GOLDEN}/vectors.bin --vocab vocab.txt --gradsq {GOLDEN}/gradsq.bin -o run.model")
    theirs = load_vectors(GOLDEN / "vectors.txt").vectors[:-1]
    np.testing.assert_allclose(GloVe.load("run.model").wv.vectors, theirs, atol=1e-6)


def test_evaluate_compare_and_plot(cli, folder):
    cli(f"train {LEE} --tokenize -o lee.model --vector-size 10")
    assert "3CosAdd" in cli("evaluate lee.model")
    assert json.loads(cli("evaluate lee.model --pairs simlex999 --json"))
    assert "svd-l" in cli(f"compare {LEE} --tokenize --methods glove svd-l --vector-size 10")
    for kind in "--neighbors police", "--pair man woman --pair he she", "--loss":
        cli(f"plot lee.model {kind} -o picture.png")
        assert (folder / "picture.png").read_bytes().startswith(b"\x89PNG")
        (folder / "picture.png").unlink()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train missing.txt -o v.kv", "no file or folder missing.txt"),
        ("train corpus.txt -o v.csv", "End its name in"),
        ("train corpus.txt -o nowhere/v.kv", "does not exist"),
        ("train corpus.txt -o corpus.txt", "also an input"),
        ("train corpus.txt -o v.kv --workers 0", "workers"),
        ("train corpus.txt -o v.kv --min-count 999", "min_count=999"),
        ("train corpus.txt -o v.kv --alpha 100", "diverged"),
        ("train corpus.txt -o v.kv --vector 5", "unrecognized"),
        ("train corpus.txt -o v.kv --encoding nonsense", "encoding"),
        ("train - -o v.kv", "Standard input is not"),
        ("train saved -o v.kv --window 3", "counted already"),
        ("train saved corpus.txt -o v.kv", "cannot be mixed"),
        ("train saved -o v.bin", "'new york'"),
        (f"train {AWKWARD}/corpus/latin1.txt -o v.kv", "line 3"),
        (f"train {AWKWARD}/corpus/truncated.txt.gz -o v.kv", "ends early"),
        (f"similar {GOLDEN}/vectors.txt nonesuch", "no vector for 'nonesuch'"),
        ("similar missing.kv word", "missing.kv"),
        ("similar saved word", "Expected vectors"),
        ("convert saved v.txt", "--vocab"),
        (f"convert {GOLDEN}/cooccurrence.shuf.bin v.txt", "line 1. Expected vectors"),
        (f"plot {GOLDEN}/vectors.txt --loss -o v.png", "without their loss"),
        ("", "required"),
        ("similar v.kv the --bad\x1b", "unrecognized"),
    ],
)
def test_a_mistake_gives_one_line(cli, line, message):
    Cooccurrence.from_scipy(np.ones((2, 2)), ["new york", "city"]).save("saved")
    error = cli(line, b"\xff\xfe", status=2 if message in ("unrecognized", "required") else 1)
    assert message in error.splitlines()[-1]
    assert error.splitlines()[-1].startswith("gensim-glove: error: ") and "\x1b" not in error
    assert sorted(os.listdir()) == ["corpus.txt", "saved"]


@pytest.mark.parametrize("command", ["", *COMMANDS, "stanford glove"])
def test_the_examples_in_the_help_parse(cli, command):
    examples = cli(f"{command} --help").split("examples:\n")[1].splitlines()
    assert examples
    for example in examples:
        if "--help" not in example:
            assert build_parser().parse_args(shlex.split(example.split("<")[0])[1:]).handler


def test_help_imports_nothing_heavy():
    code = "import sys, gensim_glove._cli as cli; cli.build_parser(['-h']).format_help(); print('numpy' in sys.modules)"
    assert run_python(code).stdout == "False\n"


def test_log_lines_in_a_pipe_and_bars_in_a_terminal():
    command = [sys.executable, "-m", "gensim_glove", "train", "corpus.txt", "-o", "v.kv"]
    piped = subprocess.run(command, capture_output=True, check=True)
    assert b"epoch 5/5" in piped.stderr
    assert b"%|" not in piped.stderr
    assert piped.stdout == b""

    pty, termios, fcntl = (pytest.importorskip(name) for name in ("pty", "termios", "fcntl"))
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, np.array([24, 120, 0, 0], np.uint16).tobytes())
    subprocess.run(command, stderr=terminal, check=True)
    assert b"training: 100%|" in os.read(screen, 1 << 16)


def test_an_unknown_encoding_gives_one_line(cli, capsys):
    cli(f"train corpus.txt {OPTIONS} -o v.txt")
    assert main(["similar", "v.txt", "the", "--encoding", "utf9"]) == 1
    assert "'utf9' is unknown" in capsys.readouterr().err


@pytest.mark.filterwarnings("default")
def test_advice_is_shown_once(capsys):
    assert not main(f"train corpus.txt {OPTIONS} --paper --epochs 1 -o out.kv".split())
    assert capsys.readouterr().err.count("gensim-glove: warning: Training has learnt next to nothing") == 1


def test_an_error_cannot_steer_the_terminal(cli):
    error = cli("train '\x1b[31mred\x9b\u202e\r.txt' -o v.kv", status=1)
    assert r"\x1b[31mred\x9b\u202e\r.txt" in error and error[:-1].isprintable()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize(
    "line",
    [
        "train corpus.txt -o hard.txt",
        "train corpus.txt -o soft.txt",
        "train soft.txt -o ./corpus.txt",
        "train - -o corpus.txt",
        "train texts -o texts/deep/a.txt",
        "train v.metadata.tsv -o v.tsv",
        "train corpus.txt --pretrained v.tsv -o v.metadata.tsv",
        "train v.model2vec/tokenizer.json -o v.model2vec",
        "train corpus.txt --checkpoint run.kv -o run.kv",
        "count corpus.txt -o corpus.txt",
        "convert v.tsv v.metadata.tsv",
        "convert saved --vocab saved -o records.bin",
        "convert saved --vocab both.txt -o both.txt",
        "convert vectors.bin --vocab corpus.txt -o corpus.txt",
        "groups table.csv --by party -o table.csv",
        "plot v.svg --neighbors the -o v.svg",
    ],
)
def test_no_output_replaces_an_input_or_another_output(capsys, monkeypatch, folder, expected, line):
    os.link("corpus.txt", "hard.txt")
    os.symlink("corpus.txt", "soft.txt")
    os.makedirs("texts/deep")
    for name in "texts/deep/a.txt", "table.csv", "v.svg":
        (folder / name).write_text("the 0.5 1.5\nof 2.5 1.5\n")
    for name in "v.tsv", "v.model2vec":
        save_vectors(load_vectors("v.svg"), name)
    Cooccurrence.from_scipy(np.ones((2, 2)), ["a", "b"]).save("saved")
    before = files_in(folder)
    with open("corpus.txt") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert main(line.split()) == 1
    assert re.search("also an input|two outputs", capsys.readouterr().err)
    assert files_in(folder) == before


def test_an_older_output_beside_the_inputs_is_replaced(cli, expected):
    for options in "--vector-size 4 --epochs 1", OPTIONS:
        cli(f"train . -o .hidden.kv -q {options}")
    assert_holds(".hidden.kv", expected)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o v.txt.xz", "lzma"),
        ("-o locked.txt", "read-only"),
        ("-o folder.tsv", "folder.metadata.tsv: it is a folder"),
        (f"-o {'v' * 300}.txt", "Cannot write vvv"),
        (f"-o {'v' * 250}.tsv", r"Cannot write v+\.metadata"),
        ("-o v.bin --fasttext --bucket 0", "allow none"),
        ("-o v.bin --fasttext --max-n 0", "allow none"),
        ("-o v.bin --fasttext", "zero byte"),
        ("-o v.tsv", "blank line"),
    ],
    ids=lambda value: value[:30],
)
def test_what_would_stop_the_save_stops_the_training(cli, monkeypatch, folder, caplog, flags, message):
    monkeypatch.setitem(sys.modules, "lzma", None)
    monkeypatch.setattr(
        os, "access", lambda path, _: os.path.exists(path) and path != Path("locked.txt")
    )  # Even as root.
    (folder / "locked.txt").touch()
    (folder / "folder.metadata.tsv").mkdir()
    assert re.search(message, cli(f"train - {flags}", "a \ufeff b\0 c\n".encode() * 9, status=1))
    assert "epoch 1" not in caplog.text
