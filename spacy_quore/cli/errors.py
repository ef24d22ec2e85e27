"""Bad input ends a command with a message, not a traceback."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import typer
from wasabi import Printer


def with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
        except BrokenPipeError:
            raise  # The reader has had enough, and typer ends quietly.
        except (ModuleNotFoundError, OSError, ValueError) as error:
            typer.echo(Printer(no_print=True).fail(str(error)), err=True)
            raise typer.Exit(1) from error

    return run
