"""Words and records past their limits are refused by file and line."""

import gzip

import pytest

from gensim_glove import Documents, GloVe
from gensim_glove._base import files
from gensim_glove._tables import cells, records
from gensim_glove._text import document_files

LONGEST_WORD = b"x" * 10_000_000


@pytest.mark.parametrize("options", [{"memory": "1MB"}, {}, {"max_vocab_size": 99}])
@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_the_limit_of_a_word(tmp_path, name, options):
    def words_of(word):
        text = b"a\r\nb\na " + word + b" b\n"
        (tmp_path / name).write_bytes(gzip.compress(text, 1) if name.endswith("gz") else text)
        model = GloVe(min_count=1, vector_size=8, **options)
        model.build_vocab(corpus_file=tmp_path / name)
        return sorted(map(len, model.wv.index_to_key))

    assert words_of(LONGEST_WORD) == [1, 1, len(LONGEST_WORD)]
    with pytest.raises(ValueError, match=f"{name}: line 3 has a word longer than the limit of 10,000,000 bytes"):
        words_of(LONGEST_WORD + b"x")


def test_a_long_word_in_a_table(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"text\na\nx" + LONGEST_WORD)
    with pytest.raises(ValueError, match="a.csv: line 3 has a word longer"):
        GloVe(Documents(tmp_path / "a.csv"))


@pytest.fixture
def short_records(monkeypatch):
    for module in files, cells, document_files, records:
        monkeypatch.setattr(module, "MAX_RECORD", 1000)


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.txt", "a\n" + "b " * 600, "line 2"),
        ("a.csv", "text\n" + "b " * 600, "line 2"),
        ("a.tsv", 'id\ttext\n1\t"' + "b\n" * 600, "line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": "' + "b " * 600 + '"}', "line 2"),
        ("folder/a.txt", "b\n" * 600, "line 1"),
    ],
    ids=range(5),
)
def test_the_limit_of_a_record(tmp_path, short_records, name, content, place):
    (tmp_path / "folder").mkdir()
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name[-5:]}.*{place}.* is longer than the limit"):
        list(Documents(tmp_path / name.partition("/")[0]))


def test_what_is_never_held_whole_may_be_longer(tmp_path, short_records):
    (tmp_path / "text8").write_text("a b " * 600)
    assert GloVe().count(corpus_file=tmp_path / "text8").frequencies.tolist() == [600, 600]
    (tmp_path / "a.json").write_text("[" + '{"text": "a"},' * 599 + '{"text": "a"}]')
    assert list(Documents(tmp_path / "a.json")) == [["a"]] * 600
