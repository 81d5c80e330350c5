"""The models folder. A model is prepared beside its place and renamed into it when complete."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.catalog import Model, size_in_words
from keepsake.models.crashes import Crashes
from keepsake.models.names import check_local, is_local
from keepsake.models.selection import WEIGHTS, select_files, split_name

# A converted model's size at most, as a share of its 16-bit checkpoint's.
_CONVERTED_SHARE = 0.55


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, model: Model) -> Path | None:
        """A chat model's GGUF file or an encoder's folder, if it is ready to load."""
        if is_local(model) and not Path(model.name).is_dir():
            return Path(model.name) if Path(model.name).is_file() else None
        place = self._place(model)
        if model.role != "chat":
            return place if (place / "model.safetensors").is_file() else None
        # Given the first shard of a split file, llama.cpp finds the others.
        return min(place.rglob("*.gguf"), default=None)

    def install(self, model: Model, job: Job) -> Path:
        """Like `find`, but downloads and converts whatever is missing."""
        try:
            while not (found := self.find(model)):
                if is_local(model):
                    check_local(Path(model.name))
                with self._locked(model, job):
                    if not self.find(model):
                        self._prepare(model, job)
        except OSError as error:
            raise ModelError(f"{model.title} could not be installed: {error}") from error
        return found

    def _prepare(self, model: Model, job: Job) -> None:
        work = self._folder / f"{_slug(model)}.partial"
        work.mkdir(exist_ok=True)
        if is_local(model):
            checkpoint = Path(model.name)
            self._require_space(model, _weight_bytes(checkpoint) * _CONVERTED_SHARE)
            result = _convert(model, checkpoint, work, job)
        else:
            result = self._download(model, work, job)
            if model.role == "chat" and _weight_bytes(result):
                result = _convert(model, result, work, job)
        # What is there is damaged, or was converted from an earlier state of the checkpoint.
        shutil.rmtree(self._folder / _slug(model), ignore_errors=True)
        place = self._place(model)
        place.parent.mkdir(exist_ok=True)
        result.rename(place)
        shutil.rmtree(work)

    def _download(self, model: Model, work: Path, job: Job) -> Path:
        from keepsake.models.hub import open_repository

        step, folder = f"Downloading {model.title}", work / "download"
        job.report(step, unit="bytes")
        with open_repository(split_name(model.name)[0], model.revision) as repository:
            files = []
            for name in select_files(model, repository.names):
                job.raise_if_cancelled()
                file = repository.describe(name)
                if model.weights_sha256 and WEIGHTS.fullmatch(name):
                    file = replace(file, digest=model.weights_sha256)
                files.append(file)
            total = sum(file.size for file in files)
            converts = model.role == "chat" and bool(WEIGHTS.fullmatch(files[-1].name))
            kept = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            self._require_space(model, total * (1 + converts * _CONVERTED_SHARE) - kept)
            job.notice(
                f"Downloading the {model.role} model {model.name} ({size_in_words(total)}) "
                f"to {self._folder}. This happens once."
            )

            def report(earlier: int, received: int) -> None:
                job.raise_if_cancelled()
                job.report(step, earlier + received, total, "bytes")

            done = 0
            for file in files:
                if converts and WEIGHTS.fullmatch(file.name):
                    _check_settings(model, folder)
                target = folder / file.name
                target.parent.mkdir(parents=True, exist_ok=True)
                repository.fetch(file, target, partial(report, done))
                done += file.size
        # Left by a cut download of an earlier revision.
        for path in list(folder.rglob("*")):
            if path.is_file() and path not in {folder / file.name for file in files}:
                path.unlink()
        return folder

    def _require_space(self, model: Model, needed: float) -> None:
        free = shutil.disk_usage(self._folder).free
        if free < needed:
            raise ModelError(
                f"{model.title} needs {size_in_words(int(needed))} in {self._folder}, and only "
                f"{size_in_words(free)} is free. Make room, or set KEEPSAKE_MODELS to another disk."
            )

    @contextmanager
    def _locked(self, model: Model, job: Job) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / f"{_slug(model)}.lock")
        while True:
            job.raise_if_cancelled()
            try:
                held = lock.acquire(timeout=0.1)
                break
            except Timeout:
                job.report(f"Waiting for another download of {model.title}")
        with held:
            yield

    def _place(self, model: Model) -> Path:
        place = self._folder / _slug(model)
        if not is_local(model):
            return place
        # The person may train further into the same folder, which then needs converting again.
        files = sorted(path for path in Path(model.name).iterdir() if path.is_file())
        state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return place / _short_hash(state)


def _check_settings(model: Model, folder: Path) -> None:
    from keepsake.models.checkpoint import Checkpoint

    Checkpoint(folder, model.title)


def _convert(model: Model, checkpoint: Path, work: Path, job: Job) -> Path:
    folder = work / "converted"
    folder.mkdir(exist_ok=True)
    try:
        with Crashes(work.parent).guarding(model.name, model.title, job):
            # Importing it starts llama.cpp.
            from keepsake.models.convert import convert

            convert(checkpoint, folder / "model.gguf", model.title, job)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return folder


def _weight_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if WEIGHTS.fullmatch(path.name))


def _slug(model: Model) -> str:
    if is_local(model):
        return f"{Path(model.name).name}-{_short_hash(model.name)}"
    return re.sub(r"[^\w.-]", "--", model.name)


def _short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
