"""The commands that read vectors."""

from gensim.models import KeyedVectors

from gensim_glove import save_vectors
from gensim_glove._cli import main


def test_similar_prints_a_word_a_line_and_takes_it_back_as_printed(tmp_path, capsys):
    vectors, path = KeyedVectors(2), str(tmp_path / "odd.kv")
    vectors.add_vectors(["sun", "a\tb\nc", "\x1b[31m\u2028"], [[1, 0], [3, 4], [0, 1]])
    save_vectors(vectors, path)
    assert main(["similar", path, "sun"]) == 0
    assert capsys.readouterr().out == "a\\tb\\nc\t0.6000\n\\x1b[31m\\u2028\t0.0000\n"
    assert main(["similar", path, r"\x1b[31m\u2028", "-n", "1"]) == 0
    assert capsys.readouterr().out == "a\\tb\\nc\t0.8000\n"
