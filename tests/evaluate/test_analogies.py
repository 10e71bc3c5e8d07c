import gzip
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_glove.evaluate import _analogies, evaluate_analogies

WORDS = [f"word{n}" for n in range(30)]


def keyed(keys, matrix):
    vectors = KeyedVectors(np.shape(matrix)[1])
    vectors.add_vectors(keys, matrix)
    return vectors


def cased_vectors(spellings):
    """Each word in several spellings that lie close together, as in vectors trained on cased text."""
    rng = np.random.default_rng(spellings)
    styles = ["word", "Word", "WORD", "wOrd", "woRd", "worD", "WOrd"][:spellings]
    centres = rng.normal(size=(len(WORDS), 6))
    keys = np.array([word.replace("word", style) for style in styles for word in WORDS])
    matrix = np.concatenate([centres + 0.3 * rng.normal(size=centres.shape) for _ in styles])
    order = rng.permutation(len(keys))
    return keyed(keys[order].tolist(), matrix[order])


@pytest.fixture
def questions(tmp_path):
    rng = np.random.default_rng(0)
    lines = []
    for section in ("family", "gram1-plural"):
        lines += [f": {section}", *(" ".join(rng.choice([*WORDS, "absent"], 4)) for _ in range(500))]
    path = tmp_path / "questions.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(_analogies, "_CANDIDATES_PER_BLOCK", 17)
    monkeypatch.setattr(_analogies, "_QUESTIONS_PER_PASS", 301)


@pytest.mark.parametrize("spellings", [1, 3, 7])
@pytest.mark.parametrize("share_kept", [1, 0.7])
@pytest.mark.parametrize("case_insensitive", [True, False])
def test_the_same_questions_are_right_as_in_gensim(questions, small_blocks, spellings, share_kept, case_insensitive):
    vectors = cased_vectors(spellings)
    options = {"restrict_vocab": int(share_kept * len(vectors)), "case_insensitive": case_insensitive}
    score, (semantic, syntactic, total) = vectors.evaluate_word_analogies(questions, **options)
    result = evaluate_analogies(vectors, questions, **options)

    fold = str.upper if case_insensitive else str
    right = [tuple(map(fold, words)) for words, answer in result.answers if answer and fold(answer) == fold(words[3])]
    assert right == total["correct"]
    assert result.total.accuracy == score
    for ours, theirs in ((result.semantic, semantic), (result.syntactic, syntactic)):
        assert ours.correct == len(theirs["correct"])
        assert ours.covered == len(theirs["correct"]) + len(theirs["incorrect"])
        assert ours.total == 500


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("method", "search"), [("3CosAdd", "most_similar"), ("3CosMul", "most_similar_cosmul")])
def test_every_answer_is_gensims_nearest_word(questions, small_blocks, method, search):
    vectors = cased_vectors(1)
    for (a, b, c, d), answer in evaluate_analogies(vectors, questions, method=method).answers:
        known = "absent" not in (a, b, c, d)
        assert answer == (getattr(vectors, search)([b, c], [a], topn=1)[0][0] if known else None)


def test_a_zero_vector_is_never_the_answer(tmp_path):
    vectors = keyed(["zero", "a", "b", "c", "d"], [[0, 0], [0, 1], [1, 0], [1, 0.1], [-1, 0]])
    (tmp_path / "q").write_text("a b c d")
    assert evaluate_analogies(vectors, tmp_path / "q").answers == [(("a", "b", "c", "d"), "d")]


def test_googles_questions_are_the_default_and_no_coverage_is_not_a_zero_score():
    result = evaluate_analogies(cased_vectors(1))
    assert (result.semantic.total, result.syntactic.total, len(result.sections)) == (8869, 10675, 14)
    assert (result.total.covered, result.total.accuracy) == (0, None)


def test_memory_is_far_below_a_table_of_questions_by_words(questions):
    keys = WORDS + [f"other{n}" for n in range(50_000)]
    vectors = keyed(keys, np.random.default_rng(0).normal(size=(len(keys), 4)))
    tracemalloc.start()
    try:
        covered = evaluate_analogies(vectors, questions).total.covered
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < covered * len(keys) * 4 / 5


def test_a_file_saved_on_windows_and_compressed_reads_the_same(questions, tmp_path):
    text = questions.read_text().replace(" ", "\t").replace("\n", " \r\n\r\n")
    (tmp_path / "q.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert evaluate_analogies(cased_vectors(1), tmp_path / "q.gz") == evaluate_analogies(cased_vectors(1), questions)


@pytest.mark.parametrize(("text", "message"), [(": s\na b c", "q.txt, line 2: found 3"), (": s\n", "no questions")])
def test_a_broken_file_is_explained(tmp_path, text, message):
    (tmp_path / "q.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        evaluate_analogies(cased_vectors(1), tmp_path / "q.txt")


def test_bad_arguments_are_explained(questions):
    vectors = cased_vectors(1)
    with pytest.raises(ValueError, match="3CosMul"):
        evaluate_analogies(vectors, method="cosmul")
    with pytest.raises(ValueError, match="restrict_vocab"):
        evaluate_analogies(vectors, restrict_vocab=0)
    with pytest.raises(TypeError, match="model.wv"):
        evaluate_analogies(object())
    vectors.vectors[3, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        evaluate_analogies(vectors, questions)
