"""Vectors for other programs, read back by those programs or as they read them."""

import os

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.phrases import Phrases
from numpy.testing import assert_allclose, assert_array_equal
from support import LEE

from gensim_glove import Documents, GloVe, load_vectors, save_vectors, tokenize
from gensim_glove._cli import main

TEXTS = [
    "The CAFÉ's cafe\u0301, H1N1 and new_york; __init__ hy\u00adphen!",
    "ΟΔΟΣ ΣΑΣ. Straße İstanbul भारत می\u200cخواهم كِتَاب ½",
    "the " * 2000 + "and " * 2000,
]


def vectors_of(keys):
    vectors = KeyedVectors(4)
    vectors.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 4)))
    return vectors


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_projector_gets_values_and_labels(folder):
    vectors = vectors_of(["new york", '"', "7", "#", "café"])
    save_vectors(vectors, "v.tsv")
    assert (folder / "v.metadata.tsv").read_bytes().decode() == 'new york\n"\n7\n#\ncafé\n'
    assert_array_equal(np.loadtxt("v.tsv", np.float32, delimiter="\t"), vectors.vectors)
    save_vectors(vectors, "v.tsv.gz")
    for name, limit in ("v.tsv", None), ("v.tsv.gz", 2):
        loaded = load_vectors(name, limit=limit)
        assert loaded.index_to_key == vectors.index_to_key[:limit]
        assert_array_equal(loaded.vectors, vectors.vectors[:limit])
    (folder / "v.metadata.tsv").write_text("one\n")
    with pytest.raises(ValueError, match="5 rows.*1 different lines"):
        load_vectors("v.tsv")


def test_a_tsv_file_without_metadata_has_its_own_keys(folder):
    (folder / "v.tsv").write_text("a\t0.5\t1\nb\t2\t3\n")
    assert load_vectors("v.tsv").index_to_key == ["a", "b"]


@pytest.mark.parametrize("float16", [False, True])
def test_model2vec_gives_the_mean_of_the_known_words(folder, float16):
    model2vec = pytest.importorskip("model2vec")
    vectors = vectors_of([*dict.fromkeys(tokenize(" ".join(TEXTS))), "[UNK]"])
    save_vectors(vectors_of(["older"]), "v.model2vec")
    with pytest.warns(UserWarning, match=r"such as '\[UNK\]', will be missed"):
        save_vectors(vectors, "v.model2vec", float16=float16)
    assert sorted(os.listdir("v.model2vec")) == ["config.json", "model.safetensors", "modules.json", "tokenizer.json"]

    model = model2vec.StaticModel.from_pretrained(folder / "v.model2vec")
    assert model.embedding.dtype == (np.float16 if float16 else np.float32)
    expected = [*(vectors[tokenize(text)].mean(axis=0, dtype=float) for text in TEXTS), np.zeros(4)]
    encoded = model.encode([f"{text} unheard [UNK]" for text in [*TEXTS, ""]])
    assert_allclose(encoded, expected, atol=2e-3 if float16 else 5e-5)


def test_model2vec_takes_a_dotted_capital_for_a_plain_i(folder):
    save_vectors(vectors := vectors_of(["iki", "bir"]), "v.model2vec")
    model = pytest.importorskip("model2vec").StaticModel.from_pretrained(folder / "v.model2vec")
    assert_allclose(model.encode(["İki", "I\u0307KI\u0307", "BİR"]), vectors[["iki", "iki", "bir"]])


def test_model2vec_finds_words_beside_a_script_without_spaces(folder):
    vectors = vectors_of(["wifi", "new_york", "北京", *(f"w{n}" for n in range(100))])
    with pytest.warns(UserWarning, match="such as '北京', will be missed"):
        save_vectors(vectors, "v.model2vec")
    model = pytest.importorskip("model2vec").StaticModel.from_pretrained(folder / "v.model2vec")
    texts = ["酒店WiFi很快", "在New York住", "(北京)", "new的york w1_サーバー"]
    assert_allclose(model.encode(texts), vectors[["wifi", "new_york", "北京", "w1"]])


class OwnPhrases(Phrases):
    pass


@pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")
@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("房间隔音不好", {}, "cannot segment text without spaces"),
        ("stemmed words here", {"tokenizer": lambda text: [word[:4] for word in text.split()]}, "cannot run the token"),
        ("split at spaces", {"tokenizer": str.split}, "cannot run the tokenizer"),
        ("other rules here", {"phrases": OwnPhrases([["other", "rules"]])}, "subclass of Phrases"),
        ("no delimiter here", {"phrases": Phrases([["no", "delimiter"]], delimiter="")}, "without a delimiter"),
    ],
)
def test_a_model2vec_folder_that_would_find_other_words_is_refused(text, options, reason):
    vectors = GloVe(Documents([text] * 5, **options), vector_size=4, epochs=1, workers=1).wv
    with pytest.raises(ValueError, match=reason):
        save_vectors(vectors, "v.model2vec")
    assert not os.listdir()


@pytest.mark.parametrize("flag", ["--tokenize", "--tokenizer=builtins:str.split"])
def test_the_command_refuses_such_a_folder_before_it_trains(folder, flag, capsys, caplog):
    (folder / "reviews.txt").write_text("房间 隔音 不好\n" * 9, encoding="utf-8")
    assert main(["train", "reviews.txt", flag, "--epochs=1", "-o", "v.model2vec"]) == 1
    assert "would find other words" in capsys.readouterr().err
    assert "collected" in caplog.text and "epoch 1/1" not in caplog.text


def test_the_command_trains_phrases_for_a_model2vec_folder(folder):
    assert main(["train", LEE, "--tokenize", "--phrases", "--epochs=1", "--vector-size=4", "-o", "v.model2vec"]) == 0
    assert "new_york" in (folder / "v.model2vec/tokenizer.json").read_text()


def test_the_command_writes_a_model2vec_folder():
    save_vectors(vectors_of(["a", "b"]), "v.txt")
    assert main(["convert", "v.txt", "-o", "v.model2vec/"]) == 0
    assert os.path.isfile("v.model2vec/model.safetensors")


@pytest.mark.parametrize(
    ("key", "scale", "name", "float16", "message"),
    [
        ("a\tb", 1, "v.tsv", False, "tab or a line break"),
        ("\xa0", 1, "v.tsv", False, "blank line"),
        ("a", 1, "v.txt", True, "only to a .model2vec"),
        ("a", 1e6, "v.model2vec", True, "too large for float16"),
        ("a", 1, "v.model2vec.gz", False, "is a folder"),
    ],
)
def test_a_refusal_leaves_nothing_behind(key, scale, name, float16, message):
    vectors = vectors_of([key])
    vectors.vectors *= scale
    with pytest.raises(ValueError, match=message):
        save_vectors(vectors, name, float16=float16)
    assert not os.listdir()
