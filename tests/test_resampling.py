"""Error bars, against the definitions and against fresh samples from a known source."""

import statistics

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal
from scipy import stats

from gensim_glove import Documents, GloVe, resampling
from gensim_glove._text.analysis import recorded
from gensim_glove.resampling import resample

QUICK = {"vector_size": 8, "workers": 1}


def write(n_documents, seed=0):
    """A document keeps mostly to one of four subjects, a to d."""
    random = np.random.default_rng(seed)
    subjects = np.where(random.random((n_documents, 30)) < 0.7, random.integers(4, size=(n_documents, 1)), -1)
    subjects = np.where(subjects < 0, random.integers(4, size=subjects.shape), subjects)
    return [[f"{'abcd'[subject]}{random.integers(10)}" for subject in row] for row in subjects]


TEXT = [*write(199), ["hapax", "a0"] * 5]


@pytest.fixture(scope="module")
def runs():
    return resample(TEXT, n=6, **QUICK)


def uses(word):
    return lambda wv: int(wv.get_vecattr(word, "count"))


def test_the_value_is_that_of_a_model_of_all_the_documents():
    runs, wv = resample(iter(TEXT), n=2, seed=5, **QUICK), GloVe(TEXT, seed=5, **QUICK).wv
    assert runs.wv.index_to_key == wv.index_to_key
    assert_array_equal(runs.wv.vectors, wv.vectors)
    assert runs.similarity("a0", "b0").value == pytest.approx(wv.similarity("a0", "b0"), abs=1e-6)
    assert runs.settings == {"n": 2, "units": "documents", "seed": 5, **QUICK}


def test_the_interval_is_about_that_value_and_as_wide_as_the_halves_vary(runs):
    found, values = runs.estimate(uses("a0"), confidence=0.9), list(map(uses("a0"), runs.halves))
    assert (found.low + found.high) / 2 == pytest.approx(sum(tokens.count("a0") for tokens in TEXT))
    assert found.error == pytest.approx(statistics.stdev(values))
    assert (found.high - found.value) / found.error == pytest.approx(stats.t.ppf(0.95, 5), rel=0.01)


def test_intervals_cover_what_other_samples_give():
    pairs = [(f"a{number}", f"{subject}{9 - number}") for number in range(10) for subject in "ab"]
    others = [GloVe(write(100, seed), seed=seed, **QUICK).wv for seed in range(10, 30)]
    truths, is_covered = [np.mean([wv.similarity(*pair) for wv in others]) for pair in pairs], []
    for seed in range(4):
        runs = resample(write(100, seed), n=10, seed=seed, **QUICK)
        for pair, truth in zip(pairs, truths):
            found = runs.similarity(*pair, confidence=0.8)
            is_covered.append(found.low <= truth <= found.high)
    assert 0.7 <= np.mean(is_covered) <= 0.95


@pytest.mark.parametrize("n_authors", [5, 8])
def test_a_half_has_whole_clusters_once_each(n_authors):
    authors = np.arange(120) % n_authors
    documents = [[f"by{author}", *tokens] for author, tokens in zip(authors, TEXT)]
    runs = resample([*documents, []], n=4, clusters=[*authors, 99], **QUICK)
    for half in runs.halves:
        signatures = [word for word in half.index_to_key if word.startswith("by")]
        assert [uses(word)(half) for word in signatures] == [120 // n_authors] * (n_authors // 2)
    assert len({frozenset(half.index_to_key) for half in runs.halves}) > 1


def test_the_seed_decides_and_the_threads_do_not():
    def run(**arguments):
        return resample(TEXT, n=2, **QUICK | arguments).similarity("a0", "b0")

    assert run() == run(workers=3) != run(seed=2)


def test_text_is_tokenised_once_and_strings_will_do():
    texts, seen = [" ".join(tokens).title() + "." for tokens in TEXT], []
    documents = Documents(texts, tokenizer=lambda text: seen.append(text) or text[:-1].lower().split())
    found = [resample(each, n=2, **QUICK).similarity("a0", "b0") for each in (TEXT, texts, documents)]
    assert found[0] == found[1] == found[2] and seen == texts


def test_the_vectors_keep_the_tokenizer_of_their_documents():
    documents = Documents(["-".join(tokens) for tokens in TEXT], tokenizer=lambda text: text.split("-"))
    assert recorded(resample(documents, n=2, **QUICK).wv)("a0-b0 b1") == ["a0", "b0 b1"]


def test_a_list_is_the_mean_of_its_unit_vectors(runs):
    pooled = sum(runs.wv.get_vector(word, norm=True) for word in ("a1", "b1"))
    expected = KeyedVectors.cosine_similarities(pooled, runs.wv[["a0"]])[0]
    assert runs.similarity("a0", ["a1", "b1"]).value == pytest.approx(expected, abs=1e-6)
    assert runs.similarity("a0", "a1").high <= 1


def test_weat_is_as_caliskan_and_others_define_it(runs):
    x, y, a, b = ["a0", "a1", "c0"], ["b0", "b1"], ["a2", "a3"], ["b2", "b3", "d0"]

    def by_definition(wv):
        def score(word):
            to_a, to_b = ([float(wv.similarity(word, other)) for other in side] for side in (a, b))
            return statistics.mean(to_a) - statistics.mean(to_b)

        gap = statistics.mean(map(score, x)) - statistics.mean(map(score, y))
        return gap / statistics.stdev(map(score, x + y))

    found, expected = runs.association(x, y, a, b), runs.estimate(by_definition)
    assert found.value > 0
    assert [found.value, found.low] == pytest.approx([expected.value, expected.low], abs=1e-4)


def test_neighbours_come_with_the_share_of_halves_that_have_them_too(runs):
    found = runs.neighbours("a0", topn=4)
    assert [(word, cosine) for word, cosine, _ in found] == runs.wv.most_similar("a0", topn=4)
    for word, _, share in found:
        assert share == np.mean([word in dict(half.most_similar("a0", topn=4)) for half in runs.halves])


def test_a_word_just_above_min_count_is_in_every_half():
    documents = [["scarce"] * (number < 20) + tokens for number, tokens in enumerate(TEXT)]
    assert resample(documents, n=3, min_count=20, **QUICK).similarity("scarce", "a0").error > 0


def test_halves_are_trained_with_the_settings_that_the_size_of_the_whole_gave(monkeypatch):
    models, documents = [], [tokens * 10 for tokens in TEXT]
    monkeypatch.setattr(
        resampling, "GloVe", lambda *args, **kwargs: models.append(GloVe(*args, **kwargs)) or models[-1]
    )
    resample(documents, n=2, **QUICK)
    whole, by_itself = GloVe(documents, **QUICK), GloVe(documents[:100], **QUICK)
    assert [model.weight_decay for model in models[-3:]] == [whole.weight_decay] * 3 != [by_itself.weight_decay] * 3


@pytest.mark.parametrize("word", ["absent", "hapax"])
def test_a_word_that_any_model_lacks_is_named(runs, word):
    for ask in (
        lambda: runs.similarity("a0", ["a1", word]),
        lambda: runs.association(["a0"], ["b0"], ["a1"], ["b1", word]),
        lambda: runs.neighbours(word),
    ):
        with pytest.raises(KeyError, match=rf"no vector, or are too rare.*\['{word}'\]"):
            ask()
    for function in (
        lambda wv: wv.similarity("a0", word),
        lambda wv: wv.n_similarity(["a0"], ["a1", word]),
        lambda wv: wv.get_mean_vector(["a1", word])[0],
        lambda wv: wv.doesnt_match(["a0", "a1", "b0", word]) == "b0",
    ):
        with pytest.raises(KeyError, match=f"lack '{word}'"):
            runs.estimate(function)
    assert "absent" not in runs.wv


@pytest.mark.parametrize("kind", ["words", "subwords", "numbers"])
def test_a_function_gets_from_gensims_methods_what_the_vectors_give(kind):
    documents = [[int(word, 16) if kind == "numbers" else word for word in tokens] for tokens in TEXT[:100]]
    runs = resample(documents, n=2, subwords=kind == "subwords", **QUICK)
    first, *others = runs.wv.index_to_key[:3]
    for function in lambda wv: wv.n_similarity([first], others), lambda wv: wv.most_similar(first)[0][1]:
        found = runs.estimate(function)
        assert (found.value, found.error) == pytest.approx(
            (function(runs.wv), np.std([*map(function, runs.halves)], ddof=1))
        )


def test_results_print_and_give_records(runs):
    found, near = runs.similarity("a0", ["a1", "b1"]), runs.neighbours("a0", topn=2)
    assert str(found) == f"a0 to a1, b1: {found.value:.3g} (95% interval {found.low:.3g} to {found.high:.3g})"
    assert list(found.to_records()[0]) == ["name", "value", "low", "high", "error", "confidence"]
    assert [tuple(record.values()) for record in near.to_records()] == near
    assert str(near).splitlines()[1].split() == [near[0][0], f"{near[0][1]:.2f}", f"{near[0][2]:.0%}"]


def test_estimates_are_drawn_below_each_other_and_names_stay_text(runs):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    (left, right), near = figure.subplots(1, 2), runs.neighbours("a0")
    estimates = runs.estimate(uses("a0"), name="$\\no$\x1b"), runs.similarity("a0", "b0")
    assert [each.plot(ax=left) for each in estimates] == [left, left]
    near.plot(ax=right)
    figure.draw_without_rendering()
    assert [label.get_text() for label in left.get_yticklabels()] == [r"$\no$\x1b", "a0 to b0"]
    for row, (each, whisker) in enumerate(zip(estimates, left.collections)):
        assert_array_equal(whisker.get_segments()[0], [[each.low, row], [each.high, row]])
    assert [bar.get_width() for bar in right.patches] == [share for *_, share in near]


def test_one_bar_counts_the_models(capsys):
    resample(TEXT, n=2, progress=True, **QUICK)
    assert "training: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"n": 1}, ValueError, "n must be at least 2"),
        ({"clusters": [1, 2]}, ValueError, "200 documents but 2 clusters"),
        ({"clusters": [1, 2] * 100}, ValueError, "at least 5 clusters with text, but there are 2"),
        ({"clusters": [None] * 200}, ValueError, "is missing"),
        ({"documents": "speeches.csv"}, TypeError, "Documents"),
        ({"documents": []}, ValueError, "there are 0"),
        ({"vector_sise": 8}, TypeError, "vector_sise"),
    ],
)
def test_mistakes_are_named(changes, kind, message):
    with pytest.raises(kind, match=message):
        resample(**{"documents": TEXT} | changes)


def test_mistaken_questions_are_named(runs):
    for ask, message in [
        (lambda: runs.estimate(lambda wv: np.nan), "finite"),
        (lambda: runs.similarity("a0", []), "empty"),
        (lambda: runs.similarity("a0", "a1", confidence=95), "confidence"),
        (lambda: runs.association("a0", "b0", "a1", "a1"), "same score"),
    ]:
        with pytest.raises(ValueError, match=message):
            ask()
