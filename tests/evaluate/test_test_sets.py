"""Test sets in the layouts in which they are published, from Python and from the command line."""

import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import fifo

from gensim_glove import save_vectors
from gensim_glove._cli import main
from gensim_glove.evaluate import _analogies, _conll, _similarity, evaluate

PAIRS = [("tiger", "cat", 7.5), ("book", "paper", 7.25), ("king", "café", 0.5), ("rook", "queen", 8.0)]
QUESTIONS = [("man", "woman", "king", "queen"), ("boy", "girl", "son", "niece"), ("he", "she", "his", "her")]
SENTENCES = [[("we", "O"), ("left", "O"), ("Tarn", "B-LOC"), ("#", "O")], [("Ann", "B-PER"), ("Lee", "I-PER")]]


def read_pairs(path, columns=None, **options):
    return _similarity.read_pairs(path, _similarity.PairLayout(columns or (), **options))


def read_questions(path, columns=(), **options):
    return _analogies.read_questions(path, _analogies.QuestionLayout(columns, **options))


def read_conll(path, columns=()):
    return _conll.read_conll(path, _conll.TagLayout(columns))


@pytest.fixture
def write(tmp_path):
    def write(text, name="set.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def lines(template, items):
    return "".join(template.format(*item, n=n, m=n + 1, odd=n % 3) + "\n" for n, item in enumerate(items))


@pytest.mark.parametrize(
    ("top", "template", "bottom"),
    [
        ("word1\tword2\tPOS\tSimLex999\tSimAssoc333\tSD(SimLex)\n", "{}\t{}\tA\t{}\t1\t0.4", ""),
        ("Word 1,Word 2,Human (mean),1,2\n", "{},{},{},9,6", ""),  # WordSim-353's halves
        ("Word1,Word2,1,2,Average Score\n", "{},{},3,4,{}", ""),  # Multilingual SimLex
        (",similarity,word1,word2,relation\n", "{n},{2},{0},{1},kind{n}", "4,,,,\n"),
        ('"","left","right","score"\n', '"{m}","{}","{}",{}', ""),  # R
        ("Words,,Values\nword1,word2,score\n", "{},{},{}", ""),
        ("word1,word2,similarity,avg_frequency\n", "{},{},{},{n}", ""),
        ("word1,word2,rating_count,value\n", "{},{},{n},{}", ""),
        ("sep=|\n", "{}|{}|{}", ""),
        ("sep=;\nMy ratings;;\n;;\nWort1;Wort2;Wert\n", "{};{};{};", ""),
        ("Ratings, collected in May\nword1,word2,score\n", "{},{},{}", ""),
        ("My own word pairs\n#comment\nw1 w2 score\n", "{} {} {}", "#the end\n"),
        ('"","Word.1","Word.2","Human..mean."\n', '"{m}","{}","{}",{}', ""),
        ("# Ratings\n# Word 1\tWord 2\tHuman (mean)\n", "{}\t{}\t{}", ""),  # gensim's
    ],
)
def test_pairs(write, top, template, bottom):
    pairs = read_pairs(write(top + lines(template, PAIRS) + bottom))
    assert [(*words, score) for words, score in pairs] == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [("#love", "#hate", 1), ("a", "b", 2)],
        [("0", "1", 2), ("1", "5", 3)],
        [("w1", "w2", 3), ("cat", "dog", 0.5)],
        [("duck|N", "swan|N", 3), ("a:b", "c|d|e", 4), ("cat", "dog", 5), ("up", "down", 1)],
    ],
)
def test_odd_words_are_neither_header_nor_comment(write, pairs):
    assert [(*words, score) for words, score in read_pairs(write(lines("{} {} {}", pairs)))] == pairs


@pytest.mark.parametrize(
    ("top", "template", "columns"),
    [
        ("", "{},{},{odd},{}", (0, 1, 3)),
        ("", "{m} {} {} {}", (1, 2, 3)),
        ("", "{2}\t{0}\t{1}", (1, 2, 0)),
        ("", "{}\t{}\t{}\t0\t7\t10\t{odd}", (0, 1, 2)),  # Rare Words
        ("", "{}\t{}\tV\t{}\tNONE", (0, 1, 3)),  # SimVerb
        ("", "pair{n},{},{},{}", (1, 2, 3)),
        ("a,b,similarity,relatedness\n", "{},{},{odd},{}", (0, "B", "relatedness")),
    ],
)
def test_columns_in_doubt_must_be_named(write, top, template, columns):
    path = write(top + lines(template, PAIRS))
    with pytest.raises(ValueError, match="set.txt, line .: found . columns.*columns=.*--columns"):
        read_pairs(path)
    assert [(*words, score) for words, score in read_pairs(path, columns)] == PAIRS


@pytest.mark.parametrize(("top", "columns"), [("", (0, 1, 3)), ("word1,word2,POS,score\n", None)])
def test_a_first_row_without_its_score_is_no_header(write, top, columns):
    with pytest.raises(ValueError, match="'old new A NA'.*two words and a number"):
        read_pairs(write(top + "old,new,A,NA\n" + lines("{},{},A,{}", PAIRS)), columns)


def test_a_title_that_may_be_a_broken_item_is_not_skipped(write):
    with pytest.raises(ValueError, match="line 1.*start it with '# '"):
        read_pairs(write("Ratings, collected in May\n" + lines("{},{},{}", PAIRS)))
    with pytest.raises(ValueError, match="line 1"):
        read_questions(write("A title of five words\n" + lines("{} {} {} {}", QUESTIONS)))


def test_numbers_as_keys_are_told_from_the_score(write):
    path = write("score,left,right\n3,10,11\n4,12,13\n")
    assert read_pairs(path, ("left", "right", "score"))[0] == (("10", "11"), 3)
    with pytest.raises(ValueError, match="cannot tell"):
        read_pairs(path)
    with pytest.raises(ValueError, match="cannot tell"):
        read_pairs(write("1,20,1.3,0\n2,21,2.5,1\n"))


def test_a_first_row_without_a_number_is_a_header_unless_the_user_knows_better(write):
    assert len(read_pairs(write("old,new,about 3\n" + lines("{},{},{}", PAIRS)))) == len(PAIRS)
    with pytest.raises(ValueError, match="line 1: .*two words and a number"):
        read_pairs(write("old,new,about 3\n" + lines("{},{},{}", PAIRS)), header=False)


def test_row_numbers_and_halves_of_decimals_are_not_scores(write):
    with pytest.raises(ValueError, match="line 1: found 3 columns.*cannot tell"):
        read_pairs(write(lines("{m},{},{}", PAIRS)))
    with pytest.raises(ValueError, match="line 5"):
        read_pairs(write(lines("{},{},{}", PAIRS) + "cat,dog,7,5"))


@pytest.mark.parametrize(
    ("top", "template", "section"),
    [
        ("# only three words\n#four words in all\n: family\n", "{} {} {} {}", "family"),
        ("Google analogy test set\n: family\n", "{} {} {} {}", "family"),
        ("sep=;\n: family;;;\n;;;\n", "{};{};{};{}", "family"),
        (",type,word1,word2,word3,target\n", "{n},gram1,{},{},{},{}", "gram1"),
        ("target,word1,word2,word3\n", "{3},{0},{1},{2}", "questions"),
        ("word_a,word_b,word_c,word_d\n", "{},{},{},{}", "questions"),
        ("a\tb\tc\td\n", "{}\t{}\t{}\t{}", "questions"),
        ("section a b c d\n", "family {} {} {} {}", "family"),
    ],
)
def test_questions(write, top, template, section):
    assert read_questions(write(top + lines(template, QUESTIONS))) == [(section, q) for q in QUESTIONS]


def test_one_question_below_its_section(write):
    assert read_questions(write(": family\nhe she his her\n")) == [("family", QUESTIONS[2])]


def test_a_fifth_word_is_in_doubt(write):
    path = write(lines("{} {} {} note{n} {}", QUESTIONS))
    with pytest.raises(ValueError, match="found 5 columns.*--columns"):
        read_questions(path)
    assert [question.words for question in read_questions(path, (0, 1, 2, 4))] == QUESTIONS
    with pytest.raises(ValueError, match="line 4: found 5 columns"):
        read_questions(write(lines("{} {} {} {}", QUESTIONS) + "a b c new york"))


def tagged(template, before="", after="\n"):
    return "".join(before + lines(template, sentence) + after for sentence in SENTENCES * 2)


@pytest.mark.parametrize(
    "text",
    [
        tagged("{n}\t{}\t{}"),
        tagged("{m}\t{}\t{}\t-\t-", "# sent_id = 1\n# text = the letter O\n"),  # Universal NER
        tagged("{m}\t{0}\t{0}\tX\tSpaceAfter=No|name={1}", "1-2\tdel\t_\t_\t_\n"),  # CoNLL-U
        tagged("{} NN B-NP {}"),  # CoNLL-2003
        tagged("s0_t{n} {} {}"),
        "word sentiment tag\n" + tagged("{0} {odd} {1}"),
        tagged("{1}\t{0}"),  # MIT's sets
        tagged("news/01 0 {n} {} {}"),
        tagged("{}\t{n}\t{m}\t{}"),
        "A tagged corpus\nword tag\n" + tagged("{} {}"),
        "sep=,\ntag,pos,word\n" + tagged("{1},p{n},{0}", after=",,\n"),
        "Sentence #,Word,Tag\n" + "".join(f"s{n}" + lines(",{},{}", s) for n, s in enumerate(SENTENCES * 2)),
    ],
)
def test_tagged_text(write, text):
    expected = [(["we", "left", "Tarn", "#"], [(2, 3, "LOC")]), (["Ann", "Lee"], [(0, 2, "PER")])] * 2
    assert [(sentence.words, sentence.entities) for sentence in read_conll(write(text))] == expected


def test_two_columns_of_tags_are_in_doubt(write):
    path = write(tagged("{0} {1} {1}x").replace("Ox", "O"))
    with pytest.raises(ValueError, match="cannot tell which hold the word and a tag"):
        read_conll(path)
    assert read_conll(path, (0, 1))[0].entities == [(2, 3, "LOC")]
    germeval = write(tagged("{m}\t{}\t{}\tO", "#\thttp://example.org\t[2009]\n"), "germeval.tsv")
    assert read_conll(germeval, (1, 2)) == read_conll(path, (0, 1))
    assert read_conll(path, (0, 2))[0].entities == [(2, 3, "LOCx")]


@pytest.mark.parametrize("template", ["{} {}", '{} " B-NP {}', "{m}\t{0}\t{0}\t{1}"])
def test_a_quotation_mark_is_a_token(write, template):
    tokens = [('"', "O"), ('"', "O"), ("Ann", "B-PER"), ('"', "O")]
    assert read_conll(write(lines(template, tokens)))[0].words == ['"', '"', "Ann", '"']


@pytest.fixture
def vectors():
    keys = list({word: 0 for item in PAIRS + QUESTIONS + SENTENCES[0] for word in item if isinstance(word, str)})
    keyed = KeyedVectors(4)
    keyed.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 4)))
    return keyed


def test_the_command_takes_columns_an_encoding_and_pipes(vectors, write, tmp_path, capsys):
    pytest.importorskip("pycrfsuite")
    clean = write(lines("{} {} {} {}", QUESTIONS), "q"), write(lines("{} {} {}", PAIRS), "pairs.txt")
    expected = evaluate(vectors, questions=clean[0], pairs=[clean[1], "simlex999"], conll=write(tagged("{} {}") * 2))
    save_vectors(vectors, tmp_path / "v.txt")
    with (
        fifo(tmp_path / "questions", lines("{} {} x{n} {} {}", QUESTIONS).encode("utf-16")) as questions,
        fifo(tmp_path / "pairs", ("l,r,p,q\n" + lines("{},{},{odd},{}", PAIRS)).encode("utf-16")) as pairs,
        fifo(tmp_path / "conll", (tagged("x{n} {} {}") * 2).encode("utf-16")) as conll,
    ):
        files = ["--questions", questions, "--pairs", pairs, "simlex999", "--conll", conll]
        options = "--columns 0 1 3 4 --columns l r q --columns 1 2 --test-encoding utf-16 --json".split()
        assert main(["evaluate", *map(str, [tmp_path / "v.txt", *files]), *options]) == 0
    assert json.loads(capsys.readouterr().out) == expected.to_dict()


def test_the_command_takes_a_delimiter_and_a_header(vectors, write, tmp_path, capsys):
    expected = evaluate(vectors, pairs=write(lines("{} {} {}", PAIRS)))
    save_vectors(vectors, tmp_path / "v.txt")
    files = [str(tmp_path / "v.txt"), "--pairs", str(write("1~2~3\n" + lines("{}~{}~{}", PAIRS)))]
    assert main(["evaluate", *files, "--test-delimiter", "~", "--test-header", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == expected.to_dict()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((0, 1), "No file is given"),
        ([(0, 1, 2), (0, 1, 3)], "named twice"),
        ((0, 1, -1), "no column -1"),
        ((0, 1, "mean"), "no column 'mean'"),
        ((0, 1, 7), "no column 7"),
    ],
)
def test_wrong_columns_are_explained(vectors, write, columns, message):
    with pytest.raises(ValueError, match=message):
        evaluate(vectors, pairs=write(lines("{} {} {}", PAIRS)), columns=columns)
