"""How every command starts and ends: notes and errors are single lines on standard error."""

import csv
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from sentifast.cli.output import note

MAX_CELL = 2**27  # characters; without a limit, one unclosed quote would pull a whole stream into memory


class Program(click.Group):
    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _one_line_errors():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        csv.field_size_limit(MAX_CELL)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with _one_line_errors(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *args, **kwargs: note(f"Note: {_one_line(message)}")
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _one_line(message: object) -> str:
    return " ".join(str(message).split())


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise  # click shows the help, or ends quietly as `| head` expects
    except click.UsageError as error:
        raise click.UsageError(_one_line(error.format_message())) from error
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else error
        raise click.ClickException(_one_line(problem)) from error
    except (ValueError, LookupError, ImportError, MemoryError) as error:
        reason = error.args[0] if isinstance(error, KeyError) else error
        raise click.ClickException(_one_line(reason) or "out of memory") from error
