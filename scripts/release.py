#!/usr/bin/env python3
"""Makes a release in dist/VERSION: the wheels, the jars, the image and the chart, with their checksums.

It needs Docker and helm. Everything else is built in containers, from docker/Dockerfile.
"""

import argparse
import gzip
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_PYTHON = r'(?m)^version = "(.*)"'
_MAVEN = r"kafka-lineage-parent</artifactId>\s*<version>(.*)</version>"
# The files that state the version, each with a pattern whose group is the version.
_VERSIONS = {
    "pyproject.toml": _PYTHON,
    "flink_trace/pyproject.toml": _PYTHON,
    "jvm/pom.xml": _MAVEN,
    "jvm/*/*.xml": _MAVEN,
    "helm/Chart.yaml": r"(?m)^(?:version|appVersion): (.*)",
}


def _stated(root: Path) -> list[tuple[Path, str]]:
    return [(path, pattern) for files, pattern in _VERSIONS.items() for path in sorted(root.glob(files))]


def the_version(root: Path) -> str:
    """The version that every part states. It exits if they differ."""
    found = [(path, version) for path, pattern in _stated(root) for version in re.findall(pattern, path.read_text())]
    version: str = found[0][1]
    if others := [f"{path.relative_to(root)} has {other}" for path, other in found if other != version]:
        sys.exit(f"pyproject.toml has the version {version}, but {', '.join(others)}. Use --set-version.")
    return version


def set_version(root: Path, version: str) -> None:
    # Python, Maven, Helm and Docker agree on no other form.
    if not re.fullmatch(r"(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}", version):
        sys.exit(f"{version!r} is not a version. Give three numbers, such as 1.4.0.")
    for path, pattern in _stated(root):
        path.write_text(re.sub(pattern, lambda match: match[0].replace(match[1], version), path.read_text()))


def _run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed; its output is above.")


def _build(*options: str) -> None:
    network = os.environ.get("LINEAGE_BUILD_NETWORK") or "default"
    _run("docker", "build", "--file=docker/Dockerfile", "--progress=plain", f"--network={network}", *options, ".")


def _save_image(image: str, folder: Path, version: str) -> None:
    inspect = ["docker", "image", "inspect", "--format={{.Architecture}}", image]
    architecture = subprocess.check_output(inspect, text=True).strip()
    archive = folder / f"kafka-lineage-image-{version}-{architecture}.tar"
    _run("docker", "save", f"--output={archive}", image)
    with archive.open("rb") as plain, gzip.open(f"{archive}.gz", "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)
    archive.unlink()


def write_checksums(folder: Path) -> None:
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(folder.iterdir())]
    (folder / "SHA256SUMS").write_text("".join(lines))


def release(output: Path) -> Path:
    version = the_version(ROOT)
    final, image = output / version, f"kafka-lineage:{version}"
    if final.exists():
        sys.exit(f"{final} exists. Remove it, or choose another version with --set-version.")
    if missing := [program for program in ("docker", "helm") if not shutil.which(program)]:
        sys.exit(f"A release needs {' and '.join(missing)} on the PATH.")
    output.mkdir(parents=True, exist_ok=True)
    # Moved into place at the end, so that a release that exists is whole.
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        folder = Path(scratch, version)
        _build("--target=release", f"--output=type=local,dest={folder}")
        for jar in list(folder.glob("*.jar")):
            jar.rename(jar.with_stem(f"{jar.stem}-{version}"))
        _build(f"--tag={image}", f"--label=org.opencontainers.image.version={version}")
        _save_image(image, folder, version)
        _run("helm", "package", "helm", f"--destination={folder}")
        write_checksums(folder)
        folder.chmod(0o755)
        folder.rename(final)
    return final


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="in place of dist")
    parser.add_argument(
        "--set-version", metavar="VERSION", help="write this version into every part, and build nothing"
    )
    options = parser.parse_args()
    if options.set_version is not None:
        set_version(ROOT, options.set_version)
        return
    folder = release(options.output.resolve())
    print(f"\nThe release is in {folder}:")
    for path in sorted(folder.iterdir()):
        print(f"{path.stat().st_size / 1e6:8.2f} MB  {path.name}")


if __name__ == "__main__":
    main()
