"""The one reader of tables, against what the csv module, pandas and R write."""

import csv
import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_glove._base.files import Stream
from gensim_glove._tables.columns import Layout
from gensim_glove._tables.tables import read_file


class WordLayout(Layout):
    of_words = True


def read(text, columns, name="a.csv", of_words=False, **options):
    layout = (WordLayout if of_words else Layout)(columns, **options)
    return [entry[1:] for entry in read_file(Stream(name, lambda: io.BytesIO(text.encode())), layout)]


def cells(*arguments, **options):
    return [cells for _, cells in read(*arguments, **options)]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.lists(st.text('a"\t\n', min_size=1).map("{}b".format), min_size=2, max_size=2), max_size=4))
def test_quoted_cells_may_hold_tabs_and_line_breaks(rows):
    csv.writer(text := io.StringIO(), delimiter="\t").writerows([["x", "y"], *rows])
    assert cells(text.getvalue(), ["x", "y"], "a.tsv") == rows


def test_a_quotation_that_spans_the_rows_of_a_plain_tsv_file():
    assert cells('id\ttext\n1\t"Come in.\n2\tSit down."\n', ["text"]) == [['"Come in.'], ['Sit down."']]
    text = 'who\ttext\nann\t"Come in.\nann\tSit."\nbo\tSay "no" now\n'
    assert cells(text, ["text"]) == [['"Come in.'], ['Sit."'], ['Say "no" now']]


@pytest.mark.parametrize("mark", "\t,;")
def test_what_r_writes(mark):
    text = '"topic"|"text"\n"1"|"x"|"Say \\"no\\" twice"\n"2"|NA|"Two\nlines"\n'.replace("|", mark)
    assert cells(f'""{mark}{text}', ["topic", "text"]) == [["x", 'Say "no" twice'], ["", "Two\nlines"]]
    with pytest.raises(ValueError, match="line 2 has 3 cells.*row.names"):
        read(text, ["topic", "text"])


def test_a_quoted_na_is_no_missing_value_on_any_line_of_its_row():
    rows = [["One line", "NA"], ["Two\nlines", "NA"]]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([["text", "region"], *rows])
    assert cells(text.getvalue(), ["text", "region"]) == rows


def test_numbers_below_a_lone_heading():
    with pytest.raises(ValueError, match="line 2 has 2 cells"):
        read("x\n1\tYes, sir\n2\tNo\n", ["x"], "a.tsv")
    assert cells("x\n1,000 times\n2,000 more\n", ["x"]) == [["1,000 times"], ["2,000 more"]]


def test_a_series_from_pandas():
    assert cells(",text\n0,Yes sir\n1,No\n", ["text"]) == [["Yes sir"], ["No"]]


@pytest.mark.parametrize("first", ["0,1,2", ",0,1", "V1,V2,V3"])
def test_a_row_that_numbers_the_columns_may_be_a_header(first):
    with pytest.raises(ValueError, match="line 1 could be a header or a row.*header=True or False"):
        read(text := f"{first}\n1,2,0.5\n", [1, 2])
    assert cells(text, [1, 2], header=True) == [["2", "0.5"]]
    assert cells(text, [1, 2], header=False) == [first.split(",")[1:], ["2", "0.5"]]


def test_fields_of_json_in_another_case():
    assert cells('{"Text": "a"}\n{"Text": "b"}\n', ["text"], "a.jsonl") == [["a"], ["b"]]


def test_a_comma_in_every_text_is_no_name_of_a_row():
    with pytest.raises(ValueError, match="line 2 has 3 cells"):
        read("id,text\n1,Yes, sir\n2,No, sir\n", ["text"])


def test_no_header_is_read_as_a_row():
    assert cells("ID,Text\n1,a\nID,Text\n2,b\n", ["text"]) == [["a"], ["b"]]
    assert cells("id,text\n1,a\n2,b\n", [1], header=True) == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("# A graph\n0 1 2\n\n0  2 5\n", [0, 1, 2]),
        ("weight;from;to\n2;0;1\n;;\n5;0;2\n", ["from", "to", "weight"]),
        ("source,target,weight\n0,1,2\n\n0,2,5\n", [0, 1, 2]),
    ],
)
def test_a_list_of_edges_comes_with_its_line_numbers(text, columns):
    assert read(text, columns, "a.edges", of_words=True) == [(2, ["0", "1", "2"]), (4, ["0", "2", "5"])]


def test_the_limit_of_the_csv_module_is_left_alone():
    assert cells(f'text\n"{"a" * 200_000}"\n', ["text"]) == [["a" * 200_000]]
    assert csv.field_size_limit() == 128 * 1024


@pytest.mark.parametrize("mark", ["\t", "::", ",", ";", "|", " ", " \t ", ", "])
@pytest.mark.parametrize("top", ["", "% sym\n% 2 3 3\n", "# A long story\n" * 250], ids=["bare", "konect", "long"])
def test_the_delimiter_is_the_one_that_splits_evenly(mark, top):
    rows = [["a", "b", "1"], ["b", "c", "2.5"]]
    assert cells(top + "".join(mark.join(row) + "\n" for row in rows), [0, 1, 2], of_words=True) == rows


@pytest.mark.parametrize(
    ("text", "delimiter", "first"),
    [
        ("a,b;c,d\ne,f;g,h\n", ";", ["a,b", "c,d"]),
        ("New York\tSan Jose\nEl Paso\tNew York\n", "\t", ["New York", "San Jose"]),
        ("1 2\t0.5\n2 3\t0.7\n", " ", ["1", "2"]),
    ],
)
def test_two_even_splits_are_settled_by_the_user(text, delimiter, first):
    with pytest.raises(ValueError, match="could be split at .* delimiter=.*--delimiter"):
        read(text, [0, 1], of_words=True)
    assert cells(text, [0, 1], of_words=True, delimiter=delimiter)[0] == first


def test_commas_inside_numbers_separate_nothing():
    assert cells("3,4 3,5\n3,5 4,5\n", [0, 1], of_words=True) == [["3,4", "3,5"], ["3,5", "4,5"]]
    assert cells("a;b;0,5\nb;c;1,5\n", [0, 1], of_words=True) == [["a", "b"], ["b", "c"]]


def test_columns_by_number_mean_no_header_unless_words_stand_above_numbers():
    text = "who,what,stars\nann,tea,5\nbo,jam,4\n"
    assert cells(text, [0, 1], of_words=True)[0] == ["who", "what"]
    assert cells(text, [0, 1], of_words=True, header=True)[0] == ["ann", "tea"]
    assert cells(text, [0, 1, 2], of_words=True)[0] == ["ann", "tea", "5"]
    assert cells(text, [0, 1, 2], of_words=True, header=False)[0] == ["who", "what", "stars"]


@pytest.mark.parametrize("amount", ["NA", "#N/A", "", "-inf", "1'200", "７．５"])
def test_a_first_row_with_a_bad_number_is_no_header(amount):
    assert cells(f"a,b,{amount}\nc,d,1\ne,f,2\n", [0, 1, 2], of_words=True)[0] == ["a", "b", amount]


def test_a_name_below_a_full_row_is_a_header_only_if_the_user_says_so():
    text = "Exported,today\nid,text\n1,a\n"
    with pytest.raises(ValueError, match="line 2 could be a header.*header=True"):
        read(text, ["text"])
    assert cells(text, ["text"], header=True) == [["a"]]


@pytest.mark.parametrize(
    "top",
    [
        "id,body,kind\n1,Hello,\n",
        'id,body,kind\n1,"Two\nlines",photo\n',
        "id,body,kind\n\n1,Hello,photo\n\n",
        ",body,kind\n",
    ],
)
def test_a_value_that_is_the_name_of_a_missing_column_does_not_start_the_table(top):
    with pytest.raises(ValueError, match="could be a header or a row"):
        read(top + "2,Yes,text\n3,No,photo\n", ["text"])


def test_a_title_may_have_any_quotation_marks():
    assert cells('"Best" talks\nid,text\n1,a\n', ["text"]) == [["a"]]


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Before, the csv module refuses a NUL.")
def test_a_nul_is_part_of_its_cell():
    assert cells('id,text\n1,"a,\0b"\n2,c\0\n', ["text"]) == [["a,\0b"], ["c\0"]]


def test_a_row_of_countless_cells_is_not_split():
    with pytest.raises(ValueError, match="line 3 .* a million cells"):
        read("id,text\n1,a\n" + "," * 1_100_000 + "\n", ["text"])
    assert cells('id,text\n1,"' + "," * 1_100_000 + '"\n', ["text"]) == [["," * 1_100_000]]


@pytest.mark.parametrize("options", [{"delimiter": ""}, {"delimiter": 9}, {"header": 0}, {"header": False}])
def test_wrong_options(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        read("text\na\n", ["text"], **options)


def test_a_column_may_be_empty_and_a_row_may_start_with_a_hashtag():
    assert cells("a,\nb,\n", [1]) == [[""], [""]]
    assert cells("#love #cats\nann #cats\n", [0, 1], of_words=True) == [["#love", "#cats"], ["ann", "#cats"]]
