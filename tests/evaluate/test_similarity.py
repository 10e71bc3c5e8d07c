"""Word similarity, and the report that gathers every test."""

import json
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from gensim_glove.evaluate import evaluate, evaluate_analogies, evaluate_similarity

CLEAN = "tiger\tcat\t7.5\nbook\tpaper\t7.25\nking\tcabbage\t0.5\nking\tqueen\t8\ncat\tunheard\t1\n"


@pytest.fixture(scope="module")
def vectors():
    text = "".join(Path(datapath(name)).read_text("utf-8") for name in ("wordsim353.tsv", "simlex999.txt"))
    keys = list(dict.fromkeys(["TIGER", *text.split(), "he", "she", "his", "her"]))
    keyed = KeyedVectors(8)
    keyed.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 8)))
    return keyed


def save(folder, text, name="pairs.txt"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(("name", "file"), [("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")])
@pytest.mark.parametrize("options", [{}, {"restrict_vocab": 500}, {"case_insensitive": False}])
def test_correlations_and_coverage_are_gensims(vectors, name, file, options):
    pearson, spearman, percent_unknown = vectors.evaluate_word_pairs(datapath(file), **options)
    result = evaluate_similarity(vectors, name, **options)
    assert (result.pearson, result.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-4)
    assert 100 * (1 - result.covered / result.total) == pytest.approx(percent_unknown)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\n", "\t\n"),
        "# A comment, with commas, too\n" + CLEAN,
        'Word 1,Word 2,"Human (mean)"\n,,\n' + CLEAN.replace("\t", ", "),
        CLEAN.replace("\t", ";").replace(".", ","),
    ],
)
def test_pairs_read_the_same_however_they_were_saved(vectors, tmp_path, text):
    expected = evaluate_similarity(vectors, save(tmp_path, CLEAN))
    assert (expected.covered, expected.total) == (4, 5)
    assert evaluate_similarity(vectors, save(tmp_path, text)) == expected


@pytest.mark.parametrize("line", ["cat\tdog\thigh", "cat\tdog\tnan", "cat\t\t3", "cat\tdog"])
def test_a_broken_pair_is_not_skipped_nor_taken_for_a_header(vectors, tmp_path, line):
    for text, number in ((CLEAN + line, 6), (f"{line}\n{CLEAN}", 1)):
        with pytest.raises(ValueError, match=f"pairs.txt, line {number}"):
            evaluate_similarity(vectors, save(tmp_path, text))


def test_the_report_holds_each_test_as_a_table_and_as_json(vectors, tmp_path):
    pairs = [save(tmp_path, CLEAN, "mine.tsv"), save(tmp_path, "no such 1\nwords here 2", "unknown.tsv"), "simlex999"]
    report = evaluate(vectors, pairs=pairs)
    analogies, mine = evaluate_analogies(vectors, method="3CosMul"), evaluate_similarity(vectors, pairs[0])

    data = json.loads(report.to_json())
    assert data["analogies"]["3CosMul"]["sections"]["family"]["covered"] == analogies.sections["family"].covered > 0
    assert data["similarity"]["mine"]["spearman"] == mine.spearman
    assert data["similarity"]["unknown"] == {
        "spearman": None,
        "pearson": None,
        "covered": 0,
        "total": 2,
        "from_spelling": 0,
    }
    rows = [line.split() for line in str(report).splitlines()]
    assert ["similarity,", "mine", f"{100 * mine.spearman:.1f}", "4", "5"] in rows
    assert ["similarity,", "unknown", "-", "0", "2"] in rows


def test_sets_with_one_name_are_both_reported(vectors, tmp_path):
    paths = [save(tmp_path, CLEAN, "pairs.txt"), save(tmp_path, CLEAN, "pairs.tsv")]
    assert list(evaluate(vectors, pairs=paths).similarity) == list(map(str, paths))
    assert list(evaluate(vectors, pairs=paths[0]).similarity) == ["pairs"]
