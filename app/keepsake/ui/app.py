"""Starts and ends the Qt application."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from keepsake.ui import icons
from keepsake.ui.widgets.feedback import QUIET_MS
from keepsake.ui.window import Window


def run(folder: Path, *, sample: bool = False) -> int:
    """Show a vault's window until the person closes it, or raise the one that it has."""
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["keepsake"])
    app.setApplicationName("Keepsake")
    app.setDesktopFileName("keepsake")
    app.setWindowIcon(icons.logo())
    _collect_garbage_on_this_thread(app)

    window = Window()
    if not window.door.open(folder, sample=sample):
        print("This vault's window is open already.", file=sys.stderr)
        return 0
    signal.signal(signal.SIGINT, lambda *_: window.close())
    # Shown any sooner, it would flash the wrong colours.
    showing = QTimer(window, singleShot=True, interval=QUIET_MS)
    showing.timeout.connect(window.show)
    window.door.ready.connect(lambda: showing.isActive() and showing.start(0))
    showing.start()
    status = app.exec()
    if not window.shut_down():
        # A model cannot be interrupted while it loads, and Python would wait for its thread.
        os._exit(status)
    return status


def _collect_garbage_on_this_thread(app: QApplication) -> None:
    """Left alone, Python collects on any thread, and a Qt object destroyed on a worker crashes."""
    gc.disable()
    timer = QTimer(app, interval=1000)
    timer.timeout.connect(lambda: gc.collect(1))
    timer.start()

    # With torch loaded a full collection is a visible pause, so it waits until nobody looks.
    def collect_all(state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            gc.collect()

    app.applicationStateChanged.connect(collect_all)
