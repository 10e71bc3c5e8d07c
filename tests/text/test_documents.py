"""Whatever holds the documents, and however it was saved, they are the same."""

import bz2
import csv
import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LEE, assert_same_model

from gensim_glove import Documents, GloVe, tokenize
from gensim_glove._tables import records
from gensim_glove.explore import embedding_matrix

TEXTS = ['She said: "Yes, no; maybe."', "Two\nlines\r\n\r\nand\ta tab", "", "Café H1N1"]
TOKENS = [["she", "said", "yes", "no", "maybe"], ["two", "lines", "and", "a", "tab"], [], ["café", "h1n1"]]
LABELS = ["a", "b", "c", "d"]
ROWS = [["id", "body", "party"], *([str(n), *row] for n, row in enumerate(zip(TEXTS, LABELS)))]
RECORDS = [dict(zip(ROWS[0], row)) for row in ROWS[1:]]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
SMALL = {"vector_size": 8, "epochs": 1}


def delimited(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def parquet():
    pyarrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    writer.write_table(pyarrow.Table.from_pylist(RECORDS), file := io.BytesIO(), row_group_size=3)
    return file.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    elif path.suffix:
        with tarfile.open(path, "w:gz") as archive:
            archive.add(pack(path.with_name("unpacked"), files), ".")
    else:
        for name, content in files.items():
            write(path / name, content)
    return path


def assert_all_there(documents):
    assert list(documents) == list(documents) == TOKENS
    assert documents.labels == LABELS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", delimited()),
        ("a.CSV", "\ufeff" + delimited(delimiter=";", quoting=csv.QUOTE_ALL)),
        ("a.csv", "sep=;\r\n" + delimited(delimiter=";")),
        ("a.csv", "Speeches, 2020\n,,\n\n" + delimited(lineterminator="\n") + ",,\n\n"),
        ("a.csv", delimited([[*row, ""] for row in ROWS])),
        ("a.csv", delimited([row[::-1] for row in ROWS], delimiter="|")),
        ("a.tsv", delimited(delimiter="\t")),
        ("a.txt", delimited(delimiter="\t")),
        ("a.jsonl", JSONL),
        ("a.ndjson", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
        ("a.json", JSONL),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("no-suffix", JSONL),
    ],
    ids=range(14),
)
def test_tables(tmp_path, name, content):
    assert_all_there(Documents(write(tmp_path / name, content), text="body", labels="party"))


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_compressed_and_packed_tables(tmp_path, name):
    content = parquet() if name == "t.parquet" else (delimited() if name == "t.csv" else JSONL).encode()
    sources = [write(tmp_path / name, content), write(tmp_path / f"{name}.gz", gzip.compress(content))]
    files = {"README": "About", f"data/{name}.bz2": bz2.compress(content), f"__MACOSX/._{name}": "junk"}
    for source in sources + [pack(tmp_path / packed, files) for packed in ("p.zip", "p.tgz", "folder")]:
        assert_all_there(Documents(source, "body", labels="party"))


@pytest.mark.parametrize("name", ["folder", "p.zip", "p.tar.gz"])
def test_a_document_a_file(tmp_path, name):
    files = {f"{label}/1.txt": text for label, text in zip(LABELS, TEXTS)} | {".DS_Store": b"\xff"}
    assert_all_there(Documents(pack(tmp_path / name, files), labels="folder"))


def test_plain_files(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    path = write(tmp_path / "a.txt", "\ufeffOne two.\r\n\r\nThree")
    assert list(Documents("~/a.txt")) == [["one", "two"], [], ["three"]]
    assert list(Documents([path])) == [["one", "two", "three"]]
    with pytest.warns(UserWarning, match="pass Paths"):
        Documents([str(path)])


def test_tables_in_memory():
    pandas, pyarrow = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    frame = pandas.DataFrame(RECORDS, index=[9, 8, 7, 6]).replace("", None)
    for table in (
        frame,
        frame.astype("string"),
        frame.to_dict("list"),
        frame.to_dict(),
        pyarrow.array(RECORDS),
        RECORDS,
        pyarrow.Table.from_pylist(RECORDS),
    ):
        assert_all_there(Documents(table, text="body", labels="party"))
    for column in frame["body"], frame["body"].astype("string"), np.array(TEXTS), pyarrow.array(TEXTS), TEXTS:
        assert list(Documents(column)) == TOKENS
    assert list(Documents([1984, b"Caf\xc3\xa9", np.nan])) == [["1984"], ["café"], []]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_numbered_columns_mean_no_header(tmp_path, delimiter):
    assert_all_there(Documents(write(tmp_path / "a.csv", delimited(ROWS[1:], delimiter=delimiter)), 1, labels=2))


def test_utf16_from_a_spreadsheet(tmp_path):
    path = write(tmp_path / "a.txt", delimited(delimiter="\t").encode("utf-16"))
    assert_all_there(Documents(path, "body", labels="party", encoding="utf-16"))


def test_one_column_and_very_long_cells(tmp_path):
    path = write(tmp_path / "a.csv", 'text\nYes, no; maybe\n""\n"' + "word " * 100_000 + '"\n')
    assert list(Documents(path)) == [["yes", "no", "maybe"], [], ["word"] * 100_000]


def test_quotation_marks_that_a_tsv_file_does_not_escape(tmp_path):
    texts = ['"Great" film', '"never closed', "plain", 'closed"', '"last']
    path = write(tmp_path / "a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert list(Documents(path, tokenizer=lambda text: [text])) == [[text] for text in texts]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.text('a,;"\n\r', max_size=6), max_size=5), st.sampled_from(",;\t"), st.permutations(range(3)))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, delimiter, order):
    rows = [[row[at] for at in order] for row in [["id", "text", "x"], *(["1", text, "2"] for text in texts)]]
    path = write(tmp_path_factory.getbasetemp() / "a.csv", delimited(rows, delimiter=delimiter))
    assert ["".join(letters) for letters in Documents(path, tokenizer=list)] == texts


def test_a_field_that_some_records_leave_out(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"id": 1}\n{"text": "One"}\n{"text": null}\n')
    with pytest.warns(UserWarning, match="line 1 has no 'text'"):
        assert list(Documents(path)) == [[], ["one"], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;speech\n1;Yes\n", "no column 'body'.*'id', 'speech'"),
        ("a.jsonl", '{"id": 1, "speech": "Yes"}', "no column 'body'.*'id', 'speech'"),
        ("a.csv", "id,part\n1,head\n2,body\n3,leg\n", "line 3 could be a header or a row"),
        ("a.csv", "body,body\n1,2\n", "2 columns called 'body'"),
        ("a.csv", 'id,body\n1,"a\nb"\n2,c,d\n', "line 4 has 3 cells"),
        ("a.csv", "id,body\n1,a\nb\n", "line 3 has 1 cells"),
        ("a.csv", 'Title\nid,body\n1,a\n2,"b\n3,c\n', "starts in line 4"),
        ("a.tsv", 'id\tbody\n1\t"a\nb"\n2\t"b\nc\n', "line 5 has 1 cells"),
        ("a.csv", b"id,body\n1,a\n2,caf\xe9\n", "not UTF-8 text: see line 3"),
        ("a.csv", "", "is empty"),
        ("a.jsonl", '{"body": "a"}\n\n{"body": "b\n', "line 3 is not valid JSON"),
        ("a.jsonl", '{"body": "a"}\n[1]\n', "line 2 is not a record"),
        ("a.jsonl", '{"body": "a"}\n' * 9 + '{"body": ["b"]}\n', "line 10 holds a list"),
        ("a.json", '{"body": {"0": "a", "1": "b"}}', "line 1 holds a dict"),
        ("a.json", '{"body": {"en": "a"}}', "line 1 holds a dict"),
        ("a.json", '{"body": ["one text", "another text"]}', "lists of texts"),
        ("a.json", '[{"body": "a"},\n{"body": "b"}', "line 2 is not valid JSON"),
        ("a.json", '{"body": ' + "[" * 200_000, "nested too deeply"),
        ("a.xlsx", b"PK\x03\x04", "cannot be read as a spreadsheet"),
        ("a.csv", gzip.compress(b"body\na"), "If it is compressed"),
        ("a.csv.gz", gzip.compress(b"body\n" + b"a\n" * 99)[:-9], "ends early"),
        ("a.zip", b"PK\x03\x04", "not a zip file"),
    ],
    ids=range(22),
)
def test_errors_name_the_place(tmp_path, name, content, message):
    with pytest.raises((ValueError, TypeError), match=message):
        list(Documents(write(tmp_path / name, content), text="body"))


def test_parquet_errors(tmp_path):
    with pytest.raises(ValueError, match="'id', 'body', 'party'"):
        Documents(write(tmp_path / "a.parquet", parquet()))
    with pytest.raises(ValueError, match="cannot be read as Parquet"):
        Documents(write(tmp_path / "a.parquet", parquet()[:-20]), "body")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("missing.csv", {}, "no file or folder missing.csv"),
        (iter(TEXTS), {}, "only once"),
        ({"text": "One string"}, {}, "is one str"),
        ([{"text": [{"token": "a"}]}], {}, "where a token should be"),
        (TEXTS, {"text": []}, "text and labels must be"),
        (TEXTS, {"labels": "party"}, "has no columns"),
        (TEXTS, {"labels": LABELS}, "names or numbers of columns"),
        (TEXTS, {"tokenizer": str.lower}, "must return a list"),
        (TEXTS, {"phrases": "yes"}, "phrases must be"),
    ],
)
def test_mistakes(source, options, message):
    with pytest.raises((TypeError, FileNotFoundError), match=message):
        list(Documents(source, **options))


@pytest.fixture(scope="module")
def articles():
    with open(LEE, encoding="utf-8") as lines:
        return [line.replace(". ", ".\r\n") for line in lines]


@pytest.mark.parametrize("memory", [None, "1MB"])
def test_glove_reads_them_as_it_reads_their_tokens(articles, memory):
    texts = ["", *articles, "", "É ".join(articles[:150]), "cut \ud83d"]
    model, expected = GloVe(Documents(texts), memory=memory, **SMALL), GloVe(list(map(tokenize, texts)), **SMALL)
    assert_same_model(model, expected)
    assert (model.corpus_count, model.corpus_total_words) == (len(texts), expected.corpus_total_words)


def test_a_subclass_is_read_through_its_own_iterator(articles):
    class Short(Documents):
        def __iter__(self):
            return ([word[:2] for word in words] for words in super().__iter__())

    assert max(map(len, GloVe().count(Short(articles)))) == 2


def test_a_table_is_streamed(tmp_path):
    path = write(tmp_path / "a.csv", "id,text\n" + f"1,{'word' * 500}\n" * 4000)
    tracemalloc.start()
    n_documents = sum(1 for _ in Documents(path, tokenizer=str.split))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_documents == 4000
    assert peak < path.stat().st_size / 8


def test_headings_that_are_wrapped_or_numbered(tmp_path):
    wrapped = [["id\n(ours)", *ROWS[0][1:]], *ROWS[1:]]
    assert list(Documents(write(tmp_path / "wrapped.csv", delimited(wrapped)), text="body")) == TOKENS
    assert list(Documents(write(tmp_path / "pandas.csv", delimited([["", 0, 1], *ROWS[1:]])), text="0")) == TOKENS


@pytest.mark.parametrize("name", ["folder", "p.zip", "p.tgz"])
@pytest.mark.parametrize("text", [None, "text"])
def test_notes_beside_a_table_are_no_documents(tmp_path, name, text):
    notes = {"README.md": "About", "LICENSE": "Free", "dataset_info.json": '{"a": 1}', "_SUCCESS": "", "none.csv": ""}
    source = pack(tmp_path / name, notes | {"train.csv": "text\nOne row\n", "AA/wiki_00": '{"text": "Two"}\n'})
    assert sorted(Documents(source, text)) == [["one", "row"], ["two"]]


@pytest.mark.parametrize("name", ["folder", "p.zip", "p.tgz"])
@pytest.mark.parametrize("table", ["notes.csv", "notes/a.csv", "authors/a.tsv", "metadata.csv"])
def test_a_table_with_the_column_is_no_note_whatever_its_name(tmp_path, name, table):
    files = {table: "text\nOne\n", "train.csv": "text\nTwo\n", "_log/a.csv": "text\nNo\n"}
    assert sorted(Documents(pack(tmp_path / name, files))) == [["one"], ["two"]]


def test_sparks_markers_are_no_documents(tmp_path):
    files = {"part-00000": "one two", "_SUCCESS": "", "_started_7": "", "_committed_7": '{"added": ["part-00000"]}'}
    assert list(Documents(folder := pack(tmp_path / "folder", files))) == [["one", "two"]]
    assert sorted(GloVe(min_count=1).count(corpus_file=folder).index_to_key) == ["one", "two"]


def test_a_table_that_excel_saved_as_txt(tmp_path):
    path = write(tmp_path / "a.txt", "id\tText\r\n1\tOne row\r\n2\tTwo\r\n")
    assert list(Documents(path)) == [["one", "row"], ["two"]]
    assert list(Documents(write(path, "Text\nOne row\nTwo\n"))) == [["text"], ["one", "row"], ["two"]]


def test_the_pairs_from_iterrows_are_no_tokens():
    frame = pytest.importorskip("pandas").DataFrame({"text": ["One row", "Two"]})
    with pytest.raises(TypeError, match="where a token should be"):
        Documents(list(frame.iterrows()))


def test_tables_beside_texts(tmp_path):
    texts = pack(
        tmp_path / "texts",
        {"a.txt": "One", "b.txt": "Two", "README": "About", "meta.json": "{}", "run/train.lock": "-"},
    )
    assert list(Documents(texts)) == [["one"], ["two"]]
    write(texts / "b.csv", "text\nThree\n")
    with pytest.raises(ValueError, match="both tables, such as .*b.csv, and other files, such as .*a.txt"):
        Documents(texts)
    write(texts / "c.txt", "id\ttext\n1\tFour\n")
    assert list(Documents(texts, "text")) == [["three"], ["four"]]


@pytest.mark.parametrize("labels", ["topic", "year"])
def test_a_folder_of_parquet_is_read_as_pyarrow_reads_it(tmp_path, labels):
    pyarrow, dataset = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.dataset")
    table = pyarrow.table({"body": list("abcde"), "topic": ["x", "x y/z", None, "7", "x"], "year": [1, 2, 1, 2, None]})
    dataset.write_dataset(table, tmp_path, format="parquet", partitioning=["topic", "year"], partitioning_flavor="hive")
    for marker in "_SUCCESS", "_metadata", "_temporary/0.parquet", "_log/0.json", ".0.parquet.crc":
        write(tmp_path / marker, parquet())
    expected = dataset.dataset(tmp_path, partitioning="hive").to_table().to_pydict()
    documents = Documents(tmp_path, "body", labels=labels)
    assert (list(map("".join, documents)), documents.labels) == (expected["body"], expected[labels])


def test_zstd(tmp_path):
    packed = pytest.importorskip("pyarrow").compress(JSONL.encode(), "zstd", asbytes=True)
    assert_all_there(Documents(write(tmp_path / "a.jsonl.zst", packed), "body", labels="party"))
    with pytest.raises(ValueError, match="cut.jsonl.zst.*ends early"):
        Documents(write(tmp_path / "cut.jsonl.zst", packed[:-9]), "body")


@pytest.mark.parametrize("indent", [None, 1])
def test_json_is_read_across_the_ends_of_its_buffer(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(records, "_JSON_BUFFER", 1)
    path = write(tmp_path / "a.json", json.dumps([row | {"x": [True, -1.5e9]} for row in RECORDS], indent=indent))
    assert_all_there(Documents(path, "body", labels="party"))


def test_columns_are_joined_and_may_hold_tokens(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    rows = [{"title": "A Title", "tokens": ["New York", "is", "Big"]}, {"title": None, "tokens": None}] * 9
    path = write(tmp_path / "a.json", json.dumps(rows))
    for source in rows, path, pyarrow.Table.from_pylist(rows), pyarrow.Table.from_pylist(rows).to_pandas():
        documents = Documents(source, ["title", "tokens"])
        assert list(documents) == [["a", "title", "New York", "is", "Big"], []] * 9
        assert set(GloVe().count(documents)) == {"a", "title", "New York", "is", "Big"}
    assert set(GloVe().count(Documents({"a": ["One"] * 5, "b": ["Two"] * 5}, ["a", "b"]))) == {"one", "two"}
    assert list(Documents(TOKENS)) == TOKENS


@pytest.mark.parametrize(
    "source", [[("x", "the first text"), ("y", "another one")], [{"text": ["Yes, it is.", "No."]}]]
)
def test_texts_are_not_taken_for_tokens(source):
    with pytest.raises(ValueError, match="lists of texts"):
        Documents(source)


def test_what_r_leaves_out_is_missing(tmp_path):
    documents = Documents(write(tmp_path / "a.csv", '"","text","at"\n"1",NA,NA\n"2","Yes","NA"\n'), labels="at")
    assert (list(documents), documents.labels) == ([[], ["yes"]], ["", "NA"])


def test_a_readme_above_texts_is_no_document(tmp_path):
    corpus = pack(tmp_path / "corpus", {"README.md": "About", "LICENSE": "Free", "a/1.txt": "One", "b/README": "Two"})
    assert list(Documents(corpus)) == [["one"], ["two"]]
    readmes = pack(tmp_path / "readmes", {"a/README.md": "One", "b/README.md": "Two", "b/more.md": "Three"})
    assert len(list(Documents(readmes))) == 3


def test_a_table_that_cannot_be_read_is_not_passed_over(tmp_path):
    folder = pack(tmp_path / "tables", {"2020.csv": "body\nOne\n", "2021.xlsx": "PK\x03\x04"})
    with pytest.raises(ValueError, match=r"2021\.xlsx cannot be read"):
        Documents(folder, text="body")


def test_an_arrow_column_of_words():
    column, model = pytest.importorskip("pyarrow").array(["a", "b"]), GloVe([list("abc")] * 9, vector_size=4)
    assert model.predict_output_word(column) == model.predict_output_word(["a", "b"])
    assert (embedding_matrix(model.wv, column).matrix == model.wv["a", "b"]).all()


def workbook(path, **sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_spreadsheets(tmp_path):
    path = workbook(tmp_path / "a.xlsx", about=[["Made in May"]], data=[["Speeches"], [], *ROWS[:3]], more=ROWS[::3])
    assert list(Documents(path, "body")) == list(Documents(tmp_path, "Body")) == TOKENS[:3]
    with pytest.raises(ValueError, match="sheet 'about' has no column 'title'"):
        Documents(path, "title")
    with pytest.raises(ValueError, match="several sheets"):
        Documents(path, 0)
    documents = Documents(workbook(path, data=[[7, 1984], [8.5, "Yes"]]), 1, labels=0)
    assert (list(documents), documents.labels) == ([["1984"], ["yes"]], ["7", "8.5"])


@pytest.mark.parametrize("name", ["a.parquet.gz", "a.parquet.gzip"])
def test_a_suffix_that_names_the_compression_inside_parquet(tmp_path, name):
    for source in write(tmp_path / name, parquet()), pack(tmp_path / "p.zip", {name: parquet()}):
        assert_all_there(Documents(source, "body", labels="party"))


@pytest.mark.parametrize("name", ["visits.csv", "notes.csv", "readme.csv", "meta/a.tsv", "a.feather"])
@pytest.mark.parametrize("content", [b"id,body\n3,caf\xe9\n", b"id,remark\n3,late\n"])
def test_every_table_in_a_folder_must_be_read(tmp_path, name, content):
    with pytest.raises(ValueError, match=name[-5:]):
        list(Documents(pack(tmp_path / "export", {"calls.csv": "id,body\n1,One\n", name: content}), "body"))


def test_json_that_python_cannot_parse_is_refused_by_its_line(tmp_path):
    with pytest.raises(ValueError, match="a.jsonl: line 2"):
        list(Documents(write(tmp_path / "a.jsonl", '{"text": "a"}\n{"text": "b", "x": ' + "9" * 5000 + "}\n")))


def test_polars_record_arrays_and_columns_by_number():
    frame = pytest.importorskip("pandas").DataFrame(RECORDS)
    for table in pytest.importorskip("polars").DataFrame(RECORDS), frame.convert_dtypes(), frame.to_records(False):
        assert_all_there(Documents(table, "body", labels="party"))
        assert_all_there(Documents(table, 1, labels=2))


def test_a_delimiter_and_a_header_of_the_users_choice(tmp_path):
    path = write(tmp_path / "a.csv", delimited(delimiter="~"))
    assert_all_there(Documents(path, 1, labels=2, delimiter="~", header=True))
    assert list(Documents(path, 1, delimiter="~")) == [["body"], *TOKENS]
