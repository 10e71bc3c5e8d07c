"""Text without spaces, from every way in; and vectors that were stored before `tokenize` segmented it."""

import pickle
from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose

from gensim_glove import DocGloVe, Documents, GloVe, load_vectors, save_vectors
from gensim_glove._cli import main
from gensim_glove._text.analysis import analyzer_for

FORMATS = Path(__file__).parents[1] / "data/formats"
SUBJECTS, VERDICTS = ["房间", "早餐", "服务", "位置", "价格"], ["非常满意", "不太理想", "比较一般", "值得推荐"]
# The stored files were trained on these.
REVIEWS = [f"这家酒店的{subject}{verdict}，WiFi很快，{subject}" for subject in SUBJECTS for verdict in VERDICTS] * 5
SMALL = {"vector_size": 4, "epochs": 1, "workers": 1}

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "word"),
    [("浴室里面发现蟑螂很可怕", "蟑螂"), ("東京の大学で言語を研究しています", "研究"), ("ภาษาไทยไม่มีช่องว่าง", "ภาษา")],
)
def test_a_word_finds_the_document_that_has_it(text, word):
    DocGloVe([*REVIEWS, text], **SMALL).save("m.model")
    assert DocGloVe.load("m.model").search(word)[0][0] == len(REVIEWS)


def test_every_way_in_gives_the_same_words():
    vectorizer = pytest.importorskip("gensim_glove.sklearn", exc_type=ImportError).GloVeVectorizer
    Path("reviews.txt").write_text("\n".join(REVIEWS), encoding="utf-8")
    assert main("train reviews.txt --tokenize --vector-size 4 --epochs 1 -o v.kv".split()) == 0
    words = {word for tokens in Documents(REVIEWS) for word in tokens}
    assert words >= {*SUBJECTS, "酒店", "满意", "wifi"}
    for vectors in (
        load_vectors("v.kv"),
        GloVe(Documents(REVIEWS), **SMALL).wv,
        vectorizer(**SMALL).fit(REVIEWS).vectors_,
    ):
        assert set(vectors.index_to_key) == words


def test_without_a_record_a_clause_that_is_a_key_stays_whole():
    vectors = KeyedVectors(1)
    vectors.add_vectors(["中华人民共和国", "wifi很快", "北京"], [[1], [2], [3]])
    assert analyzer_for(vectors)("中华人民共和国，北京大学，WiFi很快") == ["中华人民共和国", "北京", "大学", "wifi很快"]


def test_a_record_of_version_2_segments_and_joins():
    vectors = load_vectors(FORMATS / "v4/segmented.kv")
    assert analyzer_for(vectors)("早餐非常满意") == ["早餐", "非常_满意"]


@pytest.mark.parametrize("name", ["words.kv", "words.model", "index.model"])
def test_a_record_of_version_1_keeps_clauses_whole_also_when_saved_again(name):
    save_vectors(vectors := load_vectors(FORMATS / "v3/clauses" / name), "again.kv")
    for each in vectors, load_vectors("again.kv"):
        assert analyzer_for(each)("WiFi很快，早餐很快") == ["wifi很快", "早餐很快"]


def test_a_stored_index_of_clauses_adds_and_finds_clauses():
    index = DocGloVe.load(FORMATS / "v3/clauses/index.model")
    assert_allclose(index.infer_vector(REVIEWS[3]), index.dv[3], atol=1e-6)
    index.add_documents(["浴室里面发现蟑螂，早餐"])
    index.save("again.model")
    assert DocGloVe.load("again.model").search("浴室里面发现蟑螂")[0][0] == 20


@pytest.mark.parametrize("name", ["recorded", "given", "by_keys"])
def test_a_stored_vectorizer_keeps_clauses_whole_also_when_pickled_again(name):
    pytest.importorskip("sklearn")
    fitted = pickle.loads((FORMATS / "v3/clauses/vectorizers.pickle").read_bytes())[name]
    for each in fitted, pickle.loads(pickle.dumps(fitted)):
        assert_allclose(each.transform(["WiFi很快", "早餐很快"]), [each.vectors_["wifi很快"], [0] * 4])


def test_stored_clauses_can_still_be_served_by_model2vec():
    load = pytest.importorskip("model2vec").StaticModel.from_pretrained
    save_vectors(vectors := load_vectors(FORMATS / "v3/clauses/words.kv"), "v.model2vec")
    assert_allclose(load("v.model2vec").encode(["WiFi很快"]), vectors[["wifi很快"]])


def test_a_stored_model_of_clauses_is_updated_with_clauses():
    model, later = GloVe.load(FORMATS / "v3/clauses/words.model"), Documents(["浴室里面发现蟑螂，WiFi很快"] * 9)
    n_before = len(model.wv)
    model.build_vocab(later, update=True)
    model.train(later, total_examples=9, epochs=1)
    assert model.wv.index_to_key[n_before:] == analyzer_for(model.wv)("浴室里面发现蟑螂") == ["浴室里面发现蟑螂"]
