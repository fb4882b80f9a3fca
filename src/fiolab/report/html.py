"""What every HTML page shares. Pages extend `base.html.j2`, which has the stylesheet."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from fiolab import __version__, assets, units
from fiolab.errors import FiolabError


def render(template: str, **context: object) -> str:
    """Fills a template of `reports/`. Every value is escaped unless it is Markup."""
    return _environment().get_template(template).render(context)


def plotly_file() -> Path:
    """Plotly's JavaScript, found without importing its slow Python package."""
    package = find_spec("plotly")
    if not package or not package.origin:
        raise FiolabError("Reports need Plotly. Install it with `pip install plotly`.")
    return Path(package.origin).parent / "package_data" / "plotly.min.js"


def plotly_script(src: str | None = None) -> Markup:
    """A script element: Plotly itself, or a link to a copy of `plotly_file()` at `src`."""
    if src is not None:
        return Markup('<script src="{}"></script>').format(src)
    return Markup(f"<script>{plotly_file().read_text(encoding='utf-8')}</script>")


def embedded_json(value: object) -> Markup:
    """JSON that no text inside it can end the surrounding script element of. NaN is null."""
    try:
        text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:
        text = orjson.dumps(_encodable(value), option=orjson.OPT_SERIALIZE_NUMPY)
    return Markup(text.decode().replace("<", "\\u003c"))


def _encodable(value: object) -> object:
    """A name taken from a file or folder may hold bytes that are no UTF-8."""
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _with_code(message: object) -> Markup:
    """A message for the terminal, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _inline(*patterns: str) -> Markup:
    """The files of `reports/` that match, joined as they are."""
    files = [path for pattern in patterns for path in sorted(assets.REPORTS.glob(pattern))]
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in files))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(assets.REPORTS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(version=__version__, inline=_inline, plotly_script=plotly_script)
    environment.filters.update(
        embedded_json=embedded_json, plural=units.plural, with_code=_with_code
    )
    return environment
