"""Runs fiolab's build script on a host that may have no Python, and caches the fio it prints."""

import shlex
from contextlib import suppress
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase

from fiolab.deploy import build
from fiolab.errors import FiolabError


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(("arch", "source"))
    _supports_check_mode = False

    def run(self, tmp=None, task_vars=None):
        super().run(tmp, task_vars)
        try:
            return {"changed": True, "path": str(self._build(task_vars["ansible_play_hosts_all"]))}
        except (FiolabError, OSError) as error:
            return {"failed": True, "msg": str(error)}
        except AnsibleConnectionFailure as error:
            return {"unreachable": True, "msg": " ".join(str(error).split())}

    def _build(self, hosts):
        if len(hosts) > 1:
            raise FiolabError(f"Name one host to build on, not {len(hosts)}.")
        arch, source = self._task.args["arch"], self._task.args.get("source")
        command, stdin = build.job(arch, Path(source) if source else None)
        with suppress(AnsibleError, KeyError):
            # The build is silent for minutes, so only keepalives tell that its host has died.
            extra = self._connection.get_option("ssh_extra_args") or ""
            self._connection.set_option("ssh_extra_args", f"{extra} -o ServerAliveInterval=20")
        # The build needs no root, whatever the inventory says.
        reply = self._connection.exec_command(
            f"sh -c {shlex.quote(command)}", stdin, sudoable=False
        )
        return build.keep(arch, *reply)
