"""The models Keepsake offers, pinned to the revisions it was tested with."""

from dataclasses import dataclass

from keepsake.records import Role

MB = 10**6
GB = 10**9


@dataclass(frozen=True, slots=True)
class Model:
    role: Role
    # "owner/repo", "owner/repo/file.gguf", or an absolute path.
    name: str
    title: str
    download_bytes: int = 0
    revision: str = "main"
    weights_sha256: str | None = None
    # What the machine must have for this to be the automatic pick.
    memory: int = 0
    gpu_memory: int = 0
    query_prefix: str = ""
    passage_prefix: str = ""
    multilingual: bool = False


# Best first.
CHAT_MODELS = (
    Model(
        "chat",
        "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        "Qwen3 4B",
        download_bytes=2500 * MB,
        gpu_memory=6 * GB,
    ),
    Model(
        "chat",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "SmolLM2 1.7B",
        download_bytes=3425 * MB,
        revision="31b70e2e869a7173562077fd711b654946d38674",
        weights_sha256="f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
        memory=5 * GB,
    ),
    Model(
        "chat",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "SmolLM2 360M",
        download_bytes=726 * MB,
        revision="a10cc1512eabd3dde888204e902eca88bddb4951",
        weights_sha256="e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        memory=3 * GB,
    ),
    Model(
        "chat",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "SmolLM2 135M",
        download_bytes=271 * MB,
        revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
        weights_sha256="5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
)

EMBEDDERS = (
    Model(
        "embedder",
        "intfloat/e5-small-v2",
        "E5 small",
        download_bytes=134 * MB,
        revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
        weights_sha256="45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
        query_prefix="query: ",
        passage_prefix="passage: ",
    ),
    Model(
        "embedder",
        "sentence-transformers/all-MiniLM-L6-v2",
        "MiniLM",
        download_bytes=91 * MB,
        revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        weights_sha256="53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    Model(
        "embedder",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "Multilingual MiniLM",
        download_bytes=480 * MB,
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        weights_sha256="eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        multilingual=True,
    ),
)
DEFAULT_EMBEDDER = "intfloat/e5-small-v2"

RERANKER = Model(
    "reranker",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "MiniLM reranker",
    download_bytes=92 * MB,
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights_sha256="821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
)

READER = Model(
    "reader",
    "deepset/roberta-base-squad2",
    "RoBERTa reader",
    download_bytes=498 * MB,
    revision="adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    weights_sha256="ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7",
)

CHECKER = Model(
    "checker",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "DeBERTa fact checker",
    download_bytes=378 * MB,
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    weights_sha256="06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
)

CAPTIONER = Model(
    "captions",
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    "SmolVLM 256M",
    download_bytes=517 * MB,
    revision="d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
    weights_sha256="74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
)

LISTENER = Model(
    "speech",
    "openai/whisper-base",
    "Whisper base",
    download_bytes=293 * MB,
    revision="e37978b90ca9030d5170a5c07aadb050351a65bb",
    weights_sha256="07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    multilingual=True,
)


def size_in_words(size: int) -> str:
    return f"{size / GB:.1f} GB" if size >= GB else f"{max(size / MB, 1):.0f} MB"
