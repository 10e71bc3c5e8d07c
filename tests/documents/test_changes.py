"""Adding, correcting and removing documents."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.doc2vec import TaggedDocument
from gensim.models.phrases import Phrases
from gensim.utils import simple_preprocess
from numpy.testing import assert_allclose, assert_array_equal
from support import LEE

from gensim_glove import DocGloVe, Documents, tokenize

TEXTS = [" ".join(story.split()[:30]) for story in Path(LEE).read_text(encoding="utf-8").splitlines()[:60]]
small = partial(DocGloVe, vector_size=8, epochs=1, window=5, min_count=2, preview_words=4)

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


def table(ids, texts=TEXTS):
    return Documents([{"id": tag, "text": text} for tag, text in zip(ids, texts)], labels="id")


def copies_of(model, folder):
    model.save(folder / "m.model", sep_limit=0)
    return [copy.deepcopy(model), pickle.loads(pickle.dumps(model)), DocGloVe.load(folder / "m.model", mmap="r"), model]


@pytest.mark.parametrize("tags", [range(25), [f"T-{n}" for n in range(25)], [*range(12), *"abcdefghijklm"]])
def test_any_changes_leave_each_tag_with_its_documents(tags):
    chance, tags = random.Random(0), list(tags)

    def draw(n_documents, pool):
        texts = (f"mark{chance.randrange(10**9)} {chance.choice(TEXTS)}" for _ in range(n_documents))
        return [TaggedDocument(tokenize(text), chance.sample(pool, chance.randint(1, 2))) for text in texts]

    def by_tag(documents):
        return {tag: [words for words, own in documents if tag in own] for _, own in documents for tag in own}

    model = small(first := draw(20, tags[:18]))
    expected, marks = by_tag(first), {words[0] for words, _ in first}
    for _ in range(25):
        if chance.random() < 0.5:
            order = list(model.dv.index_to_key)
            model.update_documents(more := draw(2, tags))
            expected, marks = expected | by_tag(more), marks | {words[0] for words, _ in more}
            assert model.dv.index_to_key[: len(order)] == order
        else:
            model.remove_documents(gone := chance.sample(list(expected), 2))
            expected = {tag: documents for tag, documents in expected.items() if tag not in gone}
        for tag, documents in expected.items():
            assert_allclose(model.dv[tag], model.infer_vectors(documents).mean(axis=0), atol=1e-6)
            assert model.preview(tag) == " ".join(documents[0][:4])
            assert model.dv.get_vecattr(tag, "word_count") == sum(map(len, documents))
        assert model.dv.vectors.any(axis=1).sum() == len(expected)
        assert set(dict(model.search("the", 100))) == set(expected)
    kept, stored = {words[0] for documents in expected.values() for words in documents}, pickle.dumps(model)
    assert {mark for mark in marks if mark.encode() in stored} == kept


@pytest.mark.parametrize("is_removed", [False, True])
def test_the_old_text_leaves_the_file(is_removed, tmp_path):
    model = small(table(["secret-id", *range(59)], ["my passport number zx81", *TEXTS]))
    if is_removed:
        model.remove_documents("secret-id")
    else:
        assert model.update_documents(table(["secret-id", "new"], ["my number", "A quokka"])) == ["secret-id", "new"]
    model.save(tmp_path / "m.model")
    stored = (tmp_path / "m.model").read_bytes()
    assert b"zx81" not in stored and b"passport" not in stored and (b"secret-id" in stored) != is_removed
    assert model.search("passport zx81") == [] and not model.infer_vector("zx81").any()


@pytest.mark.parametrize("is_trained", [False, True])
@pytest.mark.parametrize("is_first_format", [False, True])
def test_untrained_phrases_leave_with_their_document(is_trained, is_first_format):
    texts = [" ".join(f"Zorro Quux w{n}" for n in range(12)), *TEXTS]
    (model := small(min_count=13)).build_vocab(documents := Documents(texts, phrases=True))
    if is_trained:
        model.train(documents, total_examples=61, epochs=1)
    if is_first_format:  # It had all the phrases in the record of `wv`.
        stored = model.__getstate__() | {"documents_version": 1}
        del stored["_collection_phrases"]
        stored["wv"].preparation = replace(stored["wv"].preparation, phrases=documents.phrases)
        (model := object.__new__(DocGloVe)).__setstate__(stored)
    assert_array_equal(model.infer_vectors(texts), model.dv.vectors)
    assert b"zorro_quux" in pickle.dumps(model)
    model.remove_documents([0])
    assert b"zorro" not in pickle.dumps(model)


@pytest.mark.parametrize("options", [{"tokenizer": simple_preprocess}, {"phrases": Phrases([["my", "card"]]).freeze()}])
def test_a_preview_shows_the_text_however_it_is_split(options):
    model = small(Documents(["My card, E41, broke again!", *TEXTS], **options))
    model.add_documents(Documents(["A Quokka?"], **options))
    assert (model.preview(0), model.preview(61)) == ("My card, E41, broke", "A Quokka?")


def test_a_refused_call_changes_nothing():
    model = small(table(map(str, range(100, 160))))
    before = model.dv
    for call, error, message in [
        (partial(model.add_documents, table(["new", "101"])), ValueError, "'101' already.*update_documents"),
        (partial(model.update_documents, table([101])), KeyError, "101, but one has '101'"),
        (partial(model.remove_documents, ["101", "99"]), KeyError, "tag '99'"),
        (partial(model.add_documents, [["T-1", "My card broke"], ["T-2", "Refund"]]), ValueError, "lists of texts"),
        (partial(model.add_documents, ["Fine", ("T-1", "refund")]), TypeError, "Document 1 is a pair"),
        (partial(small, [(7, "refund"), (8, "fee")]), TypeError, "Document 0 is a pair"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert model.dv is before and len(before) == 60


def test_a_removed_number_leaves_a_zero_row_until_it_is_used_again():
    model = small(TEXTS[:10] * 2)
    before = model.dv.vectors
    model.remove_documents(np.array([3, 19]))
    assert_array_equal(model.dv.vectors, before * ~np.isin(np.arange(20), [3, 19])[:, None])
    assert len(model.duplicate_groups()) == 8
    with pytest.raises(KeyError):
        model.preview(3)
    assert model.add_documents([TaggedDocument(["fire"], [3]), "fire"]) == [3, 20]


def test_every_document_may_be_removed():
    model = small(table("abc"))
    model.remove_documents(model.dv.index_to_key)
    assert (model.search("the"), model.duplicate_groups(), len(model.dv)) == ([], [], 0)
    model.add_documents(table("d"))
    assert [tag for tag, _ in pickle.loads(pickle.dumps(model)).search("the")] == ["d"]


def test_earlier_tags_keep_their_rows():
    model = small([TaggedDocument(tokenize(text), [str(n)]) for n, text in enumerate(TEXTS)])
    before = model.dv.vectors
    model.add_documents(["The fire"])
    assert_array_equal(model.dv.vectors, [*before, model.infer_vector("The fire")])


@pytest.mark.parametrize("ids", [[n for n in range(50) if n % 5], list(map(str, range(1001, 1041)))])
def test_ids_are_never_rows(ids, tmp_path):
    for model in copies_of(small(table(ids)), tmp_path):
        assert model.dv.index_to_key == ids and 5 not in model.dv
        model.remove_documents(ids[:1])
        assert_array_equal(model.dv[ids[1:]], model.dv.vectors)
        with pytest.raises(KeyError):
            model.dv[5]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("documents", [["", *TEXTS], table(range(61), ["", *TEXTS])])
def test_what_users_add_to_dv_is_kept_and_never_found(documents, tmp_path):
    model = small(documents)
    results, dv = model.search(TEXTS[0], 100), model.dv
    dv["mine"] = model.infer_vector(TEXTS[0])
    assert dv.most_similar("mine", topn=1)[0][0] == 1
    for each in copies_of(model, tmp_path):
        assert each.search(TEXTS[0], 100) == results
        each.add_documents(["The fire"])
        each.remove_documents([7])
        assert each.dv.most_similar("mine", topn=1)[0][0] == 1 and each.preview(61) == "The fire"
    dv.save(str(tmp_path / "dv.kv"))
    assert b"gensim_glove" not in (tmp_path / "dv.kv").read_bytes()
    assert_array_equal(KeyedVectors.load(str(tmp_path / "dv.kv")).vectors, dv.vectors)


def test_threads_lose_no_change_and_see_only_whole_ones():
    model = small(table(["a", "b", *range(58)]))

    def change(name):
        for n in range(15):
            model.add_documents(table([f"{name}{n}"]))
            model.update_documents(table("ab", [f"quokka {name}{n}"] * 2))
            model.update_documents(table("ab", ["nothing"] * 2))
            model.remove_documents([n + 20 * (name == "y")])

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(change, name) for name in "xy"]
        while not all(job.done() for job in jobs):
            assert set(dict(model.search("quokka"))) in (set(), {"a", "b"})
    assert [job.result() for job in jobs] == [None, None] and len(model.dv) == 60
    assert all(f"{name}{n}" in model.dv for name in "xy" for n in range(15))
    assert_array_equal(model.dv[40], model.infer_vector(TEXTS[42]))
