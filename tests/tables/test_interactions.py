"""Ratings as they are published, and users who have too many items."""

import numpy as np
import pytest
from scipy import sparse
from support import cells_of

from gensim_glove import Cooccurrence, GloVe, load_vectors
from gensim_glove._cli import main

ROWS = [(user, 100 + (user + step) % 9, 1 + (user + step) % 5) for user in range(20) for step in range(3)]
NUMBERED = {"user": 0, "item": 1, "value": 2}


def as_text(counts):
    return {(str(first), str(second)): count for (first, second), count in cells_of(counts).items()}


@pytest.mark.parametrize(
    ("top", "template", "options"),
    [
        ("", "{}::{}::{}::978300760", {}),  # MovieLens 1M
        ("", "{}\t{}\t{}\t881250949", {}),  # 100K
        ("userId,movieId,rating,timestamp\n", "{},{},{}.0,964982703", {}),  # 25M
        ("1st~2nd~3rd\n", "{}~{}~{}", {"delimiter": "~", "header": True}),
    ],
)
def test_files_of_ratings(tmp_path, top, template, options):
    (path := tmp_path / "ratings.dat").write_text(top + "".join(template.format(*row) + "\n" for row in ROWS))
    expected = as_text(Cooccurrence.from_interactions(ROWS, **NUMBERED))
    assert cells_of(Cooccurrence.from_interactions(path, **NUMBERED, **options)) == expected


def test_the_other_tables_of_an_archive_are_no_ratings(tmp_path):
    (tmp_path / "ratings.dat").write_text("1::10::5::97830\n1::11::3::97831\n")
    (tmp_path / "users.dat").write_text("1::F::1::10::48067\n2::M::56::16::70072\n")
    with pytest.raises(ValueError, match="users.dat has other columns"):
        Cooccurrence.from_interactions(tmp_path, user=0, item=1)


def test_frames_with_nullable_types():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame, expected = pandas.DataFrame(ROWS, columns=list("abc")), Cooccurrence.from_interactions(ROWS, **NUMBERED)
    for table in frame, frame.convert_dtypes(), polars.DataFrame(ROWS, list("abc"), orient="row"):
        assert cells_of(Cooccurrence.from_interactions(table, **NUMBERED)) == cells_of(expected)
    wide = frame.convert_dtypes().pivot(index="a", columns="b", values="c")
    assert cells_of(Cooccurrence.from_interactions(wide.fillna(0))) == pytest.approx(cells_of(expected))
    with pytest.raises(ValueError, match="holds nan"):
        Cooccurrence.from_interactions(wide)
    square = pandas.DataFrame([[0, 2], [2, 0]], list("xy"), list("xy"), dtype="Int64")
    assert Cooccurrence.from_scipy(square)["x", "y"] == 2


@pytest.fixture(scope="module")
def shoppers():
    return sparse.csr_matrix(np.random.default_rng(0).random((600, 200)) < 0.05)


@pytest.mark.parametrize("normalize", [True, False])
def test_a_user_who_has_everything_leaves_the_unit_alone(shoppers, normalize, caplog):
    plain = Cooccurrence.from_interactions(shoppers, normalize=normalize)
    with caplog.at_level("INFO"):
        counts = Cooccurrence.from_interactions(sparse.vstack([shoppers, np.ones((1, 200))]), normalize=normalize)
    assert "1 user(s) have more than max_items" in caplog.text
    assert (counts.frequencies == plain.frequencies + 1).all()
    before, after = (GloVe(cooccurrence=each, vector_size=4, epochs=1).x_max for each in (plain, counts))
    assert after == pytest.approx(before, rel=0.1)


def test_a_first_column_of_ids_is_no_item(shoppers):
    with pytest.raises(ValueError, match="could be read in two ways"):
        Cooccurrence.from_interactions(np.column_stack([range(600), shoppers.toarray()]))


def test_the_work_for_one_user_is_bounded():
    table = {"user": [0] * 100_000 + [1, 1], "item": [*range(100_000), 0, 1]}
    assert Cooccurrence.from_interactions(table, user="user", item="item").nnz == 32 * 31 + 2


def test_the_limit_can_be_chosen(shoppers, tmp_path):
    everything = sparse.csr_matrix(np.ones((1, 200)))
    assert Cooccurrence.from_interactions(everything, max_items=10).to_scipy().data == pytest.approx([0.01] * 90)
    both = sparse.vstack([shoppers, everything])
    assert Cooccurrence.from_interactions(both, max_items=200).nnz == 200 * 199
    (path := tmp_path / "r.txt").write_text("u~i~v\n" + "".join("{}~{}~{}\n".format(*row) for row in ROWS))
    flags = "--user-column 0 --item-column 1 --delimiter ~ --header --max-items 2 --vector-size 4 --epochs 1"
    assert main(["items", str(path), *flags.split(), "-o", str(tmp_path / "v.kv")]) == 0
    counts = Cooccurrence.from_interactions(path, user=0, item=1, delimiter="~", header=True, max_items=2)
    assert (
        load_vectors(tmp_path / "v.kv").vectors == GloVe(cooccurrence=counts, vector_size=4, epochs=1).wv.vectors
    ).all()
