"""Build the folder that installs EdgeGhost on a device without a network.

Example: python3 deploy/bundle.py --arch aarch64
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ["3.11", "3.13"]
"""Those of Debian and Raspberry Pi OS 12 (Bookworm) and 13 (Trixie)."""
GLIBC = 36
"""Bookworm's is 2.36."""


def build(arch: str, pythons: list[str], output: Path) -> Path:
    """Make the bundle in `output`. It takes the place of an older one only when it is whole."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        tools, draft = _tools(Path(scratch, "tools")), Path(scratch, "bundle")
        shutil.copytree(ROOT / "deploy" / "device", draft, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(ROOT / "docs", draft / "docs")
        shutil.copy(ROOT / "LICENSE", draft)
        _run(tools, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", draft / "wheels", ROOT)
        version = next((draft / "wheels").glob("edgeghost-*")).name.split("-")[1]
        # A blank image has no pip, which runs from its own wheel.
        _download(tools, arch, PYTHONS[0], draft, "pip")
        for python in pythons:
            print(f"Fetching wheels for Python {python} on {arch}.", file=sys.stderr)
            _download(tools, arch, python, draft, "--requirement", _resolve(tools, arch, python, draft))
        (draft / "ARCHITECTURE").write_bytes(f"{arch}\n".encode())
        (draft / "SHA256SUMS").write_bytes(checksums(draft).encode())
        bundle = output / f"edgeghost-{version}-{arch}"
        shutil.rmtree(bundle, ignore_errors=True)
        return draft.rename(bundle)


def checksums(folder: Path) -> str:
    """What `sha256sum --check` reads."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "".join(f"{hashlib.sha256(f.read_bytes()).hexdigest()}  {f.relative_to(folder).as_posix()}\n" for f in files)


def _tools(folder: Path) -> Path:
    _run(sys.executable, "-m", "venv", folder)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    _run(python, "-m", "pip", "install", "--quiet", "uv")
    return python


def _resolve(tools: Path, arch: str, python: str, draft: Path) -> Path:
    """Pin the dependencies. pip would choose conditional ones for this machine, not for the device."""
    pins = draft / f"requirements-{python}.txt"
    device = "--python-version", python, "--python-platform", f"{arch}-manylinux_2_{GLIBC}", "--only-binary", ":all:"
    plain = "--quiet", "--no-header", "--no-annotate", "--no-python-downloads", "--python", tools
    _run(tools, "-m", "uv", "pip", "compile", *plain, *device, "--output-file", pins, ROOT / "pyproject.toml")
    return pins


def _download(tools: Path, arch: str, python: str, draft: Path, *wanted: str | Path) -> None:
    tags = [*(f"manylinux_2_{minor}" for minor in range(GLIBC, 16, -1)), "manylinux2014"]
    device = [*(f"--platform={tag}_{arch}" for tag in tags), f"--python-version={python}", "--only-binary=:all:"]
    _run(tools, "-m", "pip", "download", "--quiet", "--no-deps", *device, "--dest", draft / "wheels", *wanted)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr, env=os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=["aarch64", "x86_64"], default="aarch64", help="the device's (a Pi: aarch64)")
    parser.add_argument("--python", nargs="+", default=PYTHONS, metavar="X.Y", help=f"default: {' '.join(PYTHONS)}")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    options = parser.parse_args()
    try:
        bundle = build(options.arch, options.python, options.output.absolute())
    except subprocess.CalledProcessError:
        sys.exit("No bundle was made, for the reason above. Building one needs the network, and Python's venv module.")
    except OSError as error:
        sys.exit(f"No bundle was made: {error}")
    print(bundle)
    print(f"Copy it to the device, and there: sudo sh {bundle.name}/install.sh", file=sys.stderr)


if __name__ == "__main__":
    main()
