"""Every kind of corpus gives the vectors that a list of lists gives."""

import bz2
import gzip

import numpy as np
import pytest
from gensim.corpora import TextCorpus, WikiCorpus
from gensim.models import Phrases
from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus
from gensim.test.utils import datapath
from support import assert_same_model, write_corpus, zipf_sentences

from gensim_glove import GloVe, relatives
from gensim_glove.compare import compare

SENTENCES = zipf_sentences()
SMALL = {"vector_size": 8, "epochs": 2}


@pytest.fixture(scope="module")
def expected():
    return GloVe(SENTENCES, **SMALL)


def test_files(tmp_path, expected):
    whole = write_corpus(tmp_path / "whole.txt", SENTENCES)
    (folder := tmp_path / "parts").mkdir()
    for name, module, part in ("a.gz", gzip, SENTENCES[:99]), ("b.bz2", bz2, SENTENCES[99:]):
        (folder / name).write_bytes(module.compress("\n".join(map(" ".join, part)).encode()))
    for corpus_file in whole, str(whole), folder, [folder / "a.gz", str(folder / "b.bz2")]:
        assert_same_model(GloVe(corpus_file=corpus_file, **SMALL), expected)
    for sentences in LineSentence(str(whole)), PathLineSentences(str(folder)):
        assert_same_model(GloVe(sentences, **SMALL), expected)


def test_arrays_tuples_and_columns(expected):
    pandas = pytest.importorskip("pandas")
    column = pandas.DataFrame({"words": SENTENCES}, index=range(5, 405))["words"]
    for sentences in column, [np.array(sentence) for sentence in SENTENCES], tuple(map(tuple, SENTENCES)):
        assert_same_model(GloVe(sentences, **SMALL), expected)


def test_arrow_columns_give_their_values(expected):
    column = pytest.importorskip("pyarrow").chunked_array([SENTENCES[:9], SENTENCES[9:]])
    assert_same_model(GloVe(column, **SMALL), expected)
    keys = expected.wv.index_to_key
    first, second = (relatives.lsa(source, keys, vector_size=4).vectors for source in (column, SENTENCES))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    "use",
    [
        GloVe,
        GloVe().build_vocab,
        lambda corpus: relatives.lsa(corpus, ["tokens"]),
        lambda corpus: compare(corpus, methods="cbow"),
    ],
)
def test_names_of_columns_and_rows_are_no_words(use):
    frame = pytest.importorskip("pandas").DataFrame({"tokens": SENTENCES, "label": 0})
    table = pytest.importorskip("pyarrow").Table.from_pandas(frame)
    rows = frame.to_dict("records"), list(frame[["label"]].itertuples()), table.to_struct_array()
    for corpus in frame, table, frame.to_dict(), *rows:
        with pytest.raises(TypeError, match=r"Documents\((table|rows), text="):
            use(corpus)


@pytest.mark.parametrize(
    "disguise", [lambda word: int(word[1:]), str.encode, lambda word: (word, "NN"), " {} \n".format]
)
def test_any_hashable_token(expected, disguise):
    model = GloVe([list(map(disguise, sentence)) for sentence in SENTENCES], **SMALL)
    assert model.wv.index_to_key == list(map(disguise, expected.wv.index_to_key))
    np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


def test_a_matrix_of_ids():
    ids = np.random.default_rng(0).integers(30, size=(50, 10))
    assert_same_model(GloVe(ids, **SMALL), GloVe(ids.tolist(), **SMALL))


def test_text8_and_phrases(tmp_path):
    text8 = Text8Corpus(str(write_corpus(tmp_path / "text8", SENTENCES)), max_sentence_length=500)
    for corpus in text8, Phrases(SENTENCES, min_count=2, threshold=0.5)[SENTENCES]:
        assert_same_model(GloVe(corpus, **SMALL), GloVe(list(corpus), **SMALL))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_corpora_with_get_texts():
    dump = datapath("enwiki-table-markup.xml.bz2")
    for corpus in TextCorpus(datapath("lee_background.cor")), WikiCorpus(dump, processes=1, dictionary={}):
        texts = list(corpus.get_texts())
        corpus.metadata = True
        assert_same_model(GloVe(corpus, **SMALL), GloVe(texts, **SMALL))
