"""Files that a release wrote must open for ever. Never regenerate them: a new format version gets a new folder.

da2acb8 wrote v1, 535e3d4 wrote v2, cedd2ea v3, and 0.4.0 v4. The .npz files hold what the writing process had in
memory and, as "next", what that release went on to make of it. The first method wrote all of v1, and in v2 the files
called untied.
"""

import io
import pickle
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess
from numpy.testing import assert_allclose, assert_array_equal
from support import DATA, GOLDEN, LEE, AfterEpoch, assert_same_model, cells_of, naive_counts

from gensim_glove import Cooccurrence, DocGloVe, Documents, GloVe, load_vectors
from gensim_glove._cli import main

FORMATS = DATA / "formats"
PARTS = "word_vectors", "context_vectors", "word_biases", "context_biases", "loss_history"
LINES = (FORMATS / "topics.txt").read_text().splitlines()
FIRST, LATER = ([line.split() for line in part] for part in (LINES[:300], LINES[300:]))
RAW = [f"{line.title().replace('Ic', 'İc')}, h1n1 İki iki." for line in LINES[:300]]
NEWS = [simple_preprocess(story) for story in Path(LEE).read_text(encoding="utf-8").splitlines()]
GOLDEN_TEXT = [line.split() for line in (GOLDEN / "corpus.txt").read_text(encoding="utf-8").splitlines()]
SMALL = {"vector_size": 8, "window": 2}
paper = partial(GloVe.paper, x_max=10)

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


def held(file):
    """What the writer of "v1/untied.model", say, had in memory."""
    version, name = file.split("/")
    contents = np.load(FORMATS / version / "contents.npz")
    if f"{name}.keys" not in contents:
        contents, name = (
            np.load(FORMATS / version / "expected.npz"),
            name if version == "v3" else name.partition(".")[0],
        )
    found = {key.removeprefix(f"{name}."): contents[key] for key in contents if key.startswith(f"{name}.")}
    return found if "keys" in found else found | {"keys": contents["keys"]}


def assert_whole(model, file):
    expected = held(file)
    assert model.wv.index_to_key == expected["keys"].tolist()
    assert_array_equal(model.wv.vectors, expected["vectors"])
    for part in PARTS:
        assert_array_equal(getattr(model, part), expected[part])


def predictions(model):
    return model.word_vectors @ model.context_vectors.T + model.word_biases[:, None] + model.context_biases


def share_in_topic(keys, vectors):
    units, topics = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.array([key[:3] for key in keys])
    return (topics[np.argsort(-units @ units.T)[:, 1:6]] == topics[:, None]).mean()


def files(pattern):
    return sorted(path.relative_to(FORMATS).as_posix() for path in FORMATS.glob(pattern))


def text_of(file):
    name = Path(file).stem
    return NEWS[:150] if "news" in name else GOLDEN_TEXT if file[:2] == "v1" and name != "untied" else FIRST


# ---- Models ----


def load_by_gensim(path):
    return Word2Vec.load(str(path))


def need_plain_pickle(file):
    if file.startswith("v1") and np.__version__.startswith("1."):
        pytest.skip("Version 1 holds a generator of NumPy 2, which only GloVe.load can leave out.")


@pytest.mark.parametrize("file", sorted({*files("v*/*.model")} - {"v3/updated.model"}))  # That has a test of its own.
@pytest.mark.parametrize("load", [GloVe.load, partial(GloVe.load, mmap="r"), load_by_gensim])
def test_a_model_opens_whole_and_is_saved_whole(file, load, tmp_path):
    if load is load_by_gensim:
        need_plain_pickle(file)
    assert_whole(model := load(FORMATS / file), file)
    assert not hasattr(model, "recipe")
    model.save(tmp_path / "again")
    assert_whole(again := load(tmp_path / "again"), file)
    for each in model, again:
        each.build_vocab(text := [*text_of(file), *[["fresh", model.wv.index_to_key[0]]] * 30], update=True)
        each.train(text, total_examples=1, epochs=1)
    assert "fresh" in model.wv.key_to_index
    assert_same_model(model, again)


@pytest.mark.parametrize(
    "file", ["v1/untied.model", "v2/untied.model", "v1/news.model", "v2/tied.model", "v4/whitened.model"]
)
def test_training_goes_on_from_the_stored_predictions(file):
    model = GloVe.load(FORMATS / file)
    before, model.alpha = predictions(model), 1e-8
    model.train(text_of(file), total_examples=1, epochs=1)
    assert_allclose(predictions(model), before, atol=1e-3)


@pytest.mark.parametrize("file", ["v1/untied.model", "v2/untied.model", "v2/tied.model"])
def test_a_model_trains_on_with_its_settings_and_no_loss_of_quality(file):
    model = GloVe.load(FORMATS / file)
    before = share_in_topic(model.wv.index_to_key, model.wv.vectors)
    model.train(FIRST, total_examples=1, epochs=3)
    assert share_in_topic(model.wv.index_to_key, model.wv.vectors) >= before - 0.01 > 0.9
    assert (model.window, model.zero_pairs) == (2, 1.5 if "untied" in file else 2.25)


@pytest.mark.parametrize("file", ["v1/paper.model", "v1/tuned.model", "v2/untied.model", "v2/tied.model"])
def test_what_no_attribute_shows_is_kept_too(file):
    need_plain_pickle(file)

    class AsStored(pickle.Unpickler):
        def find_class(self, module, name):
            return type(name, (), {}) if name == "GloVe" else super().find_class(module, name)

    stored, ours = (
        vars(AsStored(io.BytesIO((FORMATS / file).read_bytes())).load()),
        GloVe.load(FORMATS / file).__getstate__(),
    )
    for name in "_vector_sums", "_bias_sums", "_anchors", *(name for name in stored if "neighbour" in name):
        assert_array_equal(ours[name], stored[name])


def test_subwords_are_kept():
    assert_array_equal(GloVe.load(FORMATS / "v2/subwords.model").wv["cats"], held("v2/subwords.model")["unseen"])


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_pretrained_vectors_are_kept(version):
    model = GloVe.load(FORMATS / version / "news_tuned.model")
    tuned = model.wv["said"].copy()
    model.init_weights()
    assert model.wv["said"] @ tuned > 0.7 * np.linalg.norm(model.wv["said"]) * np.linalg.norm(tuned)
    assert np.linalg.norm(model.wv["said"]) > 0.5 * np.linalg.norm(tuned)


@pytest.mark.parametrize("name", ["whole.model", "apart.model", "after_a_save.pickle"])
def test_a_tuned_model_opens_wherever_its_pretrained_vectors_were_put(name):
    path, expected = FORMATS / "v2/tuned" / name, np.load(FORMATS / "v2/tuned/expected.npz")
    model = GloVe.load(path) if path.suffix == ".model" else pickle.loads(path.read_bytes())
    assert model.wv.index_to_key == expected["keys"].tolist()
    assert_array_equal(model.wv.vectors, expected["vectors"])
    model.build_vocab([["other7"] * 5], update=True)
    assert_allclose(model.wv["other7"], expected["other"], atol=1e-6)
    model.train(FIRST, total_examples=1, epochs=1)


@pytest.mark.parametrize("file", files("v*/news_tuned.model"))
def test_a_model_from_several_files_can_be_pickled(file):
    assert_whole(pickle.loads(pickle.dumps(GloVe.load(FORMATS / file))), file)


@pytest.mark.parametrize("damaged", ["", "._vectors.npy", ".wv.vectors.npy"])
def test_the_checksums_of_version_2_are_verified(damaged, tmp_path):
    path = shutil.copytree(FORMATS / "v2", tmp_path / "v2") / f"news_tuned.model{damaged}"
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]) if damaged else content.replace(b"\x04said", b"\x04sain"))
    with pytest.raises(ValueError, match="damaged: the checksum"):
        GloVe.load(tmp_path / "v2/news_tuned.model")


# ---- Counts ----


def test_counts_open_whole():
    counts = Cooccurrence.load(FORMATS / "v1/golden.counts")
    assert counts.index_to_key == held("v1/default.model")["keys"].tolist()
    assert cells_of(counts) == pytest.approx(naive_counts(GOLDEN_TEXT, counts.key_to_index, window=10))
    assert counts.settings == Cooccurrence.from_corpus(GOLDEN_TEXT, min_count=2).settings


def test_counts_of_version_4_open_whole():
    counts, expected = Cooccurrence.load(FORMATS / "v4/topics.counts"), held("v4/topics.counts")
    assert counts.index_to_key == expected["keys"].tolist()
    assert_array_equal(counts.to_scipy().toarray(), expected["matrix"])


@pytest.mark.parametrize("file", [*files("v*/news.counts"), *files("v*/news.pickle")])
def test_stored_counts_train_and_add_to_new_ones(file):
    path, new = FORMATS / file, GloVe(min_count=25, window=2).count(NEWS[:150])
    counts = Cooccurrence.load(path) if path.suffix == ".counts" else pickle.loads(path.read_bytes())
    assert (counts.index_to_key, counts.frequencies.tolist()) == (new.index_to_key, new.frequencies.tolist())
    assert cells_of(new + counts) == {pair: 2 * count for pair, count in cells_of(new).items()}
    old, today = (paper(cooccurrence=each, vector_size=8, epochs=1) for each in (counts, new))
    assert_same_model(old, today)
    assert np.isfinite(GloVe(cooccurrence=counts, vector_size=8, epochs=1).wv.vectors).all()


# ---- Checkpoints ----


def updated(make, checkpoint, epochs, callbacks=(), **changes):
    model = make(FIRST, checkpoint=checkpoint, epochs=3, **SMALL | changes)
    model.build_vocab(LATER, update=True)
    model.train(LATER, total_examples=len(LATER), epochs=epochs, callbacks=callbacks)
    return model


CALLS = {
    "v1/default": partial(GloVe, GOLDEN_TEXT, min_count=2, vector_size=4, x_max=1),
    "v1/paper": partial(GloVe.paper, GOLDEN_TEXT, min_count=2, vector_size=4, x_max=1),
    "v2/paper": partial(paper, FIRST, **SMALL),
    "v3/tied": partial(GloVe, FIRST, **SMALL),
    "v4/tied": partial(GloVe, FIRST, **SMALL),
    "v3/update": partial(updated, GloVe),
    "v2/counted": lambda **more: GloVe(cooccurrence=GloVe(**SMALL).count(FIRST), **SMALL | more),
    **{
        f"{version}/{name}": call
        for version in ("v1", "v2")
        for name, call in {
            "news": partial(GloVe, NEWS[:150], min_count=25, **SMALL),
            "untied": partial(GloVe, FIRST, tol=1e-3, **SMALL),
            "update": partial(updated, GloVe),
            "paper_update": partial(updated, paper),
        }.items()
    },
}


def copied(name, tmp_path):
    return shutil.copytree(FORMATS / f"{name}.checkpoint", tmp_path / "run")


@pytest.mark.parametrize("name", CALLS)
def test_a_checkpoint_goes_on_from_its_stored_epoch(name, tmp_path):
    call, epochs = partial(CALLS[name], checkpoint=copied(name, tmp_path)), []
    assert_whole(call(epochs=2), f"{name}.checkpoint")
    with pytest.raises(ValueError, match="seed=1, not 2"):
        call(epochs=3, seed=2)
    call(epochs=3, callbacks=[AfterEpoch(epochs.append)])
    model = call(epochs=5, callbacks=[AfterEpoch(epochs.append)])
    assert len(epochs) == 3
    assert_same_model(model, CALLS[name](checkpoint=copied(name, tmp_path / "at once"), epochs=5))
    expected, keys = held(f"{name}.checkpoint"), model.wv.index_to_key
    assert model.loss_history[:-3] == expected["loss_history"].tolist()
    if name.startswith("v2/paper"):
        assert_allclose(model.wv.vectors, expected["next"], atol=2e-3)
    elif keys[0] in "\n".join(LINES).split():
        assert share_in_topic(keys, model.wv.vectors) >= share_in_topic(keys, expected["next"]) - 0.02


def test_resuming_twice_equals_resuming_once_where_the_first_call_is_now_whitened(tmp_path, monkeypatch):
    monkeypatch.setattr("gensim_glove._training.plan.whitening_for", lambda n_tokens: 0.2)
    once, twice = (partial(updated, GloVe, copied("v3/update", tmp_path / name)) for name in ("once", "twice"))
    twice(epochs=3)
    assert_same_model(twice(epochs=4), once(epochs=4))


def test_an_update_of_the_papers_model_trains_the_words_of_its_text(tmp_path):
    model = CALLS["v1/paper_update"](checkpoint=copied("v1/paper_update", tmp_path), epochs=3)
    has_moved = (model.wv.vectors != held("v1/paper_update.checkpoint")["vectors"]).any(axis=1)
    assert set(np.array(model.wv.index_to_key)[has_moved]) == {word for line in LATER for word in line} & set(
        model.wv.key_to_index
    )


def test_an_update_resumes_when_its_checkpoint_is_assigned_after_build_vocab(tmp_path):
    model = GloVe(FIRST, checkpoint=(folder := copied("v2/update", tmp_path)), epochs=3, **SMALL)
    model.checkpoint = None
    model.build_vocab(LATER, update=True)
    model.checkpoint = folder
    model.train(LATER, total_examples=len(LATER), epochs=2)
    assert_whole(model, "v2/update.checkpoint")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_tol_does_not_compare_the_losses_of_two_methods(version, tmp_path):
    """With this tol, the first two losses that are compared end the run."""
    model = GloVe(FIRST, tol=0.9, checkpoint=copied(f"{version}/patient", tmp_path), **SMALL)
    assert len(model.loss_history) == 3


@pytest.mark.parametrize("name", ["v1/untied", "v2/untied", "v2/paper"])
def test_a_checkpoint_of_another_text_is_refused(name, tmp_path):
    call = CALLS[name]
    with pytest.raises(ValueError, match="other text"):
        call.func([*FIRST[:-1], FIRST[-1][::-1]], **call.keywords, checkpoint=copied(name, tmp_path))


@pytest.mark.parametrize(
    ("name", "source"), [("v1/piped", "-"), ("v1/tokenized", "raw --tokenize"), ("v2/tokenized", "raw --tokenize")]
)
def test_the_command_resumes_with_the_words_of_its_day(name, source, tmp_path, monkeypatch):
    monkeypatch.chdir(copied(name, tmp_path).parent)
    Path("raw").write_text("\n".join(RAW), encoding="utf-8")
    for epochs in 2, 3, 4:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(LINES[:300]).encode())))
        assert (
            main(f"train {source} -q --vector-size 8 --window 2 --epochs {epochs} --checkpoint run -o m.model".split())
            == 0
        )
        assert len((model := GloVe.load("m.model")).loss_history) == epochs
        if epochs == 2:
            assert_whole(model, f"{name}.checkpoint")


def test_documents_resume_with_the_words_of_their_day(tmp_path):
    documents = Documents(RAW)
    assert_whole(
        GloVe(documents, epochs=2, checkpoint=copied("v2/tokenized", tmp_path), **SMALL), "v2/tokenized.checkpoint"
    )
    assert next(iter(documents))[-2:] == ["iki", "iki"]


@pytest.mark.parametrize("is_command", [False, True])
def test_phrases_resume_without_connector_words(is_command, tmp_path, monkeypatch):
    monkeypatch.chdir(copied("v2/phrases", tmp_path).parent)
    Path("raw").write_text("\n".join(Path(LEE).read_text(encoding="utf-8").splitlines()[:150]), encoding="utf-8")

    def resumed(epochs):
        if not is_command:
            return GloVe(Documents("raw", phrases=True), min_count=25, epochs=epochs, checkpoint="run", **SMALL)
        flags = f"--min-count 25 --vector-size 8 --window 2 --epochs {epochs} --checkpoint run"
        assert main(f"train raw --tokenize --phrases -q {flags} -o m.model".split()) == 0
        return GloVe.load("m.model")

    assert_whole(stored := resumed(2), "v2/phrases.checkpoint")
    assert resumed(3).loss_history[:-1] == stored.loss_history
    assert list(GloVe(min_count=25).count(Documents("raw", phrases=True))) != stored.wv.index_to_key


@pytest.mark.parametrize("is_command", [False, True])
def test_text_without_spaces_resumes_in_whole_clauses(is_command, tmp_path, monkeypatch):
    monkeypatch.chdir(copied("v3/clauses", tmp_path).parent)
    clauses = ["今天天气很好", "我们去北京大学", "他喜欢看电影", "明天可能下雨"]
    lines = [f"{clauses[n % 4]}，{clauses[n // 4 % 4]}。Bank of England {n % 7}" for n in range(60)]
    Path("raw").write_text("\n".join(lines), encoding="utf-8")

    def resumed(epochs):
        if not is_command:
            return GloVe(Documents("raw", phrases=True), epochs=epochs, checkpoint="run", **SMALL)
        flags = f"--vector-size 8 --window 2 --epochs {epochs} --checkpoint run"
        assert main(f"train raw --tokenize --phrases -q {flags} -o m.model".split()) == 0
        return GloVe.load("m.model")

    stored, expected = resumed(2), np.load(FORMATS / "v3/clauses.npz")
    assert stored.wv.index_to_key == expected["keys"].tolist()
    assert_array_equal(stored.wv.vectors, expected["vectors"])
    assert resumed(3).loss_history[:-1] == stored.loss_history
    assert pickle.loads(pickle.dumps(stored.wv)).preparation["tokenizer"] == "tokenize"


def test_an_update_whose_words_added_up_resumes_with_a_trim_rule_that_keeps_them(tmp_path):
    """In version 3, "seldom" entered on its sixth use, of which three were in the update before."""
    rare = [["seldom", FIRST[0][0], FIRST[0][1]]] * 3
    model = GloVe(FIRST, checkpoint=copied("v3/rare_update", tmp_path), epochs=3, **SMALL)
    for batch, epochs, least in (LATER[:50] + rare, 3, 5), (LATER[50:] + rare, 2, 3):
        model.build_vocab(batch, update=True, trim_rule=lambda word, count, _, least=least: 2 * (count >= least))
        model.train(batch, total_examples=len(batch), epochs=epochs)
    assert_whole(model, "v3/rare_update.checkpoint")


def test_an_update_whose_words_added_up_is_repeated_as_its_error_says(tmp_path):
    folder, rare = copied("v3/rare_update", tmp_path), [["seldom", FIRST[0][0], FIRST[0][1]]] * 3
    model = GloVe(FIRST, checkpoint=folder, epochs=3, **SMALL)
    model.build_vocab(batch := LATER[:50] + rare, update=True)
    model.train(batch, total_examples=len(batch), epochs=3)
    model.build_vocab(batch := LATER[50:] + rare, update=True)
    with pytest.raises(ValueError, match=r"other words.*delete train-2\.\* and the files with higher numbers"):
        model.train(batch, total_examples=len(batch), epochs=2)
    for file in folder.glob("train-2.*"):
        file.unlink()
    model.train(batch, total_examples=len(batch), epochs=2)


# ---- Rare words of version 3 ----


def test_stored_rare_words_are_listed_on_request():
    """The file has seen "rare" three times beside "a", and the key 7 three times beside "b"."""
    listed, everything = (Cooccurrence.load(FORMATS / "v3/rare.counts", rare_words=wanted) for wanted in (False, True))
    assert set(everything) - set(listed) == {"rare", 7}
    rare_cells = {pair: 3 for one in [("rare", "a"), (7, "b")] for pair in (one, one[::-1])}
    assert cells_of(everything) == cells_of(listed) | rare_cells
    assert everything.frequencies[everything.key_to_index["rare"]] == 3
    assert "rare" not in GloVe(cooccurrence=everything, vector_size=4, epochs=1).wv


def test_an_updated_model_trains_on_and_is_saved_without_its_hashes():
    model = GloVe.load(FORMATS / "v3/updated.model")
    before, more = model.wv.vectors.copy(), [["rare", "c"]] * 2 + [["a", "b", "c"]] * 5
    assert not {"_waiting", "_backlog"} & model.__getstate__().keys()
    model.build_vocab(more, update=True)
    model.train(more, total_examples=len(more), epochs=1)
    assert model.wv.vectors.shape == before.shape
    assert (model.wv.vectors != before).any()


# ---- Other pickles ----


def test_pickled_counts_of_version_3_open_whole():
    counts, expected = pickle.loads((FORMATS / "v3/topics.pickle").read_bytes()), held("v3/topics.pickle")
    assert counts.index_to_key == expected["keys"].tolist()
    assert_array_equal(counts.to_scipy().toarray(), expected["matrix"])


def test_a_pickled_map_of_contexts_gives_the_same_vector():
    expected = [0.7568079, 0.3526400, 0.0463963, -1.9377269]
    assert_allclose(
        pickle.loads((FORMATS / "v3/contexts.pickle").read_bytes()).embed("skyu", FIRST), expected, atol=1e-5
    )


def test_vectors_with_integer_keys_open_with_exact_keys():
    vectors, expected = load_vectors(FORMATS / "v3/integers.kv"), held("v3/integers.kv")
    assert_array_equal(vectors[expected["keys"].tolist()], expected["vectors"])
    assert 0 not in vectors


@pytest.mark.parametrize("name", ["tfidf", "sif", "tokens"])
def test_a_pickled_vectorizer_gives_the_same_features(name):
    pytest.importorskip("sklearn")
    file = f"v3/vectorizer_{name}.pickle"
    texts = [line.title() if name == "tokens" else line for line in LINES[60:65]]
    features = pickle.loads((FORMATS / file).read_bytes()).transform(texts)
    assert_allclose(features, np.load(FORMATS / "v3/expected.npz")[f"{file[3:]}.features"], atol=1e-6)


def test_documents_without_spaces_resume_in_whole_clauses(tmp_path):
    clauses = ["今天天气很好", "我们去北京大学", "他喜欢看电影", "明天可能下雨"]
    texts = [f"{clauses[n % 4]}，{clauses[n // 4 % 4]}。{n % 7}" for n in range(60)]
    model = DocGloVe(texts, vector_size=8, epochs=3, checkpoint=copied("v3/document_clauses", tmp_path))
    assert set(clauses) <= set(model.wv.index_to_key) and len(model.loss_history) == 3
    assert clauses[2] in texts[model.search(clauses[2])[0][0]]
