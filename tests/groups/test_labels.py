"""Labels and clusters in whatever holds them."""

import numpy as np
import pytest
from support import zipf_sentences

from gensim_glove import GloVe
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups import compare_groups

pandas, arrow = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")

TEXT = zipf_sentences(60, 40)
COLUMNS = {"labels": ["red", "blue", "blue"] * 20, "clusters": [at // 2 for at in range(60)]}
SHUFFLED = np.random.default_rng(0).permutation(60)


@pytest.fixture(scope="module")
def compare():
    induce = ALaCarte.fit(GloVe(TEXT, vector_size=8, epochs=1).wv, TEXT)
    usual = {"documents": TEXT, "words": ["w0"], "vectors": induce, "permutations": 20, **COLUMNS}
    return lambda **changes: compare_groups(**usual | changes)


@pytest.mark.parametrize(
    "hold",
    [
        np.array,
        iter,
        arrow.array,
        lambda values: arrow.chunked_array([values[:7], values[7:]]).dictionary_encode(),
        lambda values: pandas.Series(values, index=SHUFFLED[: len(values)]),
        lambda values: pandas.Series(values, dtype="category"),
    ],
)
def test_a_column_gives_its_values_in_order(compare, hold):
    found = compare(words=hold(["w0"]), **{name: hold(values) for name, values in COLUMNS.items()})
    assert found.groups == ["blue", "red"] and found.to_records() == compare().to_records()


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize(
    "hold",
    [
        lambda values: pandas.DataFrame({"a": values}),
        lambda values: pandas.DataFrame([values]),  # It has as many column names as there are documents.
        lambda values: arrow.table({"a": values}),
        lambda values: {"a": values},
        lambda values: {"a": dict(enumerate(values))},
        lambda values: dict(enumerate(values)),
        lambda values: dict(enumerate(values)).keys(),
        lambda values: [{"a": value} for value in values],
        lambda values: arrow.array([{"a": value} for value in values]),
    ],
)
def test_what_is_not_one_column_is_refused(compare, name, hold):
    with pytest.raises(TypeError, match=f"^{name}"):
        compare(**{name: hold(COLUMNS[name])})


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize(
    "blank", ["", " \t\xa0", b"", None, np.nan, np.float32("nan"), pandas.NA, pandas.NaT, arrow.NA, ("red", None)]
)
def test_a_blank_is_no_group_and_no_cluster(compare, name, blank):
    with pytest.raises(ValueError, match=rf"{name}\[50\] is missing"):
        compare(**{name: COLUMNS[name][:50] + [blank] * 10})


def test_series_are_not_paired_against_their_index(compare):
    frame = pandas.DataFrame({"documents": TEXT, **COLUMNS}, index=SHUFFLED)
    assert compare(**frame).to_records() == compare().to_records()
    with pytest.raises(ValueError, match="documents and labels have the same index in different orders"):
        compare(documents=frame["documents"], labels=frame["labels"].sort_index())


def test_labels_keep_their_natural_order(compare):
    stages = ["early", "middle", "late"]
    for order, kind in (stages, pandas.CategoricalDtype(stages, ordered=True)), (["8", "9", "10"], str):
        found = compare(labels=pandas.Series(order[::-1] * 20, dtype=kind))
        assert found.groups == order and found.similarity("w0", "w1").is_ordered
