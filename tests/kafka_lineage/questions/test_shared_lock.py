import threading

from demo.local.process import wait_for
from kafka_lineage.questions.shared_lock import SharedLock


def test_a_waiting_writer_lets_readers_pass_a_slow_one_and_still_gets_its_turn():
    lock, done = SharedLock(), []

    def hold(turn, name):
        with turn():
            done.append(name)

    writer = threading.Thread(target=hold, args=(lock.writing, "writer"))
    late = threading.Thread(target=hold, args=(lock.reading, "late"))
    slow, quick = lock.reading(), lock.reading()
    slow.__enter__()
    writer.start()
    wait_for(lambda: lock._changed._waiters, "the writer to wait")
    quick.__enter__()
    slow.__exit__(None, None, None)
    wait_for(lambda: lock._is_closed, "the writer to let no more in")
    late.start()
    wait_for(lambda: lock._held_back, "the late reader to wait")
    assert done == []
    quick.__exit__(None, None, None)
    late.join()
    assert done == ["writer", "late"]
