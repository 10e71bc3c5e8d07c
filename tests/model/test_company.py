"""Training beside other threads and processes."""

import os

import joblib
import pytest
from support import run_python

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
