"""Gives fiolab's tasks the connection that Ansible has to a host. No module is sent."""

import signal
from contextlib import suppress

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase

from fiolab.agent.interface import HostError, Unreachable
from fiolab.engine import action_plugin
from fiolab.fleet.ansible_errors import why_not_run, why_unreachable

# After the user's own options, which therefore win.
_KEEPALIVE = "-o ServerAliveInterval=10 -o ServerAliveCountMax=3"

action_plugin.prepare_forks()
if action_plugin.UNDER_COMMAND:
    # Waking 1,000 times a second would disturb a local sample. Only ansible.cfg can set this.
    constants.DEFAULT_INTERNAL_POLL_INTERVAL = max(constants.DEFAULT_INTERNAL_POLL_INTERVAL, 0.02)


class _Late(BaseException):
    """Not an Exception, which the ssh plugin would catch and retry."""


def _late(*_):
    raise _Late


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(("step",))
    _supports_check_mode = False

    def run(self, tmp=None, task_vars=None):
        super().run(tmp, task_vars)
        connection = self._connection
        with suppress(AnsibleError, KeyError):
            extra = connection.get_option("ssh_extra_args") or ""
            connection.set_option("ssh_extra_args", f"{extra} {_KEEPALIVE}")
        with suppress(AnsibleError, KeyError):
            # Otherwise a become password turns the local connection's input into a terminal.
            connection.set_option("pipelining", True)
        return action_plugin.perform_task(self._task.args["step"], task_vars, self._execute)

    def _execute(self, command, data, patience):
        signal.signal(signal.SIGALRM, _late)
        signal.alarm(int(patience))
        try:
            # This is how `raw` runs a command, `become` included.
            done = self._low_level_execute_command(
                command, in_data=data, encoding_errors="surrogateescape"
            )
        except _Late:
            raise Unreachable(f"no answer in {patience:.0f} s. Is a mount hung?") from None
        except AnsibleConnectionFailure as error:
            raise Unreachable(f"cannot connect: {why_unreachable(str(error))}") from None
        except AnsibleError as error:
            raise HostError(why_not_run(str(error))) from None
        finally:
            signal.alarm(0)
        return done["stdout"].encode(errors="surrogateescape"), done["stderr"]
