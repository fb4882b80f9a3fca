"""Standard streams that cannot end a command: its work and its exit code outlast any reader."""

import errno
import io
import os
import sys
from typing import Any, TextIO

# The reader, such as `head`, has left, or there never was one. Some shells' pipes are sockets.
_UNREAD = (errno.EPIPE, errno.ECONNRESET, errno.EBADF)


class Outlet(io.FileIO):
    """Discards everything from the first write that fails."""

    # Why output that someone wanted was lost, such as a full disk.
    fault: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.fault = None if error.errno in _UNREAD else error
            _discard(self.fileno())
            return super().write(data)


def protect_streams() -> Outlet:
    """Replaces standard output and standard error. Returns what lies under standard output."""
    for descriptor, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        # Or the next file to be opened would take a closed stream's number, and get its text.
        if stream is None:
            _discard(descriptor)
    results, messages = (Outlet(descriptor, "w", closefd=False) for descriptor in (1, 2))
    sys.stdout, sys.stderr = _text(results, sys.stdout), _text(messages, sys.stderr)
    return results


def _discard(descriptor: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)


def _text(outlet: Outlet, original: TextIO | None) -> TextIO:
    return io.TextIOWrapper(
        io.BufferedWriter(outlet),
        original.encoding if original else "utf-8",
        # Whatever the locale, a name with an accent must not end the command.
        errors="backslashreplace",
        line_buffering=bool(original and original.line_buffering),
    )
