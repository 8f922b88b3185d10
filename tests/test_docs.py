import re
from pathlib import Path

import pytest

import murmur_gpu as mg
from tools import parameter_tables

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_parameter_page_is_current():
    assert parameter_tables.PAGE.read_text(encoding="utf-8") == parameter_tables.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/ramps.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})
    assert capsys.readouterr().out


def test_the_scene_file_example(tmp_path):
    (tmp_path / "scene.toml").write_text(blocks("docs/files.md", "toml")[0])
    assert mg.Simulation(tmp_path / "scene.toml").params["neighbours.radius"] == 2.5
