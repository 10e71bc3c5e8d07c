"""`tokenize`, against its definition as one regular expression."""

import sys
import unicodedata
import warnings

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_glove import tokenize
from gensim_glove._text.words import _kinds
from gensim_glove._words import find_words

QUICK = settings(derandomize=True, deadline=None, max_examples=300, database=None)
WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{Pc}\p{Join_Control}]*[\p{L}\p{N}\p{M}])*")
TRICKY = "aZ9 _.\r\n\0\xad\u2060\u200c\u200d\u0301\u0323\u0338=ΣİȺ\u212a\u1100\u1161\u11a8\u0bc6\u0bbe\ufe0f😀𐐀\ud83d"
TEXTS = st.text(st.sampled_from(TRICKY) | st.characters())

pytestmark = pytest.mark.filterwarnings("ignore:Some text is in a script")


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
    assert tokenize(text) == by_definition(text)


@QUICK
@given(st.text("\u0301\u0323\u0307\u0344\u0f73\u0f72\u0bc6\u0bbe\u200d", min_size=32, max_size=60))
def test_many_marks_are_put_in_unicodes_order(marks):
    assert tokenize(f"Ệ{marks}i") == by_definition(f"Ệ{marks}i")


def test_every_character_is_classed_by_the_definition():
    characters = regex.findall(r"[^\p{Unassigned}\p{Private_Use}]", "".join(map(chr, range(sys.maxunicode + 1))))
    text = " ".join(f"{character}a{character}" for character in characters)
    assert tokenize(text) == by_definition(text)


@QUICK
@given(TEXTS)
def test_equivalent_spellings_give_the_same_words(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(unicodedata.normalize("NFC", text))


@QUICK
@given(st.binary(max_size=12))
def test_bytes_that_are_not_utf8_stay_within_the_buffers(text):
    assert len(find_words(text, _kinds(), bytes)[0]) <= 2 * len(text) + 1


@pytest.mark.parametrize("text", ["我爱北京天安门。", "An English line.\nこれは日本語の文です", "ภาษาไทยไม่มีช่องว่าง"])
def test_a_script_without_spaces_gives_a_warning(text):
    with pytest.warns(UserWarning, match="tokenizer="):
        assert tokenize(text) == by_definition(text)


@pytest.mark.parametrize(
    "text", ["我 爱 北京 天安门", "China (中华人民共和国) is a country", "대한민국은 민주공화국이다"]
)
def test_spaced_text_gives_none(text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert tokenize(text) == by_definition(text)


@pytest.mark.parametrize("text", [b"bytes", ["a", "list"], None])
def test_only_a_string_is_taken(text):
    with pytest.raises(TypeError, match="one string"):
        tokenize(text)
