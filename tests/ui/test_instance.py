import os
import subprocess
import sys
from pathlib import Path

import pytest

from keepsake.ui.instance import Instance, address

CRASH = """
import os, pathlib, sys
from PySide6.QtCore import QCoreApplication
from keepsake.ui.instance import Instance

app, instance = QCoreApplication(), Instance()
instance.claim(pathlib.Path(sys.argv[1]))
os._exit(0)
"""


def test_a_second_window_raises_the_first_and_exits(launch, life, fake_models):
    ui = launch(folder=life.folder)
    ui.window.showMinimized()
    second = subprocess.run(
        [sys.executable, "-m", "keepsake", "--vault", life.folder],
        env=os.environ | {"DISPLAY": "unused", "QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        timeout=60,
    )
    assert (second.returncode, b"open already" in second.stderr) == (0, True)
    ui.until(lambda: not ui.window.isMinimized())


@pytest.mark.skipif(sys.platform == "win32", reason="A pipe leaves no file.")
def test_a_socket_left_by_a_crash_is_replaced_by_a_private_one(qtbot, tmp_path):
    subprocess.run([sys.executable, "-c", CRASH, tmp_path], check=True)
    socket = Path(address(tmp_path))
    assert socket.is_socket()
    first, second = Instance(), Instance()
    assert first.claim(tmp_path)
    assert socket.stat().st_mode & 0o077 == 0
    with qtbot.waitSignal(first.summoned):
        assert not second.claim(tmp_path)
    assert first.claim(tmp_path / "another")
    assert second.claim(tmp_path)
    for instance in (first, second):
        instance.release()
