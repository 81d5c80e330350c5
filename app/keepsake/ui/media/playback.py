"""QtMultimedia's player. Importing this fails on a system that lacks its libraries."""

from PySide6.QtCore import QObject, QTimer, QUrl, Signal
from PySide6.QtGui import QImage
from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer, QVideoSink

from keepsake.ui.media.original import Device, Original


class Playback(QObject):
    # The position, the length, or whether it is playing.
    changed = Signal()
    framed = Signal(QImage)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._original: Original | None = None
        self._device: Device | None = None
        # A player that is still loading would forget it.
        self._start_ms: int | None = None
        self._player = player = QMediaPlayer(self)
        self._sound, self._sink = QAudioOutput(self), QVideoSink(self)
        player.setAudioOutput(self._sound)
        player.setVideoSink(self._sink)
        # Frames that come faster than they can be drawn are passed over.
        self._drawing = QTimer(self, singleShot=True, interval=0)
        self._drawing.timeout.connect(self._draw)
        self._sink.videoFrameChanged.connect(self._frame_came)
        for signal in (player.positionChanged, player.durationChanged, player.playingChanged):
            signal.connect(self.changed)
        player.mediaStatusChanged.connect(self._begin_once_loaded)
        player.errorOccurred.connect(self._fail)

    @property
    def available(self) -> bool:
        return self._player.isAvailable()

    @property
    def audible(self) -> bool:
        return not self._sound.device().isNull()

    @property
    def playing(self) -> bool:
        return self._player.isPlaying()

    @property
    def position_ms(self) -> int:
        return self._player.position() if self._start_ms is None else self._start_ms

    @property
    def length_ms(self) -> int:
        return self._player.duration()

    def load(self, original: Original, start_ms: int) -> None:
        self.release()
        self._original, self._start_ms = original, start_ms
        # Headphones may have been plugged in since the last one.
        self._sound.setDevice(QMediaDevices.defaultAudioOutput())
        if original.path:
            self._player.setSource(QUrl.fromLocalFile(original.path))
        else:
            self._device = Device(original, self._player)
            self._player.setSourceDevice(self._device)

    def release(self) -> None:
        if self._original is None:
            return
        if self._device:
            self._device.abandoned = True
        self._start_ms = None
        # It waits for the player's threads, which may be waiting for Python. Of the two ways to
        # change the source only this one lets go of the interpreter: `setSourceDevice` deadlocks.
        self._player.setSource(QUrl())
        if self._device:
            self._device.deleteLater()
        self._original.close()
        self._original = self._device = None

    def play(self) -> None:
        self._player.play()

    def pause(self) -> None:
        self._player.pause()

    def seek(self, position_ms: int) -> None:
        if self._start_ms is not None:
            self._start_ms = position_ms
            return
        # A stopped player would show no frame.
        if not self.playing:
            self._player.pause()
        self._player.setPosition(position_ms)

    def _begin_once_loaded(self, status: QMediaPlayer.MediaStatus) -> None:
        if status == QMediaPlayer.MediaStatus.LoadedMedia and self._start_ms is not None:
            # Not from within the signal: a `play` that was asked for meanwhile follows it.
            QTimer.singleShot(0, self, self._begin)

    def _begin(self) -> None:
        if self._player.mediaStatus() != QMediaPlayer.MediaStatus.LoadingMedia:
            start_ms, self._start_ms = self._start_ms, None
            if start_ms:
                self.seek(start_ms)

    def _frame_came(self) -> None:
        if not self._drawing.isActive():
            self._drawing.start()

    def _draw(self) -> None:
        frame = self._sink.videoFrame()
        if self._original and self._start_ms is None and frame.isValid():
            self.framed.emit(frame.toImage())

    def _fail(self) -> None:
        self.failed.emit(self._player.errorString())
