import sys
import unicodedata
from xml.dom import minidom

from gensim_glove._base.text_table import as_cell, format_table, printable


def test_no_character_that_steers_a_terminal_or_breaks_xml_is_left():
    shown = printable("".join(map(chr, range(sys.maxunicode + 1))))
    assert not set(map(unicodedata.category, shown)) & {"Cc", "Cs", "Zl", "Zp"}
    assert not set(map(unicodedata.bidirectional, shown)) & set("LRE RLE LRO RLO PDF LRI RLI FSI PDI".split())
    assert minidom.parseString(f"<a><![CDATA[{shown}]]></a>").documentElement.firstChild.data == shown


def test_words_of_any_script_are_left_alone():
    words = ["İki", "می\u200cخواهم", "👩\u200d🔬", "new\xa0york", r"\frac"]
    assert list(map(printable, words)) == words


def test_a_cell_starts_no_formula_and_no_quotation():
    assert [as_cell(text) for text in ("=A1", " +1", "-x", "@x", '"x')] == ["'=A1", "' +1", "'-x", "'@x", "'\"x"]
    assert [as_cell(value) for value in (-1, 'a "b" = c', "\t=")] == ["-1", 'a "b" = c', "\\t="]


def test_a_table_is_aligned_as_it_is_shown():
    assert format_table([["a\tb", "1"], ["\x1b", "\n"]]).splitlines() == [r"a\tb   1", r"\x1b  \n"]
