import inspect

from surface import RELEASED, public_names

from gensim_glove import Cooccurrence, GloVe


def test_every_released_name_parameter_and_flag_is_still_there():
    assert not set(RELEASED.read_text().splitlines()) - set(public_names())


def test_editors_find_sources_and_signatures():
    for thing in GloVe, Cooccurrence, GloVe.paper, GloVe.load, GloVe.train:
        assert thing.__name__ in inspect.getsource(thing)
    assert list(inspect.signature(GloVe.paper).parameters) == list(inspect.signature(GloVe).parameters)
    assert inspect.signature(GloVe.paper).parameters["window"].default == 10
    assert "mmap" in inspect.signature(GloVe.load).parameters
    assert all(name in GloVe.__doc__ for name in inspect.signature(GloVe).parameters)
