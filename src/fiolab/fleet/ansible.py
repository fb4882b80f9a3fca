"""Starts `ansible-playbook` on one of fiolab's playbooks, and reads what each host came to."""

import configparser
import json
import locale
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from fiolab import assets
from fiolab.errors import FiolabError
from fiolab.fleet.complaints import explain

# A fork costs about 11 MB. Ansible's own default, 5, would make a fleet wait in line.
_FORKS = 50


@dataclass
class Fleet:
    """Which hosts, and how to reach them."""

    inventory: list[str] = field(default_factory=list)
    limit: str | None = None
    # For ansible-playbook, as they are. They may hold passwords, and are never stored.
    options: list[str] = field(default_factory=list)
    allow_erase: list[str] = field(default_factory=list)
    erase_contents: list[str] = field(default_factory=list)


@dataclass
class Order:
    """What the command tells the plugin: by the environment, where Ansible evaluates nothing."""

    run: str | None = None
    targets: list[str] = field(default_factory=list)
    # Poll each host once, and go.
    once: bool = False
    # A pipe that ends when the command does, however it dies.
    lifeline: int | None = None
    allow_erase: list[str] = field(default_factory=list)
    erase_contents: list[str] = field(default_factory=list)

    @classmethod
    def from_environment(cls) -> "Order":
        return cls(**json.loads(os.environ.get("_FIOLAB_ORDER", "{}")))


class Playbook:
    """A running playbook. `results` holds each host's last task result."""

    def __init__(self, name: str, fleet: Fleet, order: Order, *arguments: str) -> None:
        self.results: dict[str, dict[str, Any]] = {}
        # Each host's meter command, once the inventory has been read.
        self.meters: dict[str, str] = {}
        self._said = self._fault = ""
        order.lifeline, self._lifeline = os.pipe()
        order.allow_erase, order.erase_contents = fleet.allow_erase, fleet.erase_contents
        self._environment = _environment(order)
        self._sources = fleet.inventory or [str(assets.PLAYBOOKS / "inventories" / "local.yml")]
        # Its own session, so that Ctrl-C reaches fiolab alone, which then stops the hosts.
        self._process = subprocess.Popen(
            [
                *(sys.executable, "-P", "-m", "ansible", "playbook"),
                str(assets.PLAYBOOKS / f"{name}.yml"),
                *(f"--inventory={source}" for source in self._sources),
                *([] if fleet.limit is None else [f"--limit={fleet.limit}"]),
                *fleet.options,
                *arguments,
            ],
            env=self._environment,
            stdin=None if _can_prompt() else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            pass_fds=[order.lifeline],
        )
        os.close(order.lifeline)
        self._readers = [
            threading.Thread(target=read, args=[stream], daemon=True)
            for read, stream in (
                (self._read_results, self._process.stdout),
                (self._read_messages, self._process.stderr),
            )
        ]
        for reader in self._readers:
            reader.start()

    def wait(self, meanwhile: Callable[[], None] = lambda: None) -> dict[str, dict[str, Any]]:
        """Raises FiolabError if Ansible or the inventory's check refused to go on."""
        while self._readers[0].is_alive() and self._process.poll() is None:
            meanwhile()
            self._readers[0].join(0.2)
        self._process.wait()
        os.close(self._lifeline)
        for reader in self._readers:
            reader.join(2)
        if self._fault or not self.results:
            raise FiolabError(self._fault or explain(self._said, self._sources, self._environment))
        return self.results

    def end(self) -> None:
        self._process.terminate()
        self._process.wait()

    def _read_results(self, stream: IO[bytes]) -> None:
        for line in stream:
            with suppress(ValueError, KeyError, TypeError):
                result = json.loads(line)
                if result["once"] and result.get("failed"):
                    self._fault = result["msg"]
                self.meters = result.get("meters", self.meters)
                self.results[result["host"]] = result

    def _read_messages(self, stream: IO[bytes]) -> None:
        """Passes password prompts on at once. The rest waits, to explain a failure."""
        while chunk := os.read(stream.fileno(), 65536).decode(errors="replace"):
            self._said += chunk
            last = self._said.rpartition("\n")[2]
            if "password" in last.lower() and last.endswith(": "):
                print(last, end="", file=sys.stderr, flush=True)
                self._said += "\n"


def play(
    name: str, fleet: Fleet, order: Order | None = None, *arguments: str
) -> dict[str, dict[str, Any]]:
    """Runs a playbook to its end, and gives each host's last result."""
    playbook = Playbook(name, fleet, order or Order(), *arguments)
    try:
        return playbook.wait()
    except KeyboardInterrupt:
        playbook.end()
        raise


def _can_prompt() -> bool:
    try:
        return os.get_blocking(0)  # Ansible refuses a non-blocking standard input.
    except OSError:
        return False


def _environment(order: Order) -> dict[str, str]:
    forks = {} if _forks_configured() else {"ANSIBLE_FORKS": str(_FORKS)}
    # A service account may have no home for Ansible to keep its scratch folder in.
    homeless = not os.access(os.path.expanduser("~"), os.W_OK)  # noqa: PTH111
    return {
        **forks,
        **({"ANSIBLE_LOCAL_TEMP": tempfile.gettempdir()} if homeless else {}),
        # macOS aborts a forked worker that touches its frameworks, unless told not to.
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
        # numpy's threads would be forked too, for no gain.
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "LC_ALL": _utf8_locale(),
        "ANSIBLE_STDOUT_CALLBACK": "fiolab_results",
        "ANSIBLE_NOCOLOR": "1",
        "ANSIBLE_FORCE_COLOR": "0",
        "ANSIBLE_RETRY_FILES_ENABLED": "0",
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "1",
        "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
        "ANSIBLE_DUPLICATE_YAML_DICT_KEY": "error",
        "_FIOLAB_ORDER": json.dumps(asdict(order)),
    }


def _forks_configured() -> bool:
    """Whether the ansible.cfg that Ansible will read sets `forks`."""
    named = Path(os.environ.get("ANSIBLE_CONFIG", "ansible.cfg")).expanduser()
    places = [named, named / "ansible.cfg", Path("ansible.cfg"), Path.home() / ".ansible.cfg"]
    found = next((path for path in places if path.is_file()), Path("/etc/ansible/ansible.cfg"))
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, ValueError):
        parser.read(found)
    return parser.has_option("defaults", "forks")


def _utf8_locale() -> str:
    """Ansible refuses any other, and one that is not installed."""
    original = locale.setlocale(locale.LC_CTYPE)
    try:
        for name in ("C.UTF-8", "en_US.UTF-8"):
            with suppress(locale.Error):
                locale.setlocale(locale.LC_CTYPE, name)
                return name
        return original
    finally:
        locale.setlocale(locale.LC_CTYPE, original)
