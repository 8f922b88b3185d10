"""Make a kit that tests and times murmur on a Linux machine with a GPU and no network."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from .unpack import HEAVY, MANIFEST, package_of

ROOT = Path(__file__).resolve().parents[2]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
_FOLDERS = ["murmur_gpu", "wgsl", "assets", "bench", "tests", "examples", "tools"]
# What the stages import, besides HEAVY. The window, the plots and the file formats are left out.
PACKAGES = ["wgpu", "rendercanvas", "tomli-w", "typer", "rich", "pytest", "pytest-timeout", "pytest-xdist"]
PACKAGES += ["filelock", "greenlet", "hypothesis", "psutil", "trimesh"]
# A container for CUDA has NVIDIA's driver, but not the Vulkan loader, nor the GL and X11 libraries it loads.
_DEBIAN_PACKAGES = ["libvulkan1", "libglvnd0", "libegl1", "libopengl0", "libgl1", "libglx0", "libgles2"]
_DEBIAN_PACKAGES += ["libx11-6", "libxext6", "libxcb1", "libxau6", "libxdmcp6", "libbsd0", "libmd0"]
_DEBIAN_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}
_GLIBC_MINORS = range(17, 36)  # up to Ubuntu 22.04's; pip takes only the ones that are named


def requirements(names: list[str]) -> list[str]:
    """With the versions that pyproject.toml allows."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["dev"]
    by_name = {re.split(r"[^\w-]", each)[0].lower(): each for each in declared}
    return [by_name[name] for name in names]


def pack_source(kit: Path) -> None:
    """The working tree as it is, and the runner."""
    paths = [ROOT / "pyproject.toml", *(path for folder in _FOLDERS for path in (ROOT / folder).rglob("*"))]
    with zipfile.ZipFile(kit / "source.zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(paths):
            if path.is_file() and path.suffix != ".pyc":
                archive.write(path, path.relative_to(ROOT))
    left_out = shutil.ignore_patterns("make.py", "__main__.py", "__pycache__")
    shutil.copytree(Path(__file__).parent, kit / "runner", ignore=left_out)
    (kit / "__main__.py").write_text("from runner.run import main\n\nmain()\n", "utf-8")


def fetch_wheels(kit: Path, processor: str, python: str, extras: list[str]) -> list[str]:
    """The names of this Python's wheels. Those that several Pythons share are kept once."""
    platforms = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS)]
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        download += ["--dest", folder, "--python-version", python, "--implementation", "cp"]
        download += [f"--platform={name}_{processor}" for name in platforms]
        _output(*download, *requirements(PACKAGES))
        for path in list(Path(folder).iterdir()):
            if package_of(path.name) in HEAVY:
                path.unlink()
        if extras:
            _output(*download, "--no-deps", *extras)
        (kit / "wheels").mkdir(exist_ok=True)
        for path in Path(folder).iterdir():
            shutil.copyfile(path, kit / "wheels" / path.name)
        return sorted(path.name for path in Path(folder).iterdir())


def pack_libraries(kit: Path, processor: str) -> None:
    """Each under the name that programs ask for. This machine's own package lists are left alone."""
    with tempfile.TemporaryDirectory() as name:
        folder, architecture = Path(name), _DEBIAN_NAMES[processor]
        (folder / "lists/partial").mkdir(parents=True)
        apt = [
            "apt-get",
            "-qq",
            f"-oAPT::Architecture={architecture}",
            f"-oAPT::Architectures={architecture}",
        ]
        apt += [f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}"]
        _output(*apt, "update")
        _output(*apt, "download", *_DEBIAN_PACKAGES, cwd=folder)
        for package in folder.glob("*.deb"):
            _output("dpkg", "--extract", str(package), str(folder / "root"))
        with zipfile.ZipFile(kit / "libraries.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted((folder / "root").rglob("lib*.so.*")):
                if re.search(r"\.so\.\d+$", path.name):
                    archive.write(path, path.name)


def _output(*command: str, cwd: Path = ROOT) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}No kit was made: `{' '.join(command[:4])}` failed.")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.kit", description=__doc__)
    add = parser.add_argument
    add("--processor", choices=list(_DEBIAN_NAMES), default="x86_64", help="the other machine's")
    add("--python", nargs="+", choices=PYTHONS, default=PYTHONS, help="its Python (default: any of them)")
    add("--complete", action="store_true", help=f"take {', '.join(HEAVY)} too: 57 MiB for each Python")
    add("--add", nargs="+", default=[], metavar="PACKAGE", help="take these too, without their dependencies")
    add("--no-libraries", action="store_true", help="leave out the Vulkan loader, which needs apt to fetch")
    arguments = parser.parse_args()
    if not (arguments.no_libraries or shutil.which("apt-get")):
        parser.error("fetching the Vulkan loader needs apt; if the other machine has it, add --no-libraries")

    commit = _output("git", "describe", "--always", "--dirty").strip()
    extras = arguments.add + (requirements(list(HEAVY)) if arguments.complete else [])
    with tempfile.TemporaryDirectory() as folder:  # an earlier kit stays until this one is whole
        draft = Path(folder, "kit")
        draft.mkdir()
        pack_source(draft)
        wheels = {each: fetch_wheels(draft, arguments.processor, each, extras) for each in arguments.python}
        if not arguments.no_libraries:
            pack_libraries(draft, arguments.processor)
        manifest = {"processor": arguments.processor, "commit": commit, "wheels": wheels}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")
        kit = ROOT / "dist" / f"kit-{arguments.processor}"
        shutil.rmtree(kit, ignore_errors=True)
        shutil.copytree(draft, kit)
    size = sum(path.stat().st_size for path in kit.rglob("*") if path.is_file())
    print(
        f"Made {kit}, {size / 2**20:.1f} MiB. Copy it over, and there run: python3 {kit.name} --out results"
    )
