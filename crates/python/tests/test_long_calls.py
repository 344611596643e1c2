"""Long calls report, can be stopped, and let other threads and processes work."""

import fcntl
import multiprocessing
import signal
import subprocess
import sys
import threading

import pytest

import crownhead


def test_progress_ends_at_its_total(tmp_path):
    db, news = crownhead.Database(tmp_path), []
    db.build(materials=["1111"], progress=news.append)
    db.probe(db.positions("1111", sample=9000, progress=news.append), progress=news.append)
    last = {each.stage: each for each in news}
    assert list(last) == ["building", "selecting", "probing"]
    assert all(each.done == each.total > 0 for each in last.values())


def test_an_exception_from_the_callback_stops_a_job(six, tmp_path):
    with pytest.raises(ZeroDivisionError):
        six.positions("2121", zugzwang=True, progress=lambda _: 1 / 0).save(tmp_path / "all.npy")
    assert not list(tmp_path.iterdir())


def test_a_stopped_audit_keeps_its_work_and_says_where(small, tmp_path):
    def stop(news):
        if news.stage == "proving":
            raise KeyboardInterrupt

    out, endless = tmp_path / "out.pdn", b"11x15  23-19 1/2-1/2\n"
    records = b'[FEN "W:W22:B18"] 22x15 0-1\n' + endless
    with pytest.raises(KeyboardInterrupt) as stopped:
        small.analyze(records, time=3600, out=out, progress=stop)
    assert b"Confirmed" in out.read_bytes()
    assert out.read_bytes().endswith(endless)
    if hasattr(BaseException, "add_note"):
        assert "stopped at record 2" in stopped.value.__notes__[0]


def test_another_thread_runs_during_a_proof(small):
    """The proof is endless, and only the other thread can end it."""
    started, answered = threading.Event(), threading.Event()

    def ask():
        started.wait()
        small.line("W:WK6,K9:BK15")
        answered.set()

    def report(_):
        if answered.is_set():
            raise TimeoutError
        started.set()

    # So the other thread gets the GIL only when the proof gives it up.
    interval, other = sys.getswitchinterval(), threading.Thread(target=ask, daemon=True)
    other.start()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(TimeoutError):
            crownhead.Database(small.path, threads=1, memory=1 << 28).prove(
                "start", progress=report
            )
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("call", ["prove('start'", "build(7, max_per_side=4"])
def test_ctrl_c_stops_a_job(tmp_path, call):
    script = f"""
import crownhead, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
db = crownhead.Database(sys.argv[1])
try:
    db.{call}, progress=print)
except KeyboardInterrupt:
    print("then", db.query("W:WK6,K9:BK15")["value"])
"""
    line = [sys.executable, "-u", "-c", script, tmp_path]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline().startswith("Progress")
        child.send_signal(signal.SIGINT)
        assert child.stdout.read().endswith("then win\n")


def test_ctrl_c_stops_a_wait_for_another_build(tmp_path):
    script = """
import crownhead, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    crownhead.Database(sys.argv[1]).build(2, progress=print)
except KeyboardInterrupt:
    print("stopped")
"""
    (tmp_path / "english").mkdir()
    line = [sys.executable, "-u", "-c", script, tmp_path]
    with (tmp_path / "english/.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        child = subprocess.Popen(line, stdout=subprocess.PIPE, text=True)
        assert "waiting" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=120)[0] == "stopped\n"


def test_the_interpreter_exits_quietly_during_a_job(small):
    script = """
import crownhead, sys, threading, time, types
class SlowToGo:
    def __del__(self, sleep=time.sleep, say=sys.stdout.write):
        sleep(1)
        say("gone")
sys.modules["slow"] = types.ModuleType("slow")
sys.modules["slow"].held = SlowToGo()
db, started = crownhead.Database(sys.argv[1], threads=1, memory=1 << 28), threading.Event()
options = {"progress": lambda _: started.set()}
threading.Thread(target=db.prove, args=["start"], kwargs=options, daemon=True).start()
started.wait()
"""
    run = subprocess.run([sys.executable, "-u", "-c", script, small.path], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"gone", b"")


def total(db):
    return db.probe(db.positions("1111", sample=5000)).sum()


def test_a_forked_process_uses_the_same_database(small):
    expected = total(small)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(total, [small]) == expected
