"""The manual keeps up with the product."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import typer
from support.videos import red_video

from edgeghost.cli.app import app
from edgeghost.settings import Settings
from edgeghost.site import Site

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(group, name):
    for child, command in group.commands.items():
        yield f"{name} {child}", command
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {child}")


COMMANDS = dict(commands(typer.main.get_command(app), "edgeghost"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_in_the_manual_and_has_an_example(name):
    assert name in MANUAL
    assert name in COMMANDS[name].help


def test_every_setting_is_in_the_manual():
    assert [field.name for field in fields(Settings) if not re.search(rf"[`\n]{field.name}\b", MANUAL)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    red_video(tmp_path / "patrol.mp4", [0.1] * 10 + [0.9] * 10)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)[1], {})
    with Site("my-site") as site:
        assert site.labels.count() == 2
