"""The command reference, from the click commands and their help."""

import inspect
from collections.abc import Iterator

import click

from docgen.markup import escape, format_table, join_blocks
from retinue.server.cli import main

_INTRODUCTION = """
# Commands

In a checkout, `./dev ARGS` runs `retinue ARGS`. [Settings](settings.md) lists the environment variables.
"""


def render() -> str:
    return join_blocks(_INTRODUCTION, *map(_describe, _find_commands(click.Context(main, info_name="retinue"))))


def _find_commands(context: click.Context) -> Iterator[click.Context]:
    if isinstance(context.command, click.Group):
        for name, command in sorted(context.command.commands.items()):
            yield from _find_commands(click.Context(command, parent=context, info_name=name))
    else:
        yield context


def _describe(context: click.Context) -> str:
    command = context.command
    options = [_make_row(option, context) for option in command.params if isinstance(option, click.Option)]
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    has_arguments = any(isinstance(parameter, click.Argument) for parameter in command.params)
    return join_blocks(
        f"## {context.command_path}",
        f"Usage: `{usage}`" if has_arguments else "",
        escape(inspect.cleandoc(command.help or "").replace("\b\n", "")),
        format_table(["Option", "Default", "Meaning"], options),
    )


def _make_row(option: click.Option, context: click.Context) -> list[str]:
    value = "" if option.is_flag else f" {option.make_metavar(context).removesuffix(' RANGE')}"
    default = option.get_help_extra(context).get("default")
    return [f"`{', '.join(option.opts)}{value}`", f"`{default}`" if default else "", option.help or ""]
