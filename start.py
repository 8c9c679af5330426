"""Run EdgeGhost from a clone, in an environment of its own: `python3 start.py demo`, `python3 start.py test`.

`lint` checks the code. Anything else is passed on to `edgeghost`.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]


def install(extra: str) -> None:
    """Make the environment and install the project, unless that is done for today's dependencies."""
    wanted, done = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extra}"
    if done.exists() and done.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", str(ENVIRONMENT)], stdout=sys.stderr):
        sys.exit("Python couldn't make an environment. On Debian or Raspberry Pi OS: sudo apt install python3-venv")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check"]
    if subprocess.call([*pip, "install", "--quiet", "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("Installing failed, as shown above. It needs the network this once.")
    done.write_bytes(wanted)


def call(program: str, *arguments: str) -> int:
    """Run a program of the environment in the project's folder."""
    return subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("EdgeGhost needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return call("pytest", "--numprocesses=auto", *arguments[1:])
    if arguments[:1] == ["lint"]:
        install("[lint]")
        return max([call(*check) for check in CHECKS])
    install("")
    command = [str(PROGRAMS / "edgeghost"), *arguments]
    if os.name == "posix":
        os.execv(command[0], command)  # So that Ctrl-C and SIGTERM reach it alone.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
