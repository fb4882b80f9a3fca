"""Prints each task's result as a line of JSON, for the `fiolab` command to read."""

import json
import sys

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: fiolab_results
type: stdout
short_description: One line of JSON for each result
description: Used by the fiolab command, which shows progress itself.
author: The fiolab authors
"""


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "fiolab_results"

    def _print(self, result, **status):
        kept = {key: value for key, value in result.result.items() if key != "exception"}
        line = {**kept, **status, "host": result.host.get_name(), "once": result.task.run_once}
        line["msg"] = str(line.get("msg", "")).removeprefix("Task failed: ")
        sys.stdout.write(json.dumps(line, default=str) + "\n")
        sys.stdout.flush()

    def v2_runner_on_ok(self, result):
        self._print(result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._print(result, failed=True)

    def v2_runner_on_unreachable(self, result):
        self._print(result, failed=True)
