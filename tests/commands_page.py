"""Writes docs/commands.md from the commands themselves."""

from pathlib import Path

import click

from fiolab.cli import options
from fiolab.cli.main import COMMANDS, fiolab

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

Results go to standard output; progress and messages go to standard error.
`make docs` writes this page.

| Exit | Meaning |
| --- | --- |
| 0 | Done, and any verdict passed. A skipped point is no failure, unless every point is skipped |
| 1 | A limit was missed, or something regressed. This outranks 3 |
| 2 | Bad input or an unsafe request; nothing was run |
| 3 | Incomplete or inconclusive; the rest is kept |
| 130 | Ctrl-C |

Exit code 3 also covers a refusal on only some hosts, a run that measured nothing, and output lost
to a full disk. A closed pipe, as with `| head`, changes neither the work nor the exit code.

For completion, put `eval "$(_FIOLAB_COMPLETE=bash_source fiolab)"` in your shell's start-up
file; for zsh, say `zsh_source`.
"""


def _options(parameters, context):
    formatter = click.HelpFormatter(width=100)
    formatter.write_dl(list(filter(None, (p.get_help_record(context) for p in parameters))))
    return formatter.getvalue()


def page():
    root = click.Context(fiolab, info_name="fiolab", **fiolab.context_settings)
    shared = click.command()(options.fleet(lambda: None)).params
    names = {parameter.name for parameter in shared}
    parts = [INTRODUCTION, f"## Host options\n\n```text\n{_options(shared, root)}```\n"]
    for name in COMMANDS:
        command = fiolab.get_command(root, name)
        context = click.Context(command, parent=root, info_name=name)
        own = [p for p in command.params if p.name not in names]
        usage = ["fiolab", name, *command.collect_usage_pieces(context)]
        usage += ["[HOST OPTIONS]"] * (len(own) < len(command.params))
        formatter = click.HelpFormatter(width=100)
        command.format_help_text(context, formatter)
        text = f"{' '.join(usage)}\n\n{formatter.getvalue()}"
        if listed := [p for p in own if isinstance(p, click.Option)]:
            text += f"\n{_options(listed, context)}"
        parts.append(f"## {name}\n\n```text\n{text}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
