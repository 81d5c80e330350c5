"""Running a command under strace, cut off from the network, and reading what it tried."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_CALLS = "%network,execve,open,openat,openat2,creat,write,writev,pwrite64,pwritev,pwritev2"
# -y names the file behind each descriptor, and -s shows written bytes whole.
_STRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-s", "99999999", "-e", f"trace={_CALLS}"]
_UNSHARE = ["unshare", "--map-root-user", "--net"]
# A new namespace's loopback is down. This is `ip link set lo up`, which needs no package.
_WITH_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
os.execvp(sys.argv[1], sys.argv[1:])
"""

_REACHES_OUT = re.compile(r"(connect|sendto|sendm?msg)\(.*sa_family=AF_(?!UNIX|NETLINK)|listen\(")
# The C library and the resolvers of Rust and Go all read one of these before they look a name up.
_LOOKS_UP = re.compile(r'open\w*\(.*"/etc/(hosts|resolv\.conf)"')
_LOCAL_PEER = re.compile(r'connect\(.*sun_path=@?"([^"]*)"')
_OPENS = re.compile(r'open\w*\((?:\w+<([^>]*)>, )?"([^"]*)", .*O_(?:WRONLY|RDWR|CREAT)')
_WRITES = re.compile(r"p?write\w*\(\d+<(/[^>]*)>(.*)")
_STARTS = re.compile(r"execve\((.*)")


def _works(*command):
    return bool(shutil.which(command[0])) and not subprocess.call(
        [*command, "true"], stderr=subprocess.DEVNULL
    )


@cache
def can_trace():
    return _works(*_STRACE)


@cache
def can_isolate():
    return _works(*_UNSHARE, sys.executable, "-c", _WITH_LOOPBACK)


@dataclass(frozen=True)
class Trace:
    """The system calls of a command, and of every thread and process that it started."""

    calls: list[str]
    output: str = ""

    def __add__(self, other):
        return Trace(self.calls + other.calls, self.output + other.output)

    def attempts(self):
        """Each try, failed or not, to connect, send, listen or look up a name."""
        return [
            call[:300] for call in self.calls if _REACHES_OUT.match(call) or _LOOKS_UP.match(call)
        ]

    def local_peers(self):
        """The sockets of this machine's own services that it tried."""
        return {match[1] for match in self._matching(_LOCAL_PEER)}

    def programs(self):
        return [match[1] for match in self._matching(_STARTS)]

    def opened_for_writing(self):
        return {Path(match[1] or "", match[2]) for match in self._matching(_OPENS)}

    def written_to(self, path):
        """Each write, as strace spells it."""
        return [match[2] for match in self._matching(_WRITES) if Path(match[1]) == path]

    def files_given(self, canary):
        """The files that this ASCII word was written to, even if they were deleted since."""
        spellings = canary.lower(), r"\0".join(canary.lower())
        return {
            Path(match[1])
            for match in self._matching(_WRITES)
            if any(spelling in match[2].lower() for spelling in spellings)
        }

    def _matching(self, pattern):
        return filter(None, map(pattern.match, self.calls))


def traced(command, log, *, status=0, **options):
    isolation = [*_UNSHARE, sys.executable, "-c", _WITH_LOOPBACK] if can_isolate() else []
    done = subprocess.run(
        [*isolation, *_STRACE, "-o", log, *command], capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stderr
    calls = [line.split(maxsplit=1)[1] for line in log.read_text().splitlines()]
    return Trace(calls, done.stdout)
