"""The controls that play a recording."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QLoggingCategory, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QImage, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from keepsake import moments
from keepsake.errors import KeepsakeError
from keepsake.records import Memory
from keepsake.ui.media.original import Original
from keepsake.ui.tasks import Lane, LatestRead
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace
from keepsake.vault import Vault

if TYPE_CHECKING:
    from keepsake.ui.media.playback import Playback

CANNOT_PLAY = "This computer lacks a library for playing sound and video"


class Player(QWidget):
    """It holds the original open only while it is shown, and comes back to the same moment."""

    framed = Signal(QImage)
    failed = Signal(KeepsakeError)
    # It plays, but this computer has nothing to hear it on.
    inaudible = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("player")
        self._vault = workspace.vault
        self._opening = LatestRead(workspace.tasks, self)
        self._memory: Memory | None = None
        self._playback: Playback | None = None
        # The playback, once it has this memory's original.
        self._loaded: Playback | None = None
        self._wants_to_play = False
        self._start_ms = 0
        self.button = Button("Play", self.toggle, look="send", icon="play", name="play")
        self.slider = Scrubber()
        self.clock = Label(look="small")
        self.setLayout(row(self.button, self.slider, self.clock, gap=12, grow=self.slider))
        self.slider.valueChanged.connect(self._move_to)
        self.hide()

    @property
    def playing(self) -> bool:
        return self._loaded.playing if self._loaded else self._wants_to_play

    @property
    def position_ms(self) -> int:
        return self._loaded.position_ms if self._loaded else self._start_ms

    def set_memory(self, memory: Memory | None) -> None:
        self._release()
        self._memory, self._start_ms = memory, 0
        self.setEnabled(True)
        self.setVisible(memory is not None)
        self._open()

    def cue(self, second: float) -> None:
        self._move_to(round(1000 * second))

    def play_from(self, second: float) -> None:
        self.cue(second)
        if not self.playing:
            self.toggle()

    def toggle(self) -> None:
        if not self._loaded:
            self._wants_to_play = self._opening.pending and not self._wants_to_play
        elif self.playing:
            self._loaded.pause()
        else:
            self._loaded.play()
            if not self._loaded.audible:
                self.inaudible.emit()
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        self._open()

    def hideEvent(self, event: QHideEvent) -> None:
        # A minimised window plays on.
        if not event.spontaneous():
            self._release()

    def _open(self) -> None:
        if self._memory and self.isVisible() and not (self._loaded or self._opening.pending):
            self._opening.run(
                partial(_prepare, self._vault, self._memory), self._load, self._fail, Lane.MEDIA
            )
        self._show_state()

    def _load(self, original: Original) -> None:
        playback = self._playback = self._playback or self._new_playback()
        if not playback.available:
            original.close()
            self._fail(KeepsakeError(f"{CANNOT_PLAY}."))
            return
        self._loaded = playback
        self.setEnabled(True)
        playback.load(original, self._start_ms)
        if self._wants_to_play:
            self.toggle()

    def _new_playback(self) -> Playback:
        from keepsake.ui.media.playback import Playback

        playback = Playback(self)
        playback.changed.connect(self._show_state)
        playback.framed.connect(self.framed)
        playback.failed.connect(self._undecodable, Qt.ConnectionType.QueuedConnection)
        return playback

    def _undecodable(self, cause: str) -> None:
        if self._loaded:
            self._fail(KeepsakeError(f"The recording cannot be played: {cause}"))

    def _fail(self, error: KeepsakeError) -> None:
        self._release()
        self.setEnabled(False)
        self._show_state()
        self.failed.emit(error)

    def _release(self) -> None:
        self._opening.drop()
        self._start_ms, self._wants_to_play = self.position_ms, False
        loaded, self._loaded = self._loaded, None
        if loaded:
            loaded.release()

    def _move_to(self, position_ms: int) -> None:
        self._start_ms = position_ms
        if self._loaded:
            self._loaded.seek(position_ms)
        self._show_state()

    def _show_state(self) -> None:
        length_ms = self._loaded.length_ms if self._loaded else 0
        label = "Pause" if self.playing else "Play"
        if label != self.button.accessibleName():
            self.button.relabel(label, label.lower())
        times = [self.position_ms, length_ms] if length_ms else [self.position_ms]
        self.clock.setText(" / ".join(moments.clock(ms / 1000) for ms in times))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(length_ms)
            if not self.slider.isSliderDown():
                self.slider.setValue(self.position_ms)


class Scrubber(QSlider):
    """Goes straight to where it is pressed."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSingleStep(5000)
        self.setPageStep(30_000)
        self.setAccessibleName("Position")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(
            QStyle.sliderValueFromPosition(
                0, self.maximum(), round(event.position().x()), self.width()
            )
        )
        super().mousePressEvent(event)


def _prepare(vault: Vault, memory: Memory) -> Original:
    # Qt would print each recording's title, time and place to the terminal.
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
    try:
        import_module("keepsake.ui.media.playback")
    except ImportError as error:
        raise KeepsakeError(f"{CANNOT_PLAY} ({error}).") from error
    return Original(vault, memory)
