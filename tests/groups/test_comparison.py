"""compare_groups on text with known differences, and its statistics against slow definitions."""

import io
import json
from datetime import date
from functools import partial
from itertools import combinations
from types import SimpleNamespace
from xml.dom import minidom

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import run_python

import gensim_glove
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups import _concordance, _permutation, _statistics, _testing, align, compare_groups
from gensim_glove.groups._statistics import Sample

N_TOPICS, N_WORDS = 20, 400
SHARES = 1 / np.arange(2, 2 + N_WORDS // N_TOPICS)


def write(n_documents, seed=0):
    """Each document has four passages. A passage keeps to one topic: the words with one remainder of their number."""
    random = np.random.default_rng(seed)
    ranks = random.choice(len(SHARES), (n_documents, 4, 12), p=SHARES / SHARES.sum())
    numbers = ranks * N_TOPICS + random.integers(N_TOPICS, size=(n_documents, 4, 1))
    return [[f"w{number}" for number in row] for row in numbers.reshape(n_documents, -1).tolist()]


def keyed(words, matrix):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    return vectors


def swap(documents, labels, words):
    partner = dict(zip(words, words[::-1]))
    return [[partner.get(word, word) if label else word for word in row] for row, label in zip(documents, labels)]


TEXT = write(1000)
LABELS = np.arange(len(TEXT)) % 2
SWAPPED = [f"w{number}" for number in range(100, 110)]


@pytest.fixture(scope="module")
def induce():
    random = np.random.default_rng(0)
    topics, numbers = random.normal(size=(N_TOPICS, 24)), np.arange(N_WORDS)
    matrix = topics[numbers % N_TOPICS] + 0.7 * random.normal(size=(N_WORDS, 24))
    return ALaCarte.fit(keyed([f"w{number}" for number in numbers], matrix), TEXT)


@pytest.fixture(scope="module")
def result(induce):
    labels = np.array(["left", "right"])[LABELS]
    return compare_groups(swap(TEXT, LABELS, SWAPPED), labels, vectors=induce, permutations=100)


@pytest.fixture
def unsettled(monkeypatch):
    """Saves the time of finding out which ten words are first."""
    monkeypatch.setattr(_testing, "_WORK_TO_SETTLE", 0)


def random_sample(random, n_units, group=0, mean=0.0, size=10):
    weights = 1.0 + random.geometric(0.4, n_units)
    sums = weights[:, None] * mean + random.normal(size=(n_units, size)) * np.sqrt(weights)[:, None]
    return Sample(sums, weights, np.full(n_units, group), 1000 * group + np.arange(n_units))


def p_value(groups, random):
    return _permutation.permutation_test(groups, 99, 99, random, bytearray(1)).p_value(99)


# ---- Is it right? ----


def test_random_labels_give_uniform_p_values_and_sizes_unrelated_to_frequency(induce, unsettled):
    p_values, sizes, counts = [], [], []
    for seed, shares in enumerate([[0.5, 0.5], [0.3, 0.7], [0.2, 0.3, 0.5]]):
        labels = np.random.default_rng(seed).choice(len(shares), len(TEXT), p=shares)
        found = compare_groups(TEXT, labels, vectors=induce, min_count=20, permutations=200, workers=1)
        p_values, sizes, counts = [*p_values, *found.p_values], [*sizes, *found.sizes], [*counts, *found.uses.sum(1)]
    assert 0.03 < np.mean(np.array(p_values) < 0.05) < 0.07
    assert abs(stats.spearmanr(sizes, counts)[0]) < 0.1


def test_swapped_words_come_first_with_a_low_false_discovery_rate(result):
    assert set(result.words[:10]) == set(SWAPPED)
    assert result.fdr[9] < 0.01 and (result.sizes[:10] > 0.2).all()
    assert (np.diff(result.p_values) >= 0).all()


def test_it_trains_its_own_vectors_from_one_reading(unsettled):
    documents = iter(swap(TEXT[:400], LABELS, ["w1", "w2"]))
    found = compare_groups(documents, LABELS[:400], min_count=120, permutations=200)
    assert set(found.words[:2]) == {"w1", "w2"}


def test_clusters_keep_the_parts_of_one_text_from_passing_for_evidence(induce, unsettled):
    speeches = np.arange(1200) // 4
    copies, labels = [TEXT[speech] for speech in speeches], speeches % 2
    settings = {"vectors": induce, "permutations": 100, "min_count": 150}
    assert np.mean(compare_groups(copies, labels, **settings).p_values < 0.05) > 0.5
    assert np.mean(compare_groups(copies, labels, clusters=speeches, **settings).p_values < 0.05) < 0.1


@pytest.mark.parametrize(("shift", "lowest", "highest"), [(0, 0.03, 0.07), (0.4, 0.9, 1)])
def test_clusters_in_both_groups_are_compared_with_themselves(shift, lowest, highest):
    random, p_values, sizes = np.random.default_rng(0), [], []
    for _ in range(400):
        habits = random.normal(0, 0.8, (16, 10))  # Two speakers of each group are absent from the other.
        speakers = np.arange(14), np.arange(2, 16)
        groups = [
            random_sample(random, 14, at, habits[own] + at * shift)._replace(clusters=own)
            for at, own in enumerate(speakers)
        ]
        p_values.append(p_value(groups, random))
        sizes.append(_statistics.corrected_size(groups)[0])
    assert lowest <= np.mean(np.array(p_values) <= 0.05) <= highest
    assert np.median(sizes) == pytest.approx(10 * shift**2, abs=0.15)


def test_uses_that_are_all_noise_give_no_certainty():
    random = np.random.default_rng(0)
    for _ in range(50):
        estimates, low, high = _statistics.cosine_intervals(random_sample(random, 4), np.eye(10), 0.95)
        assert (abs(estimates) < 1).all() and (high - low > 0.05).all()


def test_being_rare_in_one_group_is_no_difference():
    random = np.random.default_rng(0)
    pairs = ([random_sample(random, 4), random_sample(random, 60, 1)] for _ in range(600))
    assert 0.03 < np.mean([p_value(pair, random) <= 0.05 for pair in pairs]) < 0.07


@pytest.mark.parametrize(
    ("design", "size", "is_paired"),
    [
        ([(16, 10), (40, 0.5)], 10, False),
        ([(16, 10), (40, 0.5)], 60, False),
        ([(60, 5), (6, 0.5)], 20, False),
        ([(12, 10), (12, 10), (40, 0.5)], 20, False),
        ([(20, 10), (20, 0.5)], 20, True),
        ([(10, 10), (40, 0.5)], 20, True),
    ],
)
def test_having_longer_documents_is_no_difference_but_a_shift_is(design, size, is_paired):
    """A design has the number of units and their mean weight for each group. Each unit has a subject of its own."""
    random = np.random.default_rng(0)

    def group(number, n_units, usual_weight, shift):
        weights = np.ceil(random.gamma(0.5, 2 * usual_weight, n_units))
        noise = random.normal(size=(n_units, size)) * np.sqrt(weights + 0.1 * weights**2)[:, None]
        clusters = np.arange(n_units) + 1000 * number * (not is_paired)
        return Sample(noise + weights[:, None] * shift * (number == 0), weights, np.full(n_units, number), clusters)

    def share_found(shift, n_words):
        words = ([group(at, *each, shift) for at, each in enumerate(design)] for _ in range(n_words))
        return np.mean([p_value(groups, random) <= 0.05 for groups in words])

    assert 0.03 <= share_found(0, 700) <= 0.07
    assert share_found(0.7, 30) > 0.8


def test_few_long_documents_against_many_short_ones_give_five_percent(unsettled):
    words, shares = np.array([f"w{number}" for number in range(200)]), []
    for seed in range(12):
        random = np.random.default_rng(seed)
        vectors, lengths = keyed(words.tolist(), random.normal(size=(200, 20))), [1500] * 20 + [40] * 200
        documents = [random.choice(words, n, p=random.dirichlet([0.3] * 200)).tolist() for n in lengths]
        found = compare_groups(documents, lengths, vectors=vectors, min_count=150, permutations=100, workers=1)
        shares.append(np.mean(found.p_values < 0.05))
    assert 0.03 < np.mean(shares) < 0.07


def test_a_word_whose_contexts_never_vary_does_not_differ_by_rounding(induce):
    formula, counts = [*TEXT[0][:5], "amen", *TEXT[0][5:10]], [7] * 20 + [1] * 20
    found = compare_groups([formula * n for n in counts], counts, words=["amen"], vectors=induce)
    assert found.p_values.tolist() == [1]


def test_the_p_value_is_that_of_all_possible_deals(monkeypatch):
    random = np.random.default_rng(3)
    groups = [random_sample(random, 4), random_sample(random, 5, 1, mean=0.2)]
    sums, weights, *_ = map(np.concatenate, zip(*groups))
    means = sums / weights[:, None]
    # A unit's variance is the mean product of its differences from two others.
    others = [np.delete(means, at, axis=0) - means[at] for at in range(9)]
    variances = np.array([np.mean([one @ other for one, other in combinations(rows, 2)]) for rows in others])

    def studentised(chosen):
        is_first = np.isin(range(9), chosen)
        contrast = np.where(is_first, weights / weights[is_first].sum(), -weights / weights[~is_first].sum())
        difference, parts = contrast @ means, contrast**2 * variances
        return (difference @ difference - parts.sum()) / np.sqrt(2 * sum(a * b for a, b in combinations(parts, 2)))

    exact = np.mean([studentised(chosen) >= studentised(range(4)) for chosen in combinations(range(9), 4)])
    for max_dense in 6, 1:
        monkeypatch.setattr(_permutation, "_MAX_DENSE_GROUPS", max_dense)
        tally = _permutation.permutation_test(groups, 20_000, 20_000, random, bytearray(1))
        assert tally.observed == pytest.approx(studentised(range(4)))
        assert tally.p_value(20_000) == pytest.approx(exact, abs=0.01) and 0.02 < exact < 0.98


@pytest.mark.parametrize("is_costly", [False, True])
def test_one_real_difference_is_found_among_many_words_with_any_workers(induce, monkeypatch, is_costly):
    if is_costly:
        monkeypatch.setattr(_testing, "_MIN_WORK", 0)
    documents = [[*row, *[f"w{label}"] * 5, "bank", *[f"w{label}"] * 5] for row, label in zip(TEXT, LABELS)]
    words = ["bank", *(f"w{number}" for number in range(200, 400))]
    one, three = (
        compare_groups(documents, LABELS, words=words, vectors=induce, permutations=20, workers=n) for n in (1, 3)
    )
    assert one.words[0] == "bank" and one.fdr[0] <= 0.01 and one.fdr[1] > 0.05
    assert one.to_records() == three.to_records()


@pytest.mark.parametrize("freedom", [1, 10, 100])
def test_an_extended_tail_errs_on_the_safe_side(freedom):
    dealt = stats.chi2.rvs(freedom, size=2000, random_state=0)
    for truth in 1e-5, 1e-7, 1e-9:
        assert truth < _permutation.Tally(stats.chi2.isf(truth, freedom), dealt).p_value(10**12) < 1 / 2001
    assert _permutation.Tally(stats.chi2.isf(1e-40, freedom), dealt).p_value(10**9) == 1 / (10**9 + 1)


@pytest.mark.parametrize("n_groups", [2, 3])
def test_the_size_is_the_true_squared_distance_where_the_plain_one_is_twice_that(n_groups):
    random, means = np.random.default_rng(0), 0.3 * np.eye(10)
    samples = ([random_sample(random, 20 + 20 * at, at, means[at]) for at in range(n_groups)] for _ in range(600))
    assert np.median([_statistics.corrected_size(groups)[0] for groups in samples]) == pytest.approx(0.18, abs=0.02)


@pytest.mark.parametrize(("n_groups", "shift"), [(2, 0), (2, 0.3), (2, 2), (4, 0.5)])
def test_the_interval_of_a_size_covers_the_true_one(n_groups, shift):
    random, means = np.random.default_rng(0), shift * np.eye(10)
    samples = ([random_sample(random, 30, at, means[at]) for at in range(n_groups)] for _ in range(500))
    _, low, high = np.array(list(map(_statistics.corrected_size, samples))).T
    assert 0.92 <= np.mean((low <= 2 * shift**2) & (2 * shift**2 <= high)) <= 0.985


def test_the_first_ten_words_do_not_depend_on_the_seed():
    """Two words in a row often have p-values within a fifth of each other, which 100 matches cannot put in order."""
    random, words = np.random.default_rng(1), [f"w{number}" for number in range(40)]
    documents, vectors = random.choice(words, (30, 60)).tolist(), keyed(words, random.normal(size=(40, 5)))
    results = (compare_groups(documents, LABELS[:30], vectors=vectors, min_count=5, seed=seed) for seed in range(5))
    assert len({frozenset(found.words[:10]) for found in results}) == 1


def test_false_discovery_rates_are_benjamini_and_hochbergs(result):
    ranks = np.arange(1, len(result.words) + 1)
    for level in 0.01, 0.2, 0.9:
        assert (result.fdr <= level).sum() == ranks[result.p_values <= level * ranks / len(ranks)].max()


def test_intervals_from_disjoint_samples_cover_the_whole(induce):
    documents, is_covered = write(4000, seed=1), []
    found = compare_groups(documents, np.arange(4000) % 20, words=["w0"], vectors=induce, permutations=1)
    for number in range(40, 70):
        word, targets = f"w{number}", [f"w{number + 20}", f"w{number + 1}"]
        trend, units = found.similarity(word, targets, axis=targets), induce.wv.get_normed_vectors()
        near, far = units[[number + 20, number + 1]]
        whole = induce.embed(word, (tokens for tokens in documents if word in tokens))
        truth = KeyedVectors.cosine_similarities(whole, [near, far, far - near])[:, None]
        is_covered.append((trend.low <= truth) & (truth <= trend.high))
    assert 0.9 < np.mean(is_covered) < 0.98


def test_a_group_has_the_vector_that_a_la_carte_gives_it(induce):
    documents = [[*tokens[:5], "unheard", *tokens[5:]] for tokens in TEXT]
    found = compare_groups(documents, LABELS, words=["unheard", "w0 w20", "w3"], vectors=induce, permutations=1)
    for word, uses in zip(found.words, found.uses):
        for label, neighbors in found.explain(word, topn=3).neighbors.items():
            nearest = induce.wv.similar_by_vector(induce.embed(word, documents[label::2]), 4)
            assert dict(neighbors) == pytest.approx(dict([pair for pair in nearest if pair[0] != word][:3]), abs=1e-4)
            assert uses[label] == len(induce.embed_uses(word, documents[label::2]))


def test_the_seed_decides_and_the_threads_do_not(induce):
    def run(**arguments):
        return compare_groups(TEXT, LABELS, vectors=induce, min_count=300, permutations=100, **arguments).to_records()

    assert run(workers=1) == run(workers=3) != run(seed=2)


def test_the_default_integer_may_be_narrow(induce, monkeypatch):
    """On Windows, NumPy 1 adds up booleans in 32 bits. Here that is 8, so that a short text overflows."""
    usual = compare_groups(TEXT, LABELS, words=["w1"], vectors=induce)
    narrow = SimpleNamespace(**vars(np) | {"cumsum": partial(np.cumsum, dtype=np.int8)})
    monkeypatch.setattr(_concordance, "np", narrow)
    assert compare_groups(TEXT, LABELS, words=["w1"], vectors=induce).to_records() == usual.to_records()


# ---- What it takes ----


@pytest.mark.parametrize("hold", [list, iter, np.array])
def test_raw_strings_are_tokenised(induce, hold):
    texts, settings = [" ".join(tokens).title() + "." for tokens in TEXT[:60]], {"words": ["w1"], "vectors": induce}
    expected = compare_groups([*TEXT[:60], []], LABELS[:61], **settings).to_records()
    assert compare_groups(hold([*texts, None]), LABELS[:61], **settings).to_records() == expected


@pytest.mark.parametrize("hold", [list, tuple, np.array])
def test_a_list_of_words_is_measured_as_if_they_were_one_word(induce, hold):
    pool = ["w1", "w21", "w42"]
    merged = [["w1" if word in pool else word for word in row] for row in TEXT]
    expected = compare_groups(merged, LABELS, words=["w1"], vectors=induce).similarity("w1", "w61")
    named = compare_groups(TEXT, LABELS, words={"w1": hold(pool)}, vectors=induce)
    listed = compare_groups(TEXT, LABELS, words=[hold(pool), "w1"], vectors=induce)
    assert named.uses.tolist() == [[sum(row.count("w1") for row in merged[side::2]) for side in (0, 1)]]
    assert named.sizes[0] == listed.sizes[listed.words.index("w1, w21, w42")]
    for trend in named.similarity("w1", "w61"), listed.similarity(hold(pool), "w61"):
        assert_allclose([trend.estimates, trend.low], [expected.estimates, expected.low], atol=1e-5)
        assert_array_equal(trend.uses, named.uses[0])
    assert named.explain("w1").neighbors == listed.explain(hold(pool)).neighbors
    assert not set(pool) & set(dict(named.explain("w1").neighbors[0]))


def test_a_pooled_use_counts_once(induce):
    found = compare_groups(TEXT, LABELS, words={"pool": ["w1", "w1 w21", "w1"], "alone": "w1"}, vectors=induce)
    assert_array_equal(*found.uses)


def test_a_list_among_the_targets_stands_for_the_mean_of_its_unit_vectors(result):
    trend = result.similarity("w1", ["w21", "w2", ["w21", "w2"]])
    length = np.sqrt(2 + 2 * result.induce.wv.similarity("w21", "w2"))
    assert trend.targets == ["w21", "w2", "w21, w2"]
    assert_allclose(trend.estimates[2], trend.estimates[:2].sum(axis=0) / length, atol=1e-5)


def test_only_plots_need_matplotlib():
    done = run_python("import sys; sys.modules['matplotlib'] = None; import gensim_glove.resampling")
    assert done.returncode == 0, done.stderr


# ---- What it shows ----


def test_the_table_and_the_records_agree(result):
    records, lines = result.to_records(), str(result).splitlines()
    assert list(records[0]) == [
        "word",
        "size",
        "low",
        "high",
        "p_value",
        "fdr",
        "uses",
        "uses in left",
        "uses in right",
    ]
    assert [record["word"] for record in records] == result.words
    assert f"of {len(records)} words differ" in lines[0] and len(lines) == 22
    assert lines[2].split()[:5] == "{word} {size:.3f} {low:.3f} to {high:.3f}".format(**records[0]).split()


def test_the_settings_of_a_result_give_it_again(induce):
    given = {"words": {"pair": ["w1", "w21"]}, "permutations": 30, "seed": 7, "min_count": 9}
    found = compare_groups(TEXT, LABELS, clusters=np.arange(1000) // 4, vectors=induce, **given)
    expected = given | {"units": "clusters", "n_units": 250, "vectors": "given", "vector_size": 24, "window": 5}
    assert json.loads(json.dumps(found.settings)) == expected | {"version": gensim_glove.__version__}


def test_a_swapped_word_is_explained_by_the_two_topics(result):
    explanation, documents = result.explain("w101", topn=4, n_uses=2), swap(TEXT, LABELS, SWAPPED)
    for side, (label, topic) in enumerate([("left", 1), ("right", 8)]):
        assert {int(word[1:]) % N_TOPICS for word, _ in explanation.neighbors[label]} == {topic}
        assert [number % 2 for number, _ in explanation.uses[label]] == [side, side]
        for number, passage in explanation.uses[label]:
            assert passage.replace("[w101]", "w101") in " ".join(documents[number]) and passage in str(explanation)


def test_a_trend_follows_the_order_of_its_labels_and_leaves_gaps(induce):
    years = np.array([2010, 1990, 2000, 980])[np.arange(1000) % 4]
    documents = swap(TEXT, years > 2005, ["w1", "w2"])
    documents = [[word for word in row if year > 1000 or word != "w1"] for row, year in zip(documents, years)]
    trend = compare_groups(documents, years, words=["w1"], vectors=induce).similarity(
        "w1", axis=(["w21", "w41"], "w22")
    )
    assert (trend.groups, trend.targets) == ([980, 1990, 2000, 2010], ["w21, w41 to w22"])
    assert np.isnan(trend.estimates[0, 0]) and trend.high[0, 2] < 0 < trend.low[0, 3]
    assert trend.to_records()[3]["similarity"] == trend.estimates[0, 3]
    assert str(trend).splitlines()[1].split() == ["980", "0", "-"]


def test_blank_tokens_and_numpy_strings_are_words_like_any_other(induce):
    documents = [[*tokens[:5], "\n", " w0", *tokens[5:]] for tokens in TEXT[:150]]
    plain, arrays = (
        compare_groups(text, LABELS[:150], vectors=induce, min_count=100, permutations=50).to_records()
        for text in (documents, [list(np.array(tokens)) for tokens in documents])
    )
    assert plain == arrays
    assert [record["uses"] for record in plain if record["word"] in ("\n", " w0")] == [150, 150]


def test_plots_show_the_figures_and_keep_words_as_text(induce):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    odd = {"w1": "$\\no$", "w21": "_$\\such$"}
    wv = keyed([odd.get(word, word) for word in induce.wv.index_to_key], induce.wv.vectors)
    documents, labels = [[odd.get(word, word) for word in row] for row in TEXT], ["$\\a$", "$\\b$"] * 500
    found = compare_groups(documents, labels, words=list(odd.values()), vectors=wv)
    trend, (left, right) = found.similarity(*odd.values()), figure.subplots(1, 2)
    assert (found.plot(ax=left), trend.plot(ax=right)) == (left, right)
    figure.draw_without_rendering()
    assert [bar.get_width() for bar in left.patches] == found.sizes.tolist()
    assert_array_equal(np.array(left.collections[0].get_segments())[..., 0].T, [found.low, found.high])
    assert [label.get_text() for label in left.get_yticklabels()] == found.words
    assert_array_equal(right.lines[0].get_ydata(), trend.estimates[0])
    assert right.get_legend().get_texts()[0].get_text() == odd["w21"]


@pytest.mark.parametrize(
    ("groups", "is_joined"),
    [
        ([f"party {letter}" for letter in "abcdefghijklmn"], False),
        ([False, True], False),
        ([0, 1], False),
        ([1990, 2000, 2020], True),
        (["1990", "2000", "2020"], True),
        ([date(2020, month, 1) for month in (1, 2, 3)], True),
    ],
)
def test_only_ordered_groups_are_joined_by_a_line(induce, groups, is_joined):
    ax, labels = pytest.importorskip("matplotlib.figure").Figure().subplots(), (groups * 500)[:1000]
    trend = compare_groups(TEXT, labels, words=["w0"], vectors=induce, permutations=1).similarity("w0", ["w20", "w1"])
    trend.plot(ax=ax)
    assert [line.get_linestyle() for line in ax.lines] == ["-" if is_joined else "None"] * 2
    assert [label.get_text() for label in ax.get_xticklabels()] == list(map(str, groups))
    assert_array_equal(np.array(ax.collections[0].get_segments())[..., 1].T, [trend.low[0], trend.high[0]])


def test_control_characters_are_spelled_out_wherever_words_are_shown(induce):
    figure, svg = pytest.importorskip("matplotlib.figure").Figure(), io.BytesIO()
    documents = [[f"{word}\x1b\ud800" for word in row] for row in TEXT[:200]]
    wv = keyed([f"{word}\x1b\ud800" for word in induce.wv.index_to_key], induce.wv.vectors)
    (word, other), labels = wv.index_to_key[:2], ["a\x00\nb", "\u202e\x9b"] * 100
    found = compare_groups(documents, labels, words=[word], vectors=wv, permutations=1)
    trend = found.similarity(word, other, axis=(word, other))
    for text in map(repr, (found, trend, found.explain(word))):
        assert text.replace("\n", "").isprintable() and r"w0\x1b\ud800" in text and r"a\x00\nb" in text
    assert (found.words, found.groups) == ([word], labels[:2])
    for each, ax in zip((found, trend), figure.subplots(1, 2)):
        each.plot(ax=ax)
    figure.savefig(svg, format="svg")
    assert r"\u202e\x9b" in minidom.parseString(svg.getvalue()).toxml()


def test_progress_is_shown_on_request(induce, capsys):
    compare_groups(TEXT, LABELS, words=["w1"], vectors=induce, progress=True)
    assert "permuting: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"labels": LABELS[1:]}, ValueError, "1,000 documents but 999 labels"),
        ({"clusters": [1, 2]}, ValueError, "1,000 documents but 2 clusters"),
        ({"labels": ["one"] * 1000}, ValueError, "two groups or more"),
        ({"labels": ["few"] * 2 + ["many"] * 998}, ValueError, "Too few documents.*'few' has 2"),
        ({"clusters": np.arange(1000) % 4}, ValueError, "Too few clusters"),
        ({"labels": [[0], [1]] * 500}, TypeError, "one string or number"),
        ({"labels": "party"}, TypeError, "a value for each document"),
        ({"documents": "speeches.csv"}, TypeError, r"Documents\('speeches.csv'\)"),
        ({"documents": [["a", "b"]] * 1000}, ValueError, "none of the documents' words"),
        ({"documents": [["w1"]] * 1000}, ValueError, "None of 1 words"),
        ({"words": "w1"}, TypeError, "must be a list"),
        ({"words": ["W1"]}, ValueError, "'W1' never occurs"),
        ({"words": {"pool": ["w1", "W2", "W3"]}}, ValueError, "'W2', 'W3' never occurs"),
        ({"words": {"pool": []}}, ValueError, "is empty"),
        ({"words": [" ".join(TEXT[0][:9])]}, ValueError, "3 documents of each of two groups"),
        ({"min_count": 10**6}, ValueError, "Lower min_count"),
        ({"permutations": 0}, ValueError, "permutations"),
        ({"vectors": "vectors.txt"}, TypeError, "KeyedVectors"),
    ],
)
def test_mistakes_are_named(induce, changes, kind, message):
    with pytest.raises(kind, match=message):
        compare_groups(**{"documents": TEXT, "labels": LABELS, "vectors": induce} | changes)


def test_mistaken_questions_are_named(result):
    for arguments, kind, message in [
        ({}, TypeError, "Name words"),
        ({"to": ["w2", "nowhere"]}, KeyError, "nowhere"),
        ({"axis": "w2"}, ValueError, "two ends"),
        ({"axis": {"w2": ["w22"], "w3": ["w23"]}}, ValueError, "two ends"),
        ({"axis": ("w2", "w2")}, ValueError, "the same"),
        ({"to": "w2", "confidence": 95}, ValueError, "confidence"),
    ]:
        with pytest.raises(kind, match=message):
            result.similarity("w1", **arguments)


# ---- align ----


def test_align_undoes_a_rotation_whatever_the_order_of_the_words(induce):
    reference, rotation = induce.wv, stats.ortho_group.rvs(24, random_state=0)
    turned = keyed(
        ["extra", *reference.index_to_key[:0:-1]], np.vstack([np.ones(24), reference.vectors[:0:-1]]) @ rotation
    )
    before = turned.vectors.copy()
    for words in None, turned.index_to_key[1:50]:
        aligned = align(turned, reference, words=words)
        assert_allclose(aligned.vectors, np.vstack([np.ones(24), reference.vectors[:0:-1]]), atol=1e-4)
    assert_array_equal(turned.vectors, before)


def test_align_turns_unseen_words_too_and_keeps_counts(induce):
    wv = FastText(TEXT[:50], vector_size=24, bucket=500, epochs=1, workers=1).wv
    aligned = align(wv, induce.wv)
    assert aligned.similarity("w1x", "w1") == pytest.approx(wv.similarity("w1x", "w1"), abs=1e-5)
    assert aligned.get_vecattr("w1", "count") == wv.get_vecattr("w1", "count")


def test_align_names_what_cannot_be_aligned(induce):
    with pytest.raises(ValueError, match="shapes.*differ"):
        align(keyed(["w1", "w2", "w3"], np.eye(3)), induce.wv)
    with pytest.raises(ValueError, match="0 words do not settle"):
        align(keyed(["other"], np.ones((1, 24))), induce.wv)
    with pytest.raises(KeyError, match="other"):
        align(induce.wv, induce.wv, words=[*induce.wv.index_to_key, "other"])
    with pytest.raises(ValueError, match="2 words do not settle a rotation in 24"):
        align(induce.wv, induce.wv, words=["w1", "w2"] * 20)
