"""How every command starts and ends: notes and errors are single lines on standard error."""

import io
import signal
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from sentifast.cli.output import note
from sentifast.highlight import printable

_SECONDS_TO_CLEAN_UP = 5
_WITHOUT_PANDAS = ("analyze", "report", "predict", "evaluate", "terms")


class _NoPandas:
    """pyarrow imports pandas, if it is installed, just to know its types. That takes as long as 200,000 rows do."""

    def find_spec(self, name: str, *rest: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("this command has no use for pandas", name=name)


class Program(click.Group):
    _owns_process = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a process of its own, rather than inside another program."""
        self._owns_process = True
        signal.signal(signal.SIGTERM, _terminate)
        return super().__call__(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _one_line_errors():
            return super().make_context(*args, **kwargs)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            _refuse_repeats(command, rest)
        if self._owns_process and name in _WITHOUT_PANDAS:
            sys.meta_path.insert(0, _NoPandas())
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with _one_line_errors(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *args, **kwargs: note(f"Note: {_one_line(message)}")
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _terminate(number: int, frame: object) -> None:
    """End by an exception, so that temporary files are removed. The alarm ends a thread stuck behind a full pipe."""
    signal.alarm(_SECONDS_TO_CLEAN_UP)
    sys.exit(128 + number)


def _refuse_repeats(command: click.Command, args: list[str]) -> None:
    """Of an option that takes one value, click would keep the last in silence."""
    given: list[click.Parameter] = []
    with suppress(click.UsageError):  # the command's own parsing reports it
        given = command.make_parser(click.Context(command)).parse_args(list(args))[2]
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{option.opts[0]} is given {count} times, but takes one value")


def _one_line(message: object) -> str:
    return printable(" ".join(str(message).split()))


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError, BrokenPipeError:
        raise  # click shows the help, or ends quietly as `| head` expects
    except click.UsageError as error:
        raise click.UsageError(_one_line(error.format_message())) from error
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else error
        raise click.ClickException(_one_line(problem)) from error
    except (ValueError, LookupError, ImportError, MemoryError) as error:
        reason = error.args[0] if isinstance(error, KeyError) else error
        raise click.ClickException(_one_line(reason) or "out of memory") from error
