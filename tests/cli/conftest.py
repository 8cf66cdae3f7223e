import csv
import json
import random

import pytest
from click.testing import CliRunner

from sentifast.cli import main

PRAISE = ["good", "excellent", "nice", "superb", "lovely", "sturdy"]
COMPLAINTS = ["bad", "poor", "nasty", "flimsy", "awful", "noisy"]
THINGS = ["screen", "battery", "case", "sound", "cable", "price", "camera", "manual"]


@pytest.fixture(scope="session")
def rows():
    """Made-up reviews: product, text, label and stars."""
    draw, made = random.Random(0), []
    for number in range(400):
        words, label, stars = (PRAISE, "positive", (4, 5)) if number % 2 else (COMPLAINTS, "negative", (1, 2))
        first, second, third = draw.sample(words, 3)
        text = f"the {draw.choice(THINGS)} is {first} and {second}, with a {third} {draw.choice(THINGS)}"
        made.append([draw.choice(["kettle", "radio"]), text, label, draw.choice(stars)])
    return made


@pytest.fixture(scope="session")
def write_table():
    def write(path, rows, header=("product", "text", "label", "stars"), **dialect):
        with open(path, "w", encoding="utf-8", newline="") as file:
            csv.writer(file, **dialect).writerows([header, *rows])
        return path

    return write


class Program:
    def __call__(self, *arguments, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == 0, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, **options):
        """The one line that a failing command prints."""
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        [line] = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
        assert result.exit_code != 0 and line.startswith("Error: ")
        return line


@pytest.fixture(scope="session")
def run():
    return Program()


@pytest.fixture(scope="session")
def made(tmp_path_factory, rows, write_table, run):
    """A folder with reviews.csv and the models trained on it."""
    folder = tmp_path_factory.mktemp("made")
    reviews = write_table(folder / "reviews.csv", rows)
    run("train", reviews, "-o", folder / "classifier.sf")
    run("train", reviews, "--label", "stars", "--vectors-only", "--dimensions", 6, "-o", folder / "vectors.sf")
    run("lexicon", reviews, "-o", folder / "lexicon.sf")
    return folder


@pytest.fixture(autouse=True)
def workspace(tmp_path, made, monkeypatch):
    """Each test works in a folder of its own, with copies of those files."""
    for path in made.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)
