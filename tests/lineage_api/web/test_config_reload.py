import pytest

from demo.local.process import wait_for
from lineage_api.web import config_reload

OWNER = '[[labels]]\nmatch = "orders"\nowner = "{}"\n'


@pytest.fixture(autouse=True)
def _look_often(monkeypatch):
    monkeypatch.setattr(config_reload, "LOOK_INTERVAL", 0.02)


def state(client):
    answer = client.get("/api/v1/nodes/topic:orders").json()
    return answer["owner"], [each["code"] for each in answer["warnings"] if each["code"].startswith("config")]


def becomes(client, *expected):
    wait_for(lambda: state(client) == expected, str(expected))


def test_an_edit_applies_and_a_bad_one_keeps_the_last_good(api, tmp_path):
    path = tmp_path / "lineage.toml"
    path.write_text(OWNER.format("one"))
    client = api(config=path)
    path.write_text(OWNER.format("two"))
    becomes(client, "two", [])
    path.write_text('[[labels]]\nmatch = "orders"\nownr = "three"\n')
    becomes(client, "two", ["config-invalid"])
    (message,) = [w["message"] for w in client.get("/api/v1/graph").json()["warnings"] if w["code"] == "config-invalid"]
    assert ("ownr" in message, str(tmp_path) in message) == (True, False)
    path.write_text(OWNER.format("two"))
    becomes(client, "two", [])
    path.unlink()
    becomes(client, "two", ["config-invalid"])


def test_a_config_map_is_followed_when_kubernetes_swaps_its_link(api, tmp_path):
    def publish(owner):
        (tmp_path / f"..{owner}").mkdir()
        (tmp_path / f"..{owner}" / "lineage.toml").write_text(OWNER.format(owner))
        (tmp_path / "..data_tmp").symlink_to(f"..{owner}")
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")

    publish("one")
    (tmp_path / "lineage.toml").symlink_to("..data/lineage.toml")
    client = api(config=tmp_path / "lineage.toml")
    for owner in ("two", "six"):
        publish(owner)
        becomes(client, owner, [])


def test_a_new_system_to_poll_asks_for_a_restart(api, tmp_path):
    path = tmp_path / "lineage.toml"
    path.write_text("")
    client = api(config=path)
    path.write_text(OWNER.format("one") + '[[clusters]]\nalias = "prod"\nconnect = ["http://127.0.0.1:1"]\n')
    becomes(client, "one", ["config-restart"])


def test_a_file_that_is_still_being_written_is_not_applied(api, tmp_path, monkeypatch):
    path = tmp_path / "lineage.toml"
    path.write_text(OWNER.format("one"))
    read, applied = config_reload.config_of, []

    def read_while_an_editor_saves(settings):
        monkeypatch.setattr(config_reload, "config_of", read)
        path.write_text("")
        empty = read(settings)
        path.write_text(OWNER.format("three"))
        return empty

    apply = config_reload._apply
    monkeypatch.setattr(config_reload, "_apply", lambda *given: applied.append(given[-1]) or apply(*given))
    monkeypatch.setattr(config_reload, "config_of", read_while_an_editor_saves)
    becomes(api(config=path), "three", [])
    assert [len(config.labels) for config in applied] == [1]
