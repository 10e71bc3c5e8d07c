"""A LineSentence's file is read natively, and gives what iterating over it does."""

import pytest
from gensim import utils
from gensim.models.word2vec import LineSentence
from support import cells_of

from gensim_glove import GloVe
from gensim_glove._model.cooccurrence import unwrap

TEXT = "\ufeffa b\rc\r\n\n \u3000\nb\xa0c\u2028d\x1ca b c d e f g\x85h\ne é a"


@pytest.mark.parametrize("name", ["text.txt", "text.txt.gz"])
@pytest.mark.parametrize("options", [{}, {"max_sentence_length": 3}, {"max_sentence_length": 1000, "limit": 4}])
def test_the_counts_are_those_of_its_sentences(name, options, tmp_path, monkeypatch):
    with utils.open(tmp_path / name, "wb") as file:
        file.write(TEXT.encode() * 3)
    monkeypatch.setattr("gensim_glove._text.tokens._MAX_BLOCK_BYTES", 20)
    lines = LineSentence(str(tmp_path / name), **options)
    ours, expected = (GloVe(min_count=1).count(each) for each in (lines, list(lines)))
    assert (list(ours), cells_of(ours)) == (list(expected), cells_of(expected))
    assert unwrap(ours).n_sentences == len(list(lines))


def test_bytes_that_are_not_utf8_are_refused(tmp_path):
    (tmp_path / "latin.txt").write_bytes("a b\ncafé au lait\n".encode("latin-1"))
    with pytest.raises(ValueError, match=r"latin\.txt"):
        GloVe(LineSentence(tmp_path / "latin.txt"))
