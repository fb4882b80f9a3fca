"""Describes what users give fiolab: command lines, shipped names, YAML keys and variables."""

import json
import re
from pathlib import Path

import click

from tests.released import private
from tests.released.outputs import command

PLAYBOOKS = Path(__file__).parents[2] / "playbooks"


def describe():
    yield from _command(private.ROOT_COMMAND, click.Context(private.ROOT_COMMAND), "fiolab")
    yield from _shipped()
    for kind, model in private.YAML_FILES.items():
        schema = model.model_json_schema()
        yield from _yaml(f"yaml {kind} ", schema, schema.get("$defs", {}))
    for kind, names in private.NAMES.items():
        yield from (f"{kind} {name}: exists" for name in names)
    for path in PLAYBOOKS.glob("*.yml"):
        yield f"playbook {path.name}: exists"
        for name in re.findall(r"\{\{ *(fiolab_\w+)", path.read_text()):
            yield f"playbook {path.name} variable {name}: exists"


def _command(own, parent, words):
    context = click.Context(own, parent, **own.context_settings)
    subject, required, position = f"command {words}", [], 0
    for parameter in own.get_params(context):
        if isinstance(parameter, click.Argument):
            # Users type an argument's place, never its name.
            position += 1
            spellings = [f"argument-{position}"]
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
        for spelling in spellings:
            yield from (f"{subject} {spelling}: {fact}" for fact in _option(parameter, spelling))
        if parameter.required:
            required.append(spellings[-1])
    yield f"{subject}: {_requires(required)}"
    for name in own.list_commands(context) if isinstance(own, click.Group) else ():
        yield from _command(own.get_command(context, name), context, f"{words} {name}")


def _option(parameter, spelling):
    info = parameter.to_info_dict()
    yield "takes no value" if info.get("is_flag") or info.get("count") else "takes a value"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    if not spelling.startswith("--"):
        yield from (f"is short for {name}" for name in parameter.opts if name.startswith("--"))
    yield from (f"may be {choice}" for choice in info["type"].get("choices", ()))
    # Where a command works out the default for itself, only the help states the figure.
    stated = re.search(r"\[default: (\d[^]]*)\]", info.get("help") or "")
    if default := info["default"] or (stated and stated[1]):
        many = isinstance(default, list | tuple)
        yield f"defaults to {' '.join(map(str, default)) if many else default}"


def _shipped():
    listing = command("list").out
    for kind, entries in re.findall(r"^(\w+)s\n((?:  .*\n)+)", listing, re.MULTILINE):
        for name in re.findall(r"^  (\S+)", entries, re.MULTILINE):
            yield f"{kind.lower()} {name}: is listed"
            # A profile's own workloads are not listed, but have histories too.
            for experiment, digest, parameters in private.experiments_of(name):
                yield f"experiment {experiment} definition: {digest}"
                yield from _parameters(f"experiment {experiment} parameter", parameters)
    yield from _parameters("setting", private.SETTING_PARAMETERS)


def _parameters(subject, parameters):
    for name, parameter in parameters.items():
        yield f"{subject} {name}: takes {parameter.type}"
        yield from (f"{subject} {name}: may be {choice}" for choice in parameter.choices)


def _yaml(path, schema, definitions):
    """In a path, [] is any item of a list and * is any key that the user chooses."""
    subject = path.rstrip()
    if "default" in schema and schema["default"] not in (None, "", [], {}):
        yield f"{subject}: defaults to {json.dumps(schema['default'])}"
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for alternative in schema.get("anyOf", ()):
        yield from _yaml(path, alternative, definitions)
    if "properties" in schema:
        yield f"{subject}: {_requires(schema.get('required', ()))}"
    # Users' files hold no null: it only stands for a key that was left out.
    elif schema.get("type", "null") != "null":
        yield f"{subject}: takes {schema['type']}"
    yield from (f"{subject}: may be {choice}" for choice in schema.get("enum", ()))
    for key in schema.get("propertyNames", {}).get("enum", ()):
        yield f"{subject}: may have the key {key}"
    for key, inner in schema.get("properties", {}).items():
        yield from _yaml(f"{path}.{key}", inner, definitions)
    for step, key in (("[]", "items"), (".*", "additionalProperties")):
        if isinstance(schema.get(key), dict):
            yield from _yaml(path + step, schema[key], definitions)


def _requires(names):
    return f"requires only [{' '.join(sorted(names))}]"
