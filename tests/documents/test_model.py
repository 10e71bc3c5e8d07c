"""`DocGloVe` where a script has `Doc2Vec`."""

import collections
import copy
import itertools
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Doc2Vec, KeyedVectors
from gensim.models.doc2vec import TaggedDocument, TaggedLineDocument
from gensim.models.phrases import Phrases
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, simple_preprocess
from numpy.testing import assert_allclose, assert_array_equal
from support import DATA, LEE, AfterEpoch, fifo, write_corpus

from gensim_glove import DocGloVe, Documents, GloVe, save_vectors, tokenize

STORIES = Path(LEE).read_text(encoding="utf-8").splitlines()
NEWS = [TaggedDocument(simple_preprocess(story), [number]) for number, story in enumerate(STORIES)]
TEXTS = [" ".join(story.split()[:30]) for story in STORIES[:40]]
TOKENS = list(map(tokenize, TEXTS))
small = partial(DocGloVe, vector_size=8, epochs=1, window=5)

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


def tagged(tags):
    return list(map(TaggedDocument, TOKENS, tags))


def assert_same(first, second):
    assert first.dv.index_to_key == second.dv.index_to_key
    assert_array_equal(first.dv.vectors, second.dv.vectors)
    assert_array_equal(first.infer_vector("Fire and unheard police"), second.infer_vector("Fire and unheard police"))
    assert first.search("bush fires") == second.search("bush fires") != []


@pytest.fixture(scope="module")
def model():
    return small(TEXTS)


def test_the_steps_of_gensims_tutorial():
    model = DocGloVe(vector_size=50, min_count=2, epochs=2)
    model.build_vocab(NEWS)
    assert model.wv.get_vecattr("penalty", "count") == 4
    model.train(NEWS, total_examples=model.corpus_count, epochs=model.epochs)
    for document in NEWS:
        vector = model.infer_vector(document.words)
        assert_array_equal(vector, model.dv[document.tags[0]])
        assert model.dv.most_similar([vector], topn=1)[0][1] == pytest.approx(1)
    fires, more_fires, palestine = 0, np.int64(8), 29
    assert more_fires in dict(model.dv.most_similar(fires))
    assert model.dv.doesnt_match([fires, palestine, more_fires]) == palestine
    assert model.similarity_unseen_docs(["fire"], ["blaze"]) > model.similarity_unseen_docs(["fire"], ["arafat"])
    assert isinstance(model, Doc2Vec) and model.dm and "DocGloVe" in str(model)


def test_every_form_of_the_same_documents_gives_the_same_model(model, tmp_path):
    path, Story = write_corpus(tmp_path / "lines.txt", TOKENS), collections.namedtuple("Story", "words tags topic")
    stories = [Story(words, [np.int64(number)], "news") for number, words in enumerate(TOKENS)]
    for documents in TOKENS, stories, TaggedLineDocument(str(path)), Documents(TEXTS), np.array(TEXTS)[:, None]:
        assert_same(small(documents), model)
    assert_same(small(corpus_file=path, workers=3, memory="1MB"), model)
    with fifo(tmp_path / "pipe", path.read_bytes()) as pipe:
        assert_same(small(corpus_file=pipe), model)
    for source in {"corpus_iterable": TEXTS}, {"corpus_file": path}:
        (stepwise := small()).build_vocab(**source)
        assert stepwise.dv.vectors.shape == (40, 8)
        stepwise.train(**source, total_examples=stepwise.corpus_count, epochs=1)
        assert_same(stepwise, model)


def test_the_words_are_those_of_glove(model):
    assert_array_equal(model.wv.vectors, GloVe(TOKENS, vector_size=8, epochs=1, window=5, min_count=1).wv.vectors)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_empty_document_keeps_its_place_and_is_never_found(tmp_path):
    lines = [[], *TOKENS[:5], [], [], *TOKENS[5:], []]
    texts = [" ".join(line) or None for line in lines]
    for model in small(corpus_file=write_corpus(tmp_path / "c.txt", lines)), small(texts), small(lines):
        assert np.flatnonzero(~model.dv.vectors.any(axis=1)).tolist() == [0, 6, 7, 43]
        assert_array_equal(model.dv[8], model.infer_vector(TOKENS[5]))
        assert len(model.search("fire", topn=100)) == 40
        assert np.isfinite(model.dv.most_similar(1, topn=None)).all()


@pytest.mark.parametrize(
    "tags",
    [
        [[f"story {n}"] for n in range(40)],
        [[39 - n] for n in range(40)],
        [[n + 1] for n in range(40)],
        [[n, f"topic {n % 3}"] for n in range(40)],
        [[f"topic {n % 3}", n // 2] for n in range(40)],
    ],
)
def test_tags_have_doc2vecs_rows_and_the_mean_of_their_documents(tags):
    model, theirs = small(tagged(tags)), Doc2Vec(min_count=1)
    theirs.build_vocab(tagged(tags))
    assert (model.dv.index_to_key, model.dv.key_to_index) == (theirs.dv.index_to_key, theirs.dv.key_to_index)
    vectors = model.infer_vectors(TOKENS)
    for tag in {tag for each in tags for tag in each}:
        assert_allclose(model.dv[tag], vectors[[tag in each for each in tags]].mean(axis=0), atol=1e-6)
    for tag, name in itertools.product(theirs.dv.key_to_index, ["doc_count", "word_count"]):
        assert model.dv.get_vecattr(tag, name) == theirs.dv.get_vecattr(tag, name)
    assert_array_equal(model[["fire", *tags[7]]], [model.wv["fire"], *model.dv[tags[7]]])
    assert model.search(TOKENS[7], 1)[0][0] in tags[7]


def test_large_numbers_and_lone_strings_are_tags_too(model):
    for tags in [[10**12 - n] for n in range(40)], [f"id{n}" for n in range(40)]:
        other = small(tagged(tags))
        assert other.dv.index_to_key == np.ravel(tags).tolist()
        assert_array_equal(other.dv[np.ravel(tags).tolist()], model.dv.vectors)


@pytest.mark.parametrize("first", [0, 1000])
def test_a_number_that_is_no_id_is_not_taken_for_a_row(first, model, tmp_path):
    made = small(tagged([first + 100 * n] for n in range(40)))
    made.save(tmp_path / "ids.model", sep_limit=0)
    for other in made, DocGloVe.load(tmp_path / "ids.model"), pickle.loads(pickle.dumps(made)):
        assert 7 not in other.dv
        with pytest.raises(KeyError):
            other.dv.most_similar(7)
        assert other.dv.most_similar(first)[0][0] == first + 100 * model.dv.most_similar(0)[0][0]
    made.save_word2vec_format(str(tmp_path / "both.txt"), doctag_vec=True)
    assert_array_equal(KeyedVectors.load_word2vec_format(tmp_path / "both.txt")[f"*dt_{first + 700}"], model.dv[7])


@pytest.mark.parametrize("n_copies", [2, 5, 9])
def test_documents_may_all_be_the_same(n_copies):
    same = DocGloVe(["a b c"] * n_copies)
    assert len(same.search("a")) == n_copies
    assert len(list(same.near_duplicates())) == n_copies * (n_copies - 1) // 2


def test_the_labels_of_documents_are_their_tags():
    rows = [{"id": f"T-{n}", "text": text} for n, text in enumerate(TEXTS)]
    model = small(Documents(rows, labels="id"), preview_words=3)
    assert model.search(TEXTS[5], 1)[0][0] == "T-5"
    assert (model.preview("T-0"), small(TEXTS).preview(0)) == ("Hundreds of people", "")
    with pytest.raises(ValueError, match="Document 40, counted from 0, has None for its tag"):
        small(Documents([*rows, {"text": "No id"}], labels="id"))


@pytest.mark.parametrize("options", [{}, {"subwords": True, "min_count": 2}])
def test_inference_is_exact_alone_or_in_any_batch(options, monkeypatch):
    monkeypatch.setattr("gensim_glove._documents.bags._LEAST_BLOCK", 7)
    monkeypatch.setattr("gensim_glove._documents.bags._BATCH_SIZE", 2000)
    model, texts = small(TEXTS, **options), [*TEXTS, "", "Line\r\nbreaks\x85in fire", *STORIES[50:55]]
    together = model.infer_vectors(iter(texts))
    assert_array_equal(together[:40], model.dv.vectors)
    assert_array_equal(together, [model.infer_vector(tokenize(text)[::-1], epochs=99) for text in texts])
    assert model.infer_vector("firefighterz").any() == bool(options)
    assert model.infer_vectors([]).shape == (0, 8)


def test_added_documents_are_found_and_change_no_others(model):
    grown = copy.deepcopy(model)
    assert grown.add_documents(iter(["A quokka started the fire", "zzz"])) == [40, 41]
    assert grown.add_documents([TaggedDocument(TOKENS[0], ["new", "other"])]) == ["new", "other"]
    assert grown.add_documents([]) == []
    assert_array_equal(grown.dv.vectors[:40], model.dv.vectors)
    assert_array_equal(grown.dv[40], model.infer_vector("A quokka started the fire"))
    assert_array_equal(grown.dv[["new", "other"]], model.dv[[0, 0]])
    assert [grown.search(word)[0][0] for word in ("Quokka", "zzz")] == [40, 41]
    with pytest.raises(TypeError, match="holds a dict"):
        grown.add_documents(["fine", {"text": "not"}])
    assert len(grown.dv) == 44 and len(model.dv) == 40


def test_further_training_keeps_all_documents_in_step():
    model, later = small(TEXTS[:30]), TEXTS[30:]
    model.build_vocab(later, update=True)
    before = model.dv.vectors
    model.train(later, total_examples=model.corpus_count, epochs=1)
    model.train(tagged([["extra"]]), total_examples=1, epochs=1)
    assert model.dv.index_to_key == [*range(40), "extra"] and (model.dv.vectors[:40] != before).all()
    assert_array_equal(model.dv.vectors, model.infer_vectors([*TEXTS, TEXTS[0]]))
    model.add_documents(["One more"])
    before = model.dv.vectors
    with pytest.raises(ValueError, match="epochs"):
        model.train(tagged([["refused"]]), total_examples=1)
    assert_array_equal(model.dv.vectors, before)


def test_callbacks_see_the_documents_of_their_epoch(model):
    seen = []
    last = small(TEXTS, epochs=2, callbacks=[AfterEpoch(lambda model: seen.append(model.dv.vectors))])
    assert_array_equal(seen, [model.dv.vectors, last.dv.vectors])
    last.train(tagged([["new"]]), None, 1, None, 1, None, None, 0, 2, 1.0, [AfterEpoch(lambda m: seen.append(m.dv))])
    assert_array_equal(seen[2]["new"], last.dv["new"])


def test_texts_and_tokens_may_be_mixed(model):
    assert_same(small([*TEXTS[:20], *TOKENS[20:]]), model)


@pytest.mark.parametrize(("options", "mmap"), [({}, None), ({"sep_limit": 0}, None), ({"sep_limit": 0}, "r")])
def test_a_saved_model_is_the_same_and_goes_on(options, mmap, tmp_path):
    model = small(Documents(TEXTS * 8, phrases=True), subwords=True, preview_words=2)
    model.save(tmp_path / "m.model", **options)
    for loaded in DocGloVe.load(tmp_path / "m.model", mmap=mmap), pickle.loads(pickle.dumps(model)):
        assert_same(loaded, model)
        assert loaded.add_documents(["Two quokkas here"]) == [320] and loaded.preview(320) == "Two quokkas"
        loaded.train(TEXTS, total_examples=40, epochs=1)
        assert_array_equal(loaded.dv.vectors[:40], loaded.infer_vectors(TEXTS))
    assert_same(Doc2Vec.load(str(tmp_path / "m.model")), model)


def test_a_model_keeps_no_text_unless_asked(model):
    assert b"of people" not in pickle.dumps(model)
    assert b"of people" in pickle.dumps(small(TEXTS, preview_words=3))


def test_a_newer_format_is_refused(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gensim_glove._documents.model._VERSION", 3)
        pickled = pickle.dumps(model)
    with pytest.raises(ValueError, match="format version 3.*Upgrade"):
        pickle.loads(pickled)


def test_the_first_format_opens():
    """Never regenerate these. The .npz file has what the writer gave."""
    model, expected = DocGloVe.load(DATA / "formats/documents.v1.model"), np.load(DATA / "formats/documents.v1.npz")
    assert model.dv.index_to_key == expected["tags"].tolist()
    assert_array_equal(model.dv.vectors, expected["vectors"])
    assert_allclose(model.infer_vector(str(expected["query"])), expected["inferred"], atol=1e-6)
    assert model.search("quokka", 1)[0][0] == "late" and model.preview("late") == "A quokka"
    assert model.add_documents(["More"]) == [0]


def test_the_second_format_opens():
    model, expected = DocGloVe.load(DATA / "formats/v4/documents.model"), np.load(DATA / "formats/v4/documents.npz")
    assert model.dv.index_to_key == expected["tags"].tolist() and model.language == "spanish"
    assert_array_equal(model.dv.vectors, expected["vectors"])
    assert_allclose(model.infer_vector(str(expected["query"])), expected["inferred"], atol=1e-6)
    assert model.search("factura", 1)[0][0] == "late" and model.preview("late") == "Dos facturas" and 0 not in model.dv
    model.remove_documents("late")
    assert model.dv.index_to_key[-1] == "mine" and "mine" not in dict(model.search(str(expected["query"]), 100))


def test_a_stored_model_names_no_class_of_its_index(model):
    assert b"gensim_glove._documents" not in pickle.dumps(model)


def test_documents_may_come_from_a_generator(model):
    assert_same(small(iter(TEXTS)), model)
    (stepwise := small()).build_vocab(text for text in TEXTS)
    stepwise.train((text for text in TEXTS), total_examples=stepwise.corpus_count, epochs=1)
    assert_same(stepwise, model)


def test_only_a_line_feed_ends_a_document(tmp_path):
    (path := tmp_path / "lines.txt").write_bytes("\r".join(TOKENS[0]).encode() + b"\r\n")
    with open(path, "a", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in TOKENS[1:])
    read = small(corpus_file=path)
    assert_array_equal(read.dv.vectors, read.infer_vectors(TOKENS))


@pytest.mark.parametrize("is_stepwise", [False, True])
def test_a_word_that_the_trim_rule_discards_has_no_effect(is_stepwise):
    def rule(word, count, min_count):
        return RULE_DISCARD if word.startswith("__label__") else RULE_DEFAULT

    labelled = [[f"__label__{n % 2}", *words] for n, words in enumerate(TOKENS)]
    if is_stepwise:
        (model := small()).build_vocab(labelled, trim_rule=rule)
        model.train(labelled, total_examples=40, epochs=1)
    else:
        model = small(labelled, trim_rule=rule)
    assert not model.infer_vector(["__label__0"]).any() and b"__label__" not in pickle.dumps(model)
    assert_array_equal(model.dv.vectors, model.infer_vectors(TOKENS))


def test_given_phrases_are_joined_once():
    tokens = [words for words, _ in NEWS[:100]]
    phrases = Phrases(tokens)
    phrases.add_vocab(list(phrases[tokens]))  # It now also knows pairs of a phrase and a word.
    lines = list(map(" ".join, tokens))
    model = small(documents := Documents(lines, phrases=phrases.freeze()), min_count=1)
    assert set(model.wv.index_to_key) == {word for words in documents for word in words}
    assert_array_equal(model.infer_vectors(lines), model.dv.vectors)
    assert_array_equal(model.infer_vectors(documents), model.dv.vectors)


@pytest.mark.parametrize("first", [0, 1, 1000])
def test_train_adds_no_document_without_a_tag(first):
    model, more = small(tagged([first + n] for n in range(10))), TOKENS[10:]
    model.train(more, total_examples=30, epochs=1)
    assert model.dv.vectors.any(axis=1).sum() == 10
    model.build_vocab(more, update=True)
    model.train(more, total_examples=30, epochs=1)
    assert model.dv.vectors.any(axis=1).sum() == 40


@pytest.mark.parametrize("options", [{}, {"keep_pretrained": True}])
def test_term_vectors_leave_out_the_words_below_min_count(options):
    if options:
        (given := KeyedVectors(8)).add_vectors(["name0x", "fire"], np.eye(2, 8))
        options = options | {"pretrained": given}
    texts = [f"{text} name{n}x account{n}x" for n, text in enumerate(TEXTS)]
    model, counts = small(texts, min_count=3, **options), collections.Counter(tokenize(" ".join(texts)))
    assert set(model.term_vectors.index_to_key) == {word for word, count in counts.items() if count >= 3}
    assert model.search("name7x", 1)[0][0] == 7


def test_exported_words_list_no_phrase_below_min_count(tmp_path):
    model = small(Documents(STORIES[:100], phrases=True), min_count=10)
    for vectors in model.wv, model.term_vectors:
        save_vectors(vectors, tmp_path / "words.kv")
        phrases = KeyedVectors.load(str(tmp_path / "words.kv")).preparation["phrases"][0]
        assert set(phrases) == {word for word in model.wv.index_to_key if "_" in word} != set()
    assert_array_equal(model.infer_vectors(STORIES[:100]), model.dv.vectors)


def test_word2vecs_format_holds_words_and_documents(model, tmp_path):
    model.save_word2vec_format(str(tmp_path / "both.txt"), doctag_vec=True)
    both = KeyedVectors.load_word2vec_format(tmp_path / "both.txt")
    assert len(both) == len(model.wv) + 40
    assert_array_equal(both["*dt_7"], model.dv[7])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: small([]), RuntimeError, "corpus is empty"),
        (lambda: small(TEXTS, min_count=10_000), RuntimeError, "min_count"),
        (lambda: small("tickets.csv"), ValueError, r"Documents\(path\)"),
        (lambda: small(TEXTS, LEE), TypeError, "exactly one"),
        (lambda: small([[text] for text in STORIES[:5]]), ValueError, "lists of texts"),
        (lambda: small(language="en"), ValueError, "language must be one of .*'english'"),
        (lambda: small().search("fire"), RuntimeError, "no vocabulary"),
        (lambda: small().train(TEXTS, total_examples=40, epochs=1), RuntimeError, "build vocabulary"),
        (lambda: small(TEXTS).preview(40), KeyError, "tag 40"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()
