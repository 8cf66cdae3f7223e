"""Run the examples of the README and the docs, each page in an empty folder.

A page's Python blocks share one namespace. The `sentifast` lines of its shell blocks run too, in order with them.
`<!-- not run -->` on the line before a block leaves it out.
"""

import importlib.util
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import sentifast as sf
from sentifast.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, languages):
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        if not block[1] and block[2] in languages:
            yield block[2], "\n" * text.count("\n", 0, block.start(3)) + block[3]  # keeps the line numbers


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("sentifast ") and (words := shlex.split(line, comments=True))[1] not in ("demo", "bench"):
            if ">" in words:
                words = words[: words.index(">")]
            result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page, ["python"]))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "example"}
    for language, code in blocks(page, ["python", "sh"]):
        if language == "sh":
            if (tmp_path / "reviews.csv").exists():
                run_commands(code)
        elif re.search(r"^(import|from) torch", code, re.MULTILINE) and not importlib.util.find_spec("torch"):
            pytest.skip("the rest of this page needs PyTorch")
        else:
            exec(compile(code, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_command_lines_are_sound(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / target).exists(), target
    for name, rest in re.findall(r"(?:^|[`/]|\| )sentifast ([a-z]+)([^`|#\n]*)", text, re.MULTILINE):
        if options := re.findall(r" (--?[a-z][\w-]*)", rest):
            assert set(options) <= {"--help", *(flag for item in main.commands[name].params for flag in item.opts)}


def test_the_interface_page_names_everything_public():
    text = (ROOT / "docs" / "interface.md").read_text("utf-8")
    assert [name for name in sf.__all__ if f"sf.{name}" not in text] == []
