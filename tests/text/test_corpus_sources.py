"""Archives, pipes, folders and tables as corpora, in Python and on the command line."""

import csv
import gzip
import io
import os
import pickle
import shlex
import sys
import tarfile
import threading
import zipfile
from functools import partial

import numpy as np
import pytest
from support import ANY_PORT, LEE, assert_same_model, write_corpus, zipf_sentences

from gensim_glove import Documents, GloVe, load_vectors, save_vectors, tokenize
from gensim_glove._cli import main
from gensim_glove._cli.parser import build_parser
from gensim_glove._text.corpus import FileCorpus
from gensim_glove._text.words import words_in

SENTENCES = zipf_sentences()
SMALL = {"vector_size": 8, "epochs": 1}
OPTIONS = "--vector-size 8 --epochs 1 -q"
with open(LEE, encoding="utf-8") as file:
    RAW = file.readlines()[:60] + ["İstanbul H1N1 भारत\n"] * 6


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "corpus.txt", SENTENCES)
    (tmp_path / "raw.txt").write_text("".join(RAW), encoding="utf-8")
    with open("raw.csv", "w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([("id", "body"), *enumerate(RAW)])
    return tmp_path


@pytest.fixture(scope="module")
def expected():
    return GloVe(SENTENCES, **SMALL)


@pytest.fixture
def train(monkeypatch):
    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        assert main(shlex.split(f"train {OPTIONS} {line} -o out.kv")) == 0
        return load_vectors("out.kv")

    return run


def assert_same_vectors(first, second):
    assert first.index_to_key == second.index_to_key
    np.testing.assert_array_equal(first.vectors, second.vectors)


def feed(fifo, content):
    if not hasattr(os, "mkfifo"):
        pytest.skip("This system has no FIFOs.")
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[content], daemon=True).start()
    return fifo


def test_archives_give_the_text_of_their_files(folder, expected):
    parts = write_corpus(folder / "a.txt", SENTENCES[:99]), write_corpus(folder / "b.txt", SENTENCES[99:])
    with zipfile.ZipFile("c.zip", "w", zipfile.ZIP_DEFLATED) as zipped, tarfile.open("c.tar.gz", "w:gz") as tarred:
        for part in parts:
            zipped.write(part, part.name)
            tarred.add(part, part.name)
    for name in "c.zip", "c.tar.gz":
        assert_same_model(GloVe(corpus_file=name, **SMALL), expected)
    (folder / "cut.tar").write_bytes(gzip.decompress((folder / "c.tar.gz").read_bytes())[:3000])
    with pytest.raises(ValueError, match="cut.tar.*ends early"):
        GloVe(corpus_file="cut.tar")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,body\n1,text\n", "is a table.*--text-column"),
        ("a.jsonl.gz", gzip.compress(b'{"a": 1}'), "is a table"),
        ("a", b'{"body": "a\\nthe"}\n', "is a table"),
        ("a", b"PAR1\x15\x04", "is a table"),
        ("a.docx", b"PK\x03\x04", "is not text.*Office"),
        ("a.txt", gzip.compress(b"text"), "is not text.*compressed"),
        ("a.txt", tarfile.TarInfo("a").tobuf(), "is not text.*archive"),
    ],
    ids=range(7),
)
def test_what_is_not_text_is_refused_as_what_it_is(folder, name, content, message, encoding):
    (folder / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        GloVe(corpus_file=name, encoding=encoding)


def test_the_home_folder_and_a_checkpoint_inside_the_corpus(folder, monkeypatch, expected):
    (texts := folder / "texts").mkdir()
    for number, sentence in enumerate(SENTENCES):
        write_corpus(texts / f"{number:03}.txt", [sentence])
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(folder))
    for _ in range(2):
        assert_same_model(GloVe(corpus_file="~/texts", checkpoint=texts / "run", **SMALL), expected)


@pytest.mark.parametrize("options", [{}, {"max_vocab_size": 300}, {"encoding": "latin-1"}])
def test_a_fifo_in_python(folder, options):
    fifo = feed(folder / "fifo", (folder / "corpus.txt").read_bytes())
    assert_same_model(GloVe(corpus_file=fifo, **options, **SMALL), GloVe(SENTENCES, **options, **SMALL))


@pytest.mark.parametrize(
    "line",
    [
        "raw.txt",
        "raw.txt --tokenize",
        "raw.txt --max-vocab-size 900",
        "raw.txt --tokenize --phrases",
        "raw.txt --pretrained start.kv --keep-pretrained",
        "raw.csv --text-column body --phrases",
    ],
)
def test_pipes_give_what_the_file_gives(folder, train, expected, line):
    save_vectors(expected.wv, "start.kv")
    name, _, options = line.partition(" ")
    content, from_file = (folder / name).read_bytes(), train(line)
    assert_same_vectors(train(f"- {options}", content), from_file)
    assert_same_vectors(train(f"{feed(folder / 'fifo', content).name} {options}"), from_file)


@pytest.mark.parametrize(
    "content",
    [
        b'id,body\r\n1,"One, two\nthree"\r\n2,Four five\r\n',
        b"sep=;\nid;body\n1;One two\n",
        b'"body"\t"by"\n"1"\t"One two"\t"x"\n',
        b"1790\tnone\tfellow citizens of the senate\n" * 3000,
    ],
    ids=range(4),
)
def test_a_table_on_a_pipe_is_not_prose(monkeypatch, capsys, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert main("train - --tokenize -o out.kv".split()) == 1
    assert "Standard input is a table" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["Yes, sir", "yes\tsir", "\tYes sir", "yes , sir"])
def test_even_lines_of_prose_on_a_pipe_are_no_table(train, line):
    assert set(train("- --tokenize", f"{line}\n".encode() * 9).index_to_key) == {"yes", "sir"}


def test_text_columns_add_up(train):
    joined = GloVe([tokenize(f"{n} {text}") for n, text in enumerate(RAW)], min_count=1, **SMALL).wv
    assert_same_vectors(train("raw.csv --text-column id --text-column body --min-count 1"), joined)


@pytest.mark.parametrize(
    "line",
    [
        "train a -o b.kv --output c.kv",
        "train a -o b.kv --window 2 --window 3",
        "count a -o b --symmetric --no-symmetric",
        "evaluate a --questions b --questions c",
        "plot a -o b.png --neighbors c --neighbors d",
    ],
)
def test_no_flag_replaces_an_earlier_one(capsys, line):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "given twice" in capsys.readouterr().err


def test_repeated_lists_add_up():
    options = build_parser().parse_args("similar v a --minus b c --negative d -n 3 -n 3".split())
    assert (options.minus, options.topn) == (["b", "c", "d"], 3)


def test_a_link_in_an_archive_is_not_dropped():
    (link := tarfile.TarInfo("b.txt")).type = tarfile.LNKTYPE
    with tarfile.open("c.tar", "w") as archive:
        archive.addfile(link)
    with pytest.raises(ValueError, match="b.txt in c.tar is a link"):
        GloVe(corpus_file="c.tar")


def test_a_file_may_carry_another_way_to_spell_words(folder):
    (folder / "a.txt").write_text("İki İki.\n" * 5, encoding="utf-8")
    corpus = FileCorpus.of_files([folder / "a.txt"], "utf-8", partial(words_in, fold=bytes), one_pass=True)
    corpus = pickle.loads(pickle.dumps(corpus))
    assert list(corpus) == [["İki", "İki"]] * 5
    assert list(GloVe().count(corpus)) == ["İki"]


def test_compare_reads_a_pipe_many_times(folder, capsys):
    fifo = feed(folder / "fifo", (folder / "raw.txt").read_bytes())
    (folder / "q.txt").write_text("he his they their")
    options = "--tokenize --methods glove cbow lsa --vector-size 8 --questions q.txt --workers 1 -q"
    assert main(["compare", fifo.name, *options.split()]) == 0
    assert "lsa" in capsys.readouterr().out


def test_the_options_for_raw_text(train):
    assert_same_vectors(train("raw.csv --text-column body"), GloVe(list(map(tokenize, RAW)), **SMALL).wv)
    phrased = GloVe(Documents(RAW, phrases=True), **SMALL).wv
    assert_same_vectors(train("raw.csv --text-column body --phrases"), phrased)
    assert "h1n1" in train("raw.csv --text-column 1")


def test_pairs_of_numbers_can_be_tokens():
    walks = np.random.default_rng(0).integers(3, size=(20, 12, 2)).tolist()
    assert len(GloVe().count([list(map(tuple, walk)) for walk in walks])) == 9
    with pytest.raises(TypeError, match="from_bow"):
        GloVe([[(0, 1), (4, 2)], [(1, 1), (2, 1)]])


def test_a_cluster_tokenises_files_itself(train):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="inproc", **ANY_PORT) as cluster:
        remote = train(f"raw.txt --tokenize --scheduler {cluster.scheduler_address}")
    assert_same_vectors(remote, GloVe(list(map(tokenize, RAW)), **SMALL).wv)
