import re
import subprocess
import zipfile


def test_the_wheel_holds_our_packages_and_nothing_else(installed):
    with zipfile.ZipFile(next(installed.folder.glob("*.whl"))) as wheel:
        names = wheel.namelist()
    packages = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert packages == {"forwarder", "kafka_lineage", "lineage_api"}
    assert any(name.endswith("/licenses/LICENSE") for name in names)
    assert len(names) == len(set(names))


def test_every_command_has_all_that_it_imports(installed):
    assert re.fullmatch(r"kafka-lineage \d+\.\d+\.\d+\n", installed.run("--version").stdout)
    script = (
        "import importlib, pkgutil\n"
        "for name in ('forwarder', 'kafka_lineage', 'lineage_api'):\n"
        "    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, name + '.'):\n"
        "        if not module.name.endswith('__main__'):\n"
        "            importlib.import_module(module.name)\n"
    )
    subprocess.run([installed.command.with_name("python"), "-I", "-c", script], check=True)


def test_the_demo_is_served_with_its_page(installed):
    with installed.serve("--demo") as server:
        types = {node["type"] for node in server.get("/api/v1/graph").json()["nodes"]}
        assets = re.findall(r'(?:src|href)="\./(assets/[^"]+)"', server.get("/").text)
        assert {"topic", "application", "connector"} <= types
        assert any(asset.endswith(".js") for asset in assets)
        assert [server.get(f"/{path}").status_code for path in [*assets, "swagger-ui.html"]] == [200] * (
            len(assets) + 1
        )
