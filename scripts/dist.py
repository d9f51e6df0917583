"""Builds all that spark-submit needs into one folder, which can be carried to a cluster with no internet."""

import argparse
import shutil
import subprocess
import sys
import tarfile
import tomllib
import venv
from pathlib import Path

from samehand.errors import InputError
from samehand.runtime.spark.jars import jars
from samehand.runtime.spark.java import installed_homes, pick_java

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to fill (default: dist)")
    parser.add_argument("--neural", action="store_true", help="include Keras and JAX, for the neural classifier")
    args = parser.parse_args()
    out = args.out.resolve()
    if out == ROOT:
        raise InputError("--out must not be the checkout itself.")
    libraries = jars(pick_java(installed_homes()), print)
    wheel = build_wheel(out)
    for name in ("jobs", "conf"):
        shutil.copytree(ROOT / name, emptied(out / name), ignore=shutil.ignore_patterns("__pycache__"))
    emptied(out / "jars").mkdir()
    for jar in libraries:
        shutil.copy(jar, out / "jars")
    build_environment(emptied(out / "environment"), wheel, neural=args.neural)
    with tarfile.open(out / "environment.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(out / "environment", ".")
    print(
        f"{out} is ready. Every node needs this Python at the same path: {(out / 'environment/bin/python').resolve()}"
    )


def build_wheel(out: Path) -> Path:
    for old in out.glob("samehand-*"):
        old.unlink()
    # By way of the source archive, so that nothing left in build/ gets in.
    run(sys.executable, "-m", "build", "--outdir", out, ROOT)
    return next(out.glob("samehand-*.whl"))


def build_environment(folder: Path, wheel: Path, *, neural: bool) -> None:
    """A virtual environment's interpreter finds its packages wherever the folder is unpacked."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + (project["optional-dependencies"]["neural"] if neural else [])
    # The cluster brings its own PySpark, which must match its JVM side and is larger than all the rest.
    wanted = [requirement for requirement in wanted if not requirement.startswith("pyspark")]
    venv.create(folder, symlinks=True, with_pip=True)
    install: list[str | Path] = [folder / "bin/python", "-m", "pip", "install", "--no-warn-conflicts"]
    run(*install, "--constraint", ROOT / "requirements.lock", *wanted)
    run(*install, "--no-deps", wheel)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    return folder


def run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise InputError(f"`{command[2]}` failed:\n{done.stdout}")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"dist: {error}")
