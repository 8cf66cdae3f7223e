"""Arguments and options that several commands share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from sentifast.cli.inputs import Source, read_settings
from sentifast.cli.models import ENGLISH
from sentifast.cli.rows import Destination
from sentifast.tables import FORMATS
lazy from sentifast.text import as_language

Command = Callable[..., Any]
Names = tuple[str, ...]
FILE = click.Path(exists=True, dir_okay=False)
TABLE = click.Path(exists=True, allow_dash=True)


class NewFile(click.Path):
    """A file to write. Its folder is checked at once, rather than after a long fit."""

    def __init__(self, allow_dash: bool = False) -> None:
        super().__init__(dir_okay=False, writable=True, readable=False, allow_dash=allow_dash)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        if not os.path.isdir(folder := os.path.dirname(path) or "."):
            self.fail(f"there is no folder {folder!r}", param, ctx)
        return path


class ModelFile(click.Path):
    """A saved model, or one of some words that stand for a model. A file of such a name is reached as ./english."""

    def __init__(self, *words: str) -> None:
        super().__init__(exists=True, dir_okay=False)
        self.name, self.words = "model", (ENGLISH, *words)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if value in self.words else super().convert(value, param, ctx)


MODEL = ModelFile()


def check_not_input(output: str | None, *inputs: str | None) -> None:
    if output and os.path.isfile(output):
        for path in inputs:
            if path and os.path.exists(path) and os.path.samefile(output, path):
                raise ValueError(f"{output} is also an input; write to another file")


def _encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding; try utf-8, cp1252 or utf-16") from None
    return name


def _language(ctx: click.Context, param: click.Parameter, path: str | None) -> Any:
    if path is None:
        return None
    try:
        return as_language(path if path == ENGLISH else read_settings(path))
    except (TypeError, ValueError) as error:
        raise click.BadParameter(f"{path}: {error}") from None


def source(
    required: bool = True, argument: click.ParamType = TABLE, metavar: str = "FILE"
) -> Callable[[Command], Command]:
    """FILE arguments and the options for reading them, passed to the command as one `source`."""

    def decorate(command: Command) -> Command:
        @click.argument(
            "files",
            nargs=-1,
            required=required,
            type=argument,
            metavar=f"{metavar}..." if required else f"[{metavar}]...",
        )
        @click.option(
            "--text",
            multiple=True,
            default=["text"],
            metavar="COLUMN",
            help="The column of texts; repeat it to join several.  [default: text]",
        )
        @click.option("--input-format", type=click.Choice(list(FORMATS)), help="By default the extension tells it.")
        @encoding
        @click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
        @functools.wraps(command)
        def gather(files: Names, text: Names, input_format: str, encoding: str, sheet: str, **rest: Any) -> Any:
            return command(source=Source(files, text, input_format, encoding, sheet), **rest)

        return gather

    return decorate


encoding = click.option("--encoding", default="utf-8", show_default=True, metavar="NAME", callback=_encoding)
model = click.argument("model", type=MODEL)
model_option = click.option("--model", type=MODEL, default=ENGLISH, show_default=True, help="A classifier or lexicon.")
prior = click.option(
    "--prior",
    type=ModelFile("auto", "none"),
    help="Start from this model, or none.  [default: auto, english if it helps]",
)
language = click.option(
    "--language",
    type=ModelFile(),
    metavar="FILE",
    callback=_language,
    help="Another language's words, as TOML or JSON.",
)
rating_range = click.option(
    "--rating-range",
    type=(float, float),
    metavar="LOW HIGH",
    help="The ends of the scale, if the ratings do not show them.",
)
label = click.option("--label", default="label", show_default=True, metavar="COLUMN", help="The column of labels.")
threshold = click.option(
    "--threshold", type=float, metavar="RATING", help="Make two classes: ratings from this up are positive."
)
threads = click.option("--threads", type=click.IntRange(min=-1), metavar="N", help="By default every usable core.")
top = click.option("--top", "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many to list.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def destination(command: Command) -> Command:
    """The options of a command that writes its input's rows with more columns, passed as one `destination`."""

    @click.option(
        "--output",
        "-o",
        type=NewFile(allow_dash=True),
        default="-",
        help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.",
    )
    @click.option(
        "--raw", is_flag=True, help="Put no apostrophe before text that a spreadsheet would run as a formula."
    )
    @click.option("--batch-size", type=click.IntRange(min=1), metavar="N", help="1 answers each line of a live pipe.")
    @click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")
    @functools.wraps(command)
    def gather(output: str, raw: bool, batch_size: int | None, as_json: bool, **rest: Any) -> Any:
        if as_json and output.lower().endswith((".parquet", ".xlsx")):
            raise click.UsageError(f"--json cannot be written to {output}")
        return command(destination=Destination(output, as_json, raw, batch_size), **rest)

    return gather
