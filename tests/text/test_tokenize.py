"""`tokenize`, against its definition as one regular expression."""

import sys
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker
from support import run_python

from gensim_glove import tokenize
from gensim_glove._text.words import _kinds, tokenize_unsegmented
from gensim_glove._words import find_words

QUICK = settings(derandomize=True, deadline=None, max_examples=300, database=None)
WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{Pc}\p{Join_Control}]*[\p{L}\p{N}\p{M}])*")
TRICKY = "aZ9 _.\r\n\0\xad\u2060\u200c\u200d\u0301\u0323\u0338=ΣİȺ\u212a\u1100\u1161\u11a8\u0bc6\u0bbe\ufe0f😀𐐀\ud83d"
TEXTS = st.text(st.sampled_from(TRICKY) | st.characters())
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰﾞﾟ]")


def by_definition(text):
    words = WORD.findall(text.replace("\xad", "").replace("\u2060", ""))
    composed = (unicodedata.normalize("NFC", word.lower()) for word in words)
    return [unicodedata.normalize("NFC", word.replace("i\u0307", "i")) for word in composed]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Raw text.", "raw text"),
        ("H1N1 in 2009,\r\nisn't well-known", "h1n1 in 2009 isn t well known"),
        ("भारत की राजधानी।", "भारत की राजधानी"),
        ("தமிழ் மொழி.", "தமிழ் மொழி"),
        ("كَتَبَ الوَلَدُ،", "كَتَبَ الوَلَدُ"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("İki I\u0307Kİ i\u0307ki iki ırmak", "iki iki iki iki ırmak"),
        ("ΟΔΟΣ.ΣΟΦΙΑΣ", "οδος σοφιας"),
        ("CAFE\u0301 Straße", "caf\xe9 straße"),
        ("_very_ New_York ___", "very new_york"),
        ("hy\xadphen", "hyphen"),
        ("❤\ufe0f 👩\u200d💻 cut\ud83d", "cut"),
        ("", ""),
    ],
)
def test_words(text, words):
    assert tokenize(text) == words.split()


@QUICK
@given(TEXTS)
def test_any_text_is_split_by_the_definition(text):
    assert tokenize_unsegmented(text) == by_definition(text)
    assert tokenize(spaced := UNSPACED.sub("", text)) == by_definition(spaced)


@QUICK
@given(st.text("\u0301\u0323\u0307\u0344\u0f73\u0f72\u0bc6\u0bbe\u200d", min_size=32, max_size=60))
def test_many_marks_are_put_in_unicodes_order(marks):
    assert tokenize(f"Ệ{marks}i") == by_definition(f"Ệ{marks}i")


def test_every_character_is_classed_by_the_definition():
    characters = regex.findall(r"[^\p{Unassigned}\p{Private_Use}]", "".join(map(chr, range(sys.maxunicode + 1))))
    text = " ".join(f"{character}a{character}" for character in characters)
    assert tokenize_unsegmented(text) == by_definition(text)
    assert tokenize(spaced := UNSPACED.sub("", text)) == by_definition(spaced)


@QUICK
@given(TEXTS)
def test_equivalent_spellings_give_the_same_words(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(unicodedata.normalize("NFC", text))


@QUICK
@given(st.binary(max_size=12))
def test_bytes_that_are_not_utf8_stay_within_the_buffers(text):
    assert len(find_words(text, _kinds(), bytes)) <= 2 * len(text) + 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("房间隔音不好，晚上很吵。", "房间 隔音 不好 晚上 很 吵"),
        ("東京の大学で言語を研究", "東京 の 大学 で 言語 を 研究"),
        ("コンヒ\u309aューター・サーバーｻｰﾊﾞｰ", "コンピューター サーバー ｻｰﾊﾞｰ"),
        ("ภาษาไทยปี๒๕๖๐", "ภาษา ไทย ปี ๒๕๖๐"),
        ("ພາສາລາວ", "ພາສາ ລາວ"),
        ("ភាសាខ្មែរមិនមាន", "ភាសាខ្មែរ មិន មាន"),
        ("မြန်မာဘာသာစကား", "မြန်မာဘာသာ စကား"),
        ("İyi的iPhone12手机Wi_Fi_信号\nCafé", "iyi 的 iphone12 手机 wi_fi 信号 café"),
        ("𠀀𠀁北京", "𠀀 𠀁 北京"),
        ("대한민국은 민주공화국이다", "대한민국은 민주공화국이다"),
    ],
)
def test_scripts_without_spaces_are_segmented(text, words):
    assert tokenize(text) == words.split()


def test_a_long_clause_is_split_as_icu_splits_it():
    assert tokenize(text := "这家酒店的房间隔音不好" * 1000) == list(WordBreaker(text, "zh"))


@QUICK
@given(st.text(st.sampled_from("北京大学のサーヒ\u3099ภาษ\u0e48ា\u17d2ခ\u103a〇々๒" + TRICKY)))
def test_segmenting_loses_no_letter_or_digit(text):
    letters = regex.compile(r"[\p{L}\p{N}]").findall
    assert letters("".join(words := tokenize(text))) == letters("".join(by_definition(text)))
    assert all(map(letters, words))


def test_other_scripts_do_without_icu():
    code = "import sys, gensim_glove; gensim_glove.tokenize('Caf\\xc9 \\ub300'); sys.exit('icu4py' in sys.modules)"
    assert run_python(code).returncode == 0


@pytest.mark.parametrize("text", [b"bytes", ["a", "list"], None])
def test_only_a_string_is_taken(text):
    with pytest.raises(TypeError, match="one string"):
        tokenize(text)
