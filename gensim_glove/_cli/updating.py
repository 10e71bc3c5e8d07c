"""Training a saved model on more text."""

from collections.abc import Sequence
from typing import Any

from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._cli import inputs
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe
from gensim_glove._settings import Group, names_in
from gensim_glove._text.analysis import lost_tokenizer, recorded
from gensim_glove._text.words import tokenize

_OF_A_CALL = {*names_in(Group.RESOURCES), "client", "progress", "encoding", "epochs", "alpha", "tol", "min_count"}


def update(
    path: str,
    text: inputs.NamedCorpus,
    counts: Cooccurrence | None,
    callbacks: Sequence[CallbackAny2Vec],
    arguments: dict[str, Any],
) -> GloVe:
    if type(model := GloVe.load(path)) is not GloVe:
        raise ValueError(f"{path} holds a {type(model).__name__}. To put documents into it, use gensim-glove add.")
    for name, value in arguments.items():
        if name in _OF_A_CALL:
            setattr(model, name, value)
        elif name == "pretrained" or value != getattr(model, name):
            raise ValueError(f"{path} has its own {name}. Leave --{name.replace('_', '-')} out, or train anew.")
    if counts is None:
        sentences = _as_the_model_reads(text, model, path)
        model.build_vocab(sentences, update=True)
        model.train(sentences, total_examples=model.corpus_count, epochs=model.epochs, callbacks=callbacks)
    else:
        model.build_vocab_from_freq(dict(zip(counts.index_to_key, counts.frequencies.tolist())), update=True)
        model.train(cooccurrence=counts, callbacks=callbacks)
    return model


def _as_the_model_reads(text: inputs.NamedCorpus, model: GloVe, path: str) -> Any:
    analyzer = recorded(model.wv)
    if text.tokenizer and analyzer.tokenizer not in (None, lost_tokenizer, text.tokenizer):
        raise ValueError(f"{path} has its own tokenizer. Leave --tokenizer out, or train anew.")
    if analyzer.tokenizer not in (tokenize, str.split):  # These two are read natively.
        text.tokenizer = text.tokenizer or analyzer.tokenizer
    if analyzer.tokenizer is str.split and not text.tokenizer and (text.tokenize or text.text_column):
        raise ValueError(f"{path} was trained on words between white space. Give the new text like that too.")
    text.tokenize |= analyzer.tokenizer is tokenize
    text.phrases = analyzer.phrases or text.phrases
    return text.sentences()
