"""Phrases are learnt and joined on token ids. gensim's `Phrases` is the oracle."""

import io
import pickle
import tracemalloc
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from support import LEE, assert_same_model, cells_of, write_corpus

from gensim_glove import Cooccurrence, Documents, GloVe, tokenize
from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._cli import main
from gensim_glove._text import pairs, tokens
from gensim_glove._text.corpus import FileCorpus, open_corpus
from gensim_glove._text.phrases import Phrased
from gensim_glove._text.reading import analyzer_of, read_text
from gensim_glove._text.words import words_in
from gensim_glove._tokens import WordTable

english = partial(Phrases, connector_words=ENGLISH_CONNECTOR_WORDS)
ARTICLES = Path(LEE).read_text(encoding="utf-8").splitlines()
NEWS = list(map(tokenize, ARTICLES))
SMALL = {"vector_size": 8, "epochs": 1}
# Each has several spellings, overlaps another, or has a part that is empty, a connector word or no word at all.
IDIOMS = (
    "new york|new_york|new york city|new_york city|york_city|bank of england|bank_of england|bank of_england|of_the x|"
    "lord of the rings|the the|go go|go go go|a_b c|_ _|q_ r|q  r|q |_q q_|un_seen|é_ü 中|é ü 中|\ud83d x|x\ny z|x_ _y"
)


def awkward(seed):
    random = np.random.default_rng(seed)
    choices = [*(idiom.split(" ") for idiom in IDIOMS.split("|") * 4), *[["of"], ["the"], ["and"]] * 40]
    choices += [[f"w{number}"] for number in range(1200)]
    lengths = [0, 1, 1500, *random.integers(12, size=700)]
    sentences = [[word for at in random.integers(len(choices), size=n) for word in choices[at]] for n in lengths]
    return [*sentences, [""], ["go"] * 101, ["bank", *["of"] * 300, "england"], ["", ""], ["of"] * 200]


def assert_read_as(sentences, expected, workers=2):
    """Token for token, with words in order of first appearance."""
    with Threads(workers) as threads:
        text = read_text(open_corpus(sentences, None), Resources.check(workers, "1MB"), threads, keep_ids=True)
    census, expected = text.census(), list(expected)
    ids = np.concatenate([piece.ids for piece in text.pieces_by_census()])
    found = [None if word == tokens.END else census.keys[word] for word in ids]
    assert found == [word for sentence in expected if sentence for word in (*sentence, None)]
    counts = Counter(word for sentence in expected for word in sentence)
    assert list(census.as_dict().items()) == list(counts.items())
    assert (census.n_types, text.n_tokens, text.n_sentences) == (len(counts), counts.total(), len(expected))


def joined(model, sentences):
    return [model[sentence] for sentence in sentences]


def lines(path):
    return FileCorpus.of_files([path], "utf-8", None, one_pass=False)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("connector_words", [ENGLISH_CONNECTOR_WORDS, (), ("", "of", "of_the", "york")])
def test_awkward_tokens_give_gensims_scores_and_text(seed, connector_words):
    phrased = Phrased(sentences := awkward(seed), connector_words=connector_words)
    oracle = Phrases(sentences, connector_words=connector_words).freeze()
    assert_read_as(phrased, joined(oracle, sentences))
    assert phrased.model.phrasegrams == oracle.phrasegrams
    assert len(oracle.phrasegrams) > 5


@pytest.mark.parametrize(("workers", "block_bytes"), [(1, 40), (3, 333)])
def test_a_sentence_may_be_cut_anywhere(workers, block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_BLOCK_BYTES", block_bytes)
    sentences = [" ".join(sentence).replace("\ud83d", "").split() for sentence in awkward(0)]
    sentences = list(filter(None, sentences))
    phrased, oracle = Phrased(lines(write_corpus(tmp_path / "a.txt", sentences))), english(sentences).freeze()
    assert_read_as(phrased, joined(oracle, sentences), workers)
    assert list(phrased.model.phrasegrams.items()) == sorted(oracle.phrasegrams.items())
    assert {"go_go", "bank_of_england", "new_york_city"} <= oracle.phrasegrams.keys()


def test_threads_list_words_in_order_of_first_appearance(monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_BLOCK_BYTES", 2000)
    assert_read_as(sentences := [*awkward(0), *NEWS, [1, (2, 3), "\ud83d"]], sentences, workers=8)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"min_count": 1, "threshold": 0.5, "connector_words": ENGLISH_CONNECTOR_WORDS},
        {"scoring": "npmi", "threshold": 0.3, "delimiter": " "},
        {"delimiter": "__", "connector_words": ["of", "q_"]},
        {"delimiter": "é", "max_vocab_size": 5000},
    ],
)
def test_a_users_model_joins_as_it_does_itself(settings, frozen):
    model, other = Phrases(awkward(0), **settings), awkward(1)
    model = model.freeze() if frozen else model
    model.threshold *= 1.5
    assert_read_as(Phrased(other, model), expected := joined(model, other))
    assert expected != other


def test_a_model_with_rules_of_its_own_keeps_them():
    class Shouting(FrozenPhrases):
        def analyze_sentence(self, sentence):
            return ((word.upper(), score) for word, score in super().analyze_sentence(sentence))

    for model in Shouting(english(NEWS[:50])), Phrases(NEWS[:50], delimiter=""):
        assert_read_as(Documents(ARTICLES[:50], phrases=model), joined(model, NEWS[:50]))


def test_documents_give_gensim_and_glove_the_same_tokens():
    oracle = english(NEWS).freeze()
    documents = pickle.loads(pickle.dumps(Documents([*ARTICLES, None], phrases=True)))
    assert list(documents) == (expected := [*joined(oracle, NEWS), []])
    assert type(documents.phrases) is FrozenPhrases
    assert vars(documents.phrases) | {"lifecycle_events": 0} == vars(oracle) | {"lifecycle_events": 0}
    assert list(Documents(["In New York."], phrases=documents.phrases)) == [["in", "new_york"]]
    assert "new_york" in Word2Vec(documents, workers=1, **SMALL).wv
    plain = GloVe(expected, **SMALL)
    for arguments in {"workers": 1}, {"workers": 3, "memory": "1MB"}, {"max_vocab_size": 10**6}:
        model = GloVe(Documents([*ARTICLES, None], phrases=True), **SMALL, **arguments)
        assert_same_model(model, plain)
        assert (model.corpus_count, model.corpus_total_words) == (plain.corpus_count, plain.corpus_total_words)
    documents.phrases = None
    assert next(iter(documents)) == NEWS[0]


def test_the_text_is_read_once_and_its_phrases_are_kept(capsys):
    seen = []
    documents = Documents(ARTICLES, tokenizer=lambda text: seen.append(text) or tokenize(text), phrases=True)
    GloVe(documents, progress=True, **SMALL)
    assert "new_york" in documents.phrases.phrasegrams
    assert seen == ARTICLES
    shown = capsys.readouterr().err
    assert all(stage in shown for stage in ("listing pairs", "counting pairs", "joining phrases"))


def test_the_command_joins_what_comes_on_a_pipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(ARTICLES[:100]).encode())))
    assert main("count - --tokenize --phrases -q -o a.counts".split()) == 0
    expected = GloVe().count(joined(english(NEWS[:100]).freeze(), NEWS[:100]))
    assert cells_of(Cooccurrence.load("a.counts")) == cells_of(expected)


def test_pairs_that_outgrow_the_budget_are_counted_exactly(tmp_path, monkeypatch):
    """All in one part, which has to be dealt again twice."""
    tables = []

    def new_table(n_expected):
        tables.append(table := WordTable(n_expected))
        return table

    monkeypatch.setattr(pairs, "WordTable", new_table)
    monkeypatch.setattr(pairs, "_MAX_PARTS", 1)
    monkeypatch.setattr(pairs, "_PARTS_OF_A_PART", 4)
    random = np.random.default_rng(0)
    sentences = NEWS + [[f"word{n}" for n in row] for row in random.integers(1000, size=(2000, 100)).tolist()]
    phrased = Phrased(lines(write_corpus(tmp_path / "a.txt", sentences)))
    tracemalloc.start()
    phrased.learn(Resources.check(2, "1MB"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert phrased.model.phrasegrams == english(sentences).freeze().phrasegrams
    assert max(table.n_words for table in tables) < 25_000  # Of 200,000.
    assert peak < 3_500_000  # The spellings alone are 4 MB.


def test_an_empty_text_has_no_phrases():
    assert Documents([None, "..."], phrases=True).phrases.phrasegrams == {}
    with pytest.raises(RuntimeError, match="corpus is empty"):
        GloVe(Documents([None, "..."], phrases=True))


def test_tokens_that_are_no_strings_are_refused():
    with pytest.raises(TypeError, match="Only strings can be joined into phrases, not 7"):
        GloVe(Documents([["a", 7]], phrases=True))


def test_a_corpus_tells_how_to_analyze_a_query(tmp_path):
    raw = write_corpus(tmp_path / "raw.txt", map(str.split, ARTICLES))
    prose = FileCorpus.of_files([raw], "utf-8", words_in, one_pass=False)
    for sentences, expected in [
        (Documents(ARTICLES, phrases=True), ["in", "new_york"]),
        (Documents(ARTICLES, tokenizer=str.split, phrases=True), ["In", "New_York"]),
        (Documents(ARTICLES), ["in", "new", "york"]),
        (Phrased(prose), ["in", "new_york"]),
        (prose, ["in", "new", "york"]),
        (lines(raw), ["In", "New", "York"]),
        (NEWS, ["In", "New", "York"]),
    ]:
        stored = pickle.dumps(analyzer_of(open_corpus(sentences, None)))
        assert pickle.loads(stored)("In New York") == expected
        assert b"Hundreds of people" not in stored
    assert analyzer_of(open_corpus(Phrased(NEWS), None))(["new", "york"]) == ["new_york"]
