"""Looking at a vault as someone with its files would."""

import pickle
import subprocess
import sys

_READ = """
import pathlib, pickle, sys
files = (path for path in pathlib.Path(sys.argv[1]).rglob("*") if path.is_file())
pickle.dump({path: path.read_bytes() for path in files}, sys.stdout.buffer)
"""


def contents(folder):
    """Read by another process: closing a file here would drop this one's locks on it."""
    return pickle.loads(subprocess.check_output([sys.executable, "-S", "-c", _READ, folder]))


def holding(folder, *traces):
    """The names of the files that hold any of these bytes, or texts in any case."""
    return sorted(
        path.name
        for path, data in contents(folder).items()
        if any(
            trace in data if isinstance(trace, bytes) else trace.lower().encode() in data.lower()
            for trace in traces
        )
    )
