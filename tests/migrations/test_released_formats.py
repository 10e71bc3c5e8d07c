"""Files that a release wrote must open for ever. Never regenerate them: a new format version gets a new folder.

All were made from the golden corpus. `expected.npz` holds what the writing process had in memory.
"""

import shutil

import numpy as np
import pytest
from support import DATA, GOLDEN, AfterEpoch, cells_of, naive_counts

from gensim_glove import Cooccurrence, GloVe

CORPUS = GOLDEN / "corpus.txt"
SETTINGS = {"corpus_file": CORPUS, "min_count": 2, "vector_size": 4, "x_max": 1}
RECIPES = {"default": GloVe, "paper": GloVe.paper}


@pytest.fixture(params=sorted((DATA / "formats").glob("v*")), ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.mark.parametrize("name", [*RECIPES, "tuned"])
def test_a_model_opens_whole_and_trains_on(folder, name):
    model, expected = GloVe.load(folder / f"{name}.model"), np.load(folder / "expected.npz")
    assert model.wv.index_to_key == expected["keys"].tolist()
    np.testing.assert_array_equal(model.wv.vectors, expected[f"{name}.vectors"])
    for part in "word_vectors", "context_vectors", "word_biases", "context_biases", "loss_history":
        np.testing.assert_array_equal(getattr(model, part), expected[f"{name}.{part}"])
    # Only with its AdaGrad sums, anchors and settings does it arrive where the writer's next epoch did.
    model.train(corpus_file=CORPUS, total_words=model.corpus_total_words, epochs=1)
    np.testing.assert_allclose(model.wv.vectors, expected[f"{name}.next"], atol=2e-3)


def test_counts_open_whole(folder):
    counts = Cooccurrence.load(folder / "golden.counts")
    sentences = [line.split() for line in CORPUS.read_text(encoding="utf-8").splitlines()]
    assert counts.index_to_key == np.load(folder / "expected.npz")["keys"].tolist()
    assert cells_of(counts) == pytest.approx(naive_counts(sentences, counts.key_to_index, window=10))
    assert counts.settings == Cooccurrence.from_corpus(sentences, min_count=2).settings


@pytest.mark.parametrize("name", RECIPES)
def test_a_checkpoint_resumes(folder, name, tmp_path):
    shutil.copytree(folder / f"{name}.checkpoint", tmp_path / "run")
    expected, epochs_run = np.load(folder / "expected.npz"), []
    note_epoch = AfterEpoch(lambda model: epochs_run.append(len(model.loss_history)))
    model = RECIPES[name](**SETTINGS, epochs=3, checkpoint=tmp_path / "run", callbacks=[note_epoch])
    assert epochs_run == [3]
    assert model.loss_history[:2] == expected[f"{name}.loss_history"].tolist()
    np.testing.assert_allclose(model.wv.vectors, expected[f"{name}.next"], atol=2e-3)
