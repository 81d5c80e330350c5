"""Loading a torch model onto the fastest device, and running it so that it can be cancelled."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.catalog import Model
from keepsake.models.crashes import may_use_gpu
from keepsake.models.waiting import holding

if TYPE_CHECKING:
    import torch

# While it builds a model, transformers changes torch's defaults for the whole process.
_building = threading.Lock()


@contextmanager
def building(model: Model, folder: Path) -> Iterator[tuple[str, "torch.dtype"]]:
    """Build a model within this, for the device and with the number type that it gives."""
    with _building:
        import torch
        from threadpoolctl import ThreadpoolController
        from transformers.utils import logging

        # NumPy's idle threads spin on the cores that torch needs next, and slow a search fivefold.
        ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1)
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        # Asking whether it is available starts its driver, which may be what crashed.
        is_allowed = torch.accelerator.current_accelerator() and may_use_gpu()
        gpu = torch.accelerator.current_accelerator(check_available=True) if is_allowed else None
        # Three times as fast with these instructions, but emulated without them.
        native = not gpu and torch.cpu.get_capabilities().get("avx512_bf16")
        try:
            yield gpu.type if gpu else "cpu", torch.bfloat16 if native else torch.float32
        # Each library underneath has its own errors for a damaged file.
        except Exception as error:
            raise ModelError(
                f"{model.title} could not be loaded ({error}). "
                f"Delete {folder} to download it again."
            ) from error


class Network:
    """A transformers model and its tokenizer, which one thread uses at a time."""

    def __init__(self, model: Model, folder: Path, architecture: str) -> None:
        with building(model, folder) as (device, dtype):
            import torch
            import transformers
            from tokenizers import Tokenizer

            self.tokenizer: Tokenizer = (
                transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
                if model.role == "reader"
                else Tokenizer.from_file(str(folder / "tokenizer.json"))
            )
            self.module = getattr(transformers, architecture).from_pretrained(
                folder, dtype=dtype, local_files_only=True
            )
            try:
                self.module.to(device)
            except torch.OutOfMemoryError:
                # The chat model has filled the GPU.
                self.module.to("cpu")
        self._in_use = threading.Lock()

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        """One pass can take seconds, so a cancelled `job` stops it at its next matrix product."""
        import torch

        job.raise_if_cancelled()
        with holding(self._in_use, job), torch.inference_mode(), ExitStack() as hooks:
            for part in self.module.modules():
                if isinstance(part, torch.nn.Linear):
                    hook = part.register_forward_pre_hook(lambda *_: job.raise_if_cancelled())
                    hooks.callback(hook.remove)
            yield

    def batch_of(self, values: Any) -> "torch.Tensor":
        """Token numbers or an array, as a batch of one that the model can take."""
        import torch

        batch = torch.as_tensor(values, device=self.module.device)[None]
        return batch.to(self.module.dtype) if batch.is_floating_point() else batch
