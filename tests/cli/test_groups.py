"""gensim-glove groups, on files as users save them."""

import csv
import gzip
import io
import json
import shlex
import sys
from pathlib import Path

import pytest
from support import zipf_sentences

from gensim_glove import GloVe, save_vectors
from gensim_glove._cli import grouping, main
from gensim_glove.groups import compare_groups

TEXT = zipf_sentences(180, 40)
ROWS = [
    {"body": " ".join(tokens).title() + ".", "party": ["Red", "=Blue", "Grün"][at // 2 % 3], "speaker": at // 2}
    for at, tokens in enumerate(TEXT)
]
PARTIES, SPEAKERS = ([row[name] for row in ROWS] for name in ("party", "speaker"))
USUAL = "--text-column body --by party --vectors vectors.kv --permutations 50"


@pytest.fixture(scope="module")
def wv():
    return GloVe(TEXT, vector_size=8, epochs=1).wv


def as_csv(rows):
    table = io.StringIO()
    csv.writer(table).writerows([rows[0], *(row.values() for row in rows)])
    return table.getvalue().encode()


@pytest.fixture
def run(wv, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_vectors(wv, "vectors.kv")
    Path("talks.csv").write_bytes(as_csv(ROWS))

    def run(line, status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_csv(ROWS))))
        assert main(["groups", "-q", *shlex.split(line)]) == status
        return capsys.readouterr()[status]

    return run


def test_every_kind_of_table_prints_what_the_library_finds(run, wv):
    Path("saved.csv.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + as_csv(ROWS)))
    Path("talks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    Path("bare.tsv").write_text("".join("\t".join(map(str, row.values())) + "\n" for row in ROWS), encoding="utf-8")
    expected = compare_groups(TEXT, PARTIES, clusters=SPEAKERS, vectors=wv, permutations=50).table(5) + "\n"
    for name in "talks.csv", "saved.csv.gz", "talks.jsonl", "-":
        assert run(f"{name} {USUAL} --clusters speaker --topn 5") == expected
    assert run(f"talks.csv {USUAL} --clusters speaker --topn 5 --delimiter , --header") == expected
    assert run(f"bare.tsv {USUAL} --clusters 2 --topn 5".replace("body", "0").replace("party", "1")) == expected


def test_folders_are_groups(run):
    for number, row in enumerate(ROWS[:60]):
        Path("papers", row["party"]).mkdir(parents=True, exist_ok=True)
        Path("papers", row["party"], f"{number}.txt").write_text(row["body"])
    assert "of 2 words differ at a false discovery rate of 5% (3 groups, 60 documents)" in run(
        "papers --by folder --words W0 'w0 w1'"
    )


def test_the_csv_has_every_word_of_the_chosen_groups(run, wv):
    assert run(f"talks.csv {USUAL} --only =Blue Grün --min-count 10 -o out.csv") == ""
    documents, labels = zip(*(pair for pair in zip(TEXT, PARTIES) if pair[1] != "Red"))
    expected = compare_groups(documents, labels, vectors=wv, permutations=50, min_count=10).to_records()
    with open("out.csv", encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC)) == expected


def test_pooled_words_are_tested_as_one(run, wv):
    expected = compare_groups(TEXT, PARTIES, words=["w0", ["w1", "w2"]], vectors=wv, permutations=50)
    assert run(f"talks.csv {USUAL} --words w0 --pool W1 w2") == f"{expected}\n"


def test_words_stay_text_in_the_csv(wv, tmp_path):
    documents = [["=1+1", "007", *tokens] for tokens in TEXT]
    grouping._write_csv(compare_groups(documents, PARTIES, words=["=1+1", "007"], vectors=wv), tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()
    assert {line.split(",")[0] for line in lines} == {'"word"', '"\'=1+1"', '"007"'}


def test_control_characters_in_labels_are_spelled_out(run):
    rows = (row | {"party": row["party"] + "\x1b[2J\ud800"} for row in ROWS)
    Path("odd.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run(f"odd.jsonl {USUAL} --words w0 -o out.csv")
    for text in run(f"odd.jsonl {USUAL} --words w0"), Path("out.csv").read_text(encoding="utf-8"):
        assert r"in Red\x1b[2J\ud800" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("talks.csv --by parti", "party"),
        ("talks.csv --clusters spaeker", "speaker"),
        ("talks.csv --by speaker", "Too few documents"),
        ("talks.csv --only Red Green", "No document has 'Green'"),
        ("talks.csv -o talks.csv", "also an input"),
        ("talks.csv -o out.xlsx", "should end in .csv"),
        ("gap.csv -o out.csv", "Column party of document 181 is missing"),
        ("gap.csv --only Red Grün --clusters speaker", "Column speaker of document 182 is missing"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_mistakes_are_named_and_write_nothing(run, line, message):
    Path("gap.csv").write_bytes(as_csv([*ROWS, ROWS[0] | {"party": ""}, ROWS[0] | {"speaker": " "}]))
    usual = USUAL.replace("--by party", "") if "--by" in line else USUAL
    assert message in run(f"{usual} {line}", status=1)
    assert not Path("out.csv").exists() and Path("talks.csv").read_bytes() == as_csv(ROWS)
