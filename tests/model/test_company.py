"""Training beside other threads and processes."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import joblib
import pytest
from support import AfterEpoch, assert_same_model, run_python, zipf_sentences

from gensim_glove import GloVe


def test_a_thread_trains_after_the_main_one_has_ended(tmp_path):
    code = """
import threading
from gensim_glove import Documents, GloVe
def work():
    threading.main_thread().join()
    GloVe(Documents(["one two three four"] * 9), subwords=True, progress=True, workers=2).save("m")
threading.Thread(target=work).start()
"""
    result = run_python(code, cwd=tmp_path)
    assert "Traceback" not in result.stderr, result.stderr
    assert len(GloVe.load(tmp_path / "m").wv) == 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_at_any_step_of_training_can_train():
    code = """
import os, signal, sys, threading
from gensim_glove import GloVe
def train():
    GloVe([list("abcdef")] * 9, vector_size=4, epochs=1, workers=1)
def fork():
    if not (child := os.fork()):
        signal.alarm(20)
        train()
        os._exit(0)
    statuses.append(os.waitpid(child, 0)[1])
def on_call(frame, event, argument):
    if event == "call" and frame.f_code not in seen and "_training" in frame.f_code.co_filename and not any(statuses):
        seen.add(frame.f_code)
        (other := threading.Thread(target=fork)).start()
        other.join()
seen, statuses = set(), []
train()
sys.setprofile(on_call)
train()
print(len(statuses) > 30, any(statuses))
"""
    assert run_python(code).stdout == "True False\n"


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs cores to share")
def test_the_default_workers_are_a_joblib_workers_share(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    code = """
import joblib
from gensim_glove import GloVe
models = GloVe(), GloVe(workers=7)
print(models[0].workers, *joblib.Parallel(2)(joblib.delayed(getattr)(model, "workers") for model in models))
"""
    assert run_python(code).stdout == f"{joblib.cpu_count()} {joblib.cpu_count() // 2} 7\n"


def test_a_save_waits_for_another_threads_training_but_not_for_its_own(tmp_path):
    model, is_training = GloVe(text := zipf_sentences(), vector_size=8, epochs=1), Event()

    class Corpus:
        def __iter__(self):
            is_training.set()
            return iter(text)

    with ThreadPoolExecutor(1) as other:
        saved = other.submit(lambda: is_training.wait(10) and model.save(tmp_path / "other"))
        model.train(Corpus(), total_examples=1, epochs=4)
        saved.result()
    assert_same_model(GloVe.load(tmp_path / "other"), model)
    model.train(
        text, total_examples=1, epochs=2, callbacks=[AfterEpoch(lambda model: model.save(tmp_path / "between"))]
    )
    assert_same_model(GloVe.load(tmp_path / "between"), model)


def test_two_threads_that_update_one_model_lose_no_word():
    model = GloVe(zipf_sentences(), vector_size=8, epochs=1)

    def update(word):
        model.build_vocab(batch := [["w0", word, "w1"]] * 5, update=True)
        model.train(batch, total_examples=5, epochs=1)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(update, words := [f"new{number}" for number in range(12)]))
    assert set(words) <= set(model.wv.key_to_index)
    assert len(model.word_vectors) == len(model.wv.vectors) == len(model.wv)
