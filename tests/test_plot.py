import io
from itertools import combinations
from xml.dom import minidom

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

matplotlib = pytest.importorskip("matplotlib")

from matplotlib.backends.backend_agg import FigureCanvasAgg  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.text import Text  # noqa: E402

from gensim_glove.plot import plot_loss, plot_neighbors, plot_pairs  # noqa: E402

AWKWARD = ["$5$", r"$\nonsense{$", "a_b<c>"]


@pytest.fixture
def vectors():
    keys = AWKWARD + [f"neighbour{n}" for n in range(30)]
    matrix = np.random.default_rng(0).normal(size=(len(keys), 5))
    matrix[:8] = matrix[0]  # Eight labels for one spot.
    keyed = KeyedVectors(5)
    keyed.add_vectors(keys, matrix)
    return keyed


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(figsize=(8, 6))).figure.subplots()


def labels(ax):
    return {text.get_text(): text for text in ax.texts if text.get_text()}


def test_labels_stay_apart_and_inside_after_the_figure_is_resized(vectors, ax):
    assert plot_neighbors(vectors, "$5$", topn=25, ax=ax) is ax
    assert set(labels(ax)) == {"$5$", *dict(vectors.most_similar("$5$", topn=25))}
    for size, dpi in [((8, 6), 100), ((6, 5), 200)]:
        ax.figure.set(size_inches=size, dpi=dpi)
        ax.figure.canvas.draw()
        boxes = [Text.get_window_extent(label) for label in labels(ax).values()]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda vectors, ax: plot_neighbors(vectors, "$5$", ax=ax), [">$5$<", ">Nearest to $5$<", r">$\nonsense{$<"]),
        (lambda vectors, ax: plot_pairs(vectors, [AWKWARD], ax=ax), [">$5$<", ">a_b&lt;c&gt;<"]),
        (lambda vectors, ax: plot_loss([2, 1], label="$5$", ax=ax), [">$5$<"]),
    ],
)
def test_words_stay_text(vectors, ax, draw, expected):
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        draw(vectors, ax).figure.savefig(svg, format="svg")
    assert all(text in svg.getvalue() for text in expected)


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_control_characters_are_spelled_out(ax, kind):
    words, file = ["\x1b[31m", "a\x00\n\ud800", "\u202e\uffff"], io.BytesIO()
    vectors = KeyedVectors(3)
    vectors.add_vectors(words, np.eye(3))
    plot_neighbors(vectors, words[0], ax=ax)
    plot_loss([2, 1], label=words[1], ax=ax.figure.add_subplot(331))
    ax.figure.savefig(file, format=kind)
    assert set(labels(ax)) == {r"\x1b[31m", r"a\x00\n\ud800", r"\u202e\uffff"}
    assert kind != "svg" or r"Nearest to \x1b[31m" in minidom.parseString(file.getvalue()).toxml()


def plot_of(words, ax):
    vectors = KeyedVectors(2)
    vectors.add_vectors(words, np.eye(2))
    return plot_neighbors(vectors, words[0], ax=ax)


@pytest.mark.filterwarnings("error")  # matplotlib warns of each box that it draws.
def test_letters_that_the_usual_font_lacks_come_from_another(ax):
    word = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}"  # The STIX fonts, which come with matplotlib, have it.
    plot_of([word, "plain"], ax).figure.canvas.draw()
    usual, _ = labels(ax)[word].get_fontfamily()
    assert [usual] == matplotlib.rcParams["font.family"]


def test_letters_that_no_font_has_are_reported_with_the_cure(ax, monkeypatch):
    manager = matplotlib.font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [font for font in manager.ttflist if "mpl-data" in font.fname])
    with pytest.warns(UserWarning, match="has '京'.*Install"):
        plot_of(["北京", "plain"], ax)


def test_arrows_follow_each_chain_and_three_words_keep_their_distances(vectors, ax):
    chain = ["neighbour10", "neighbour11", "neighbour12"]
    plot_pairs(vectors, [chain], ax=ax)
    points = [labels(ax)[word].xy for word in chain]
    assert [(text.xyann, text.xy) for text in ax.texts if not text.get_text()] == list(zip(points, points[1:]))
    assert_allclose(pdist(points), pdist([vectors.get_vector(word, norm=True) for word in chain]), rtol=1e-5)


def test_the_loss_curve_counts_epochs_from_one_on_a_new_figure():
    matplotlib.use("agg")
    ax = plot_loss([0.3, 0.2, 0.15])
    assert ax.lines[0].get_xydata().tolist() == [[1, 0.3], [2, 0.2], [3, 0.15]]
    matplotlib.pyplot.close(ax.figure)


def test_bad_arguments_are_explained(vectors, ax):
    with pytest.raises(KeyError, match="'absent', 'gone'"):
        plot_pairs(vectors, [("$5$", "absent"), ("gone", "$5$")], ax=ax)
    with pytest.raises(ValueError, match="two or more words each"):
        plot_pairs(vectors, ("neighbour1", "neighbour2"), ax=ax)
    with pytest.raises(ValueError, match="Train the model"):
        plot_loss([], ax=ax)
    with pytest.raises(TypeError, match="loss_history"):
        plot_loss(vectors, ax=ax)
