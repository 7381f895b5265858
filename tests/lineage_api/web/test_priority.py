import threading

from lineage_api.web import priority
from lineage_api.web.priority import Priority


def building(turns):
    thread = threading.Thread(target=turns.give_way, daemon=True)
    thread.start()
    return thread


def test_a_rebuild_waits_for_a_question(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_WAIT", 600)
    turns = Priority()
    with turns.question():
        thread = building(turns)
        thread.join(0.1)
        assert thread.is_alive()
    thread.join(60)
    assert not thread.is_alive()


def test_but_not_for_ever():
    turns = Priority()
    with turns.question():
        thread = building(turns)
        thread.join(60)
        assert not thread.is_alive()
