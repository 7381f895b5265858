import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from scripts import release
from scripts.release import ROOT
from tests.deploy import chart
from tests.deploy.docker_demo import docker
from tests.deploy.tools import tool


@pytest.fixture
def checkout(tmp_path):
    for path in [
        *ROOT.glob("jvm/*/*.xml"),
        ROOT / "jvm/pom.xml",
        *ROOT.glob("*/pyproject.toml"),
        ROOT / "pyproject.toml",
        ROOT / "helm/Chart.yaml",
    ]:
        copy = tmp_path / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    return tmp_path


def test_every_part_has_one_version_which_one_command_changes(checkout):
    def texts():
        return {path: path.read_text() for path in checkout.rglob("*") if path.is_file()}

    before, version = texts(), release.the_version(checkout)
    release.set_version(checkout, "98.7.65")
    assert release.the_version(checkout) == "98.7.65"
    assert [path for path, text in texts().items() if "98.7.65" not in text] == []
    release.set_version(checkout, version)
    assert texts() == before


def test_a_part_with_another_version_is_named(checkout):
    (checkout / "helm/Chart.yaml").write_text(f"version: {release.the_version(checkout)}\nappVersion: 98.7.65\n")
    with pytest.raises(SystemExit, match=r"helm/Chart\.yaml has 98\.7\.65"):
        release.the_version(checkout)


@pytest.mark.parametrize("version", ["", "1.2", "v1.2.3", "1.02.3", "1.2.3rc1"])
def test_a_version_that_some_part_could_not_have_is_refused(checkout, version):
    with pytest.raises(SystemExit, match="is not a version"):
        release.set_version(checkout, version)


def test_a_release_is_never_overwritten(tmp_path):
    (tmp_path / release.the_version(ROOT)).mkdir()
    with pytest.raises(SystemExit, match="exists"):
        release.release(tmp_path)


@pytest.mark.docker
@pytest.mark.timeout(2400)
@pytest.mark.usefixtures("engine")
def test_a_release_has_every_part_under_one_version(tmp_path):
    path = os.pathsep.join([str(Path(tool("helm")).parent), os.environ["PATH"]])
    command = [sys.executable, ROOT / "scripts/release.py", "--output", tmp_path]
    subprocess.run(command, env=os.environ | {"PATH": path}, check=True)
    version = release.the_version(ROOT)
    (folder,) = tmp_path.iterdir()
    (image,) = folder.glob(f"kafka-lineage-image-{version}-*.tar.gz")
    jars = [f"kafka-lineage-{name}-{version}.jar" for name in ("audit-plugin", "flink-agent")]
    wheels = [f"{name}-{version}-py3-none-any.whl" for name in ("kafka_lineage", "kafka_lineage_flink_trace")]
    packaged_chart = f"kafka-lineage-{version}.tgz"

    checked = subprocess.check_output(["shasum", "--check", "SHA256SUMS"], cwd=folder, text=True).splitlines()
    assert set(checked) == {f"{name}: OK" for name in (*jars, *wheels, image.name, packaged_chart)}
    for jar in jars:
        assert f"Implementation-Version: {version}\n" in zipfile.Path(folder / jar, "META-INF/MANIFEST.MF").read_text()
    assert "Premain-Class" in zipfile.Path(folder / jars[1], "META-INF/MANIFEST.MF").read_text()
    assert zipfile.Path(folder / wheels[0], "lineage_api/web/static/index.html").exists()
    assert zipfile.Path(folder / wheels[1], "flink_trace/worker/recorder.py").exists()

    rendered = chart.helm("template", folder / packaged_chart, values=chart.LEAST).stdout
    tag = chart.container_of(chart.workloads(filter(None, yaml.safe_load_all(rendered)))["api"])["image"]
    docker("image", "rm", tag)
    docker("load", "--input", image)
    assert docker("run", "--rm", "--network=none", tag, "--version") == f"kafka-lineage {version}\n"
