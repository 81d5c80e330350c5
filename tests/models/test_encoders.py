from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from keepsake.errors import ModelError
from keepsake.models import Models
from keepsake.models.catalog import EMBEDDERS, RERANKER

pytestmark = pytest.mark.real_model

TEXTS = [
    "We drove to the coast and had grilled sardines for lunch.",
    "Dentist on Monday at nine.",
    "https://example.org/cat.png",
    "北京 🙂",
    "The rent rises in March. " * 300,
]
QUERY = "When do I get my teeth checked?"


@pytest.fixture(scope="module", params=EMBEDDERS, ids=lambda model: model.title)
def entry(request):
    return request.param


@pytest.fixture(scope="module")
def embedder(entry):
    return Models(embedder=entry.name).embedder()


def test_a_query_finds_its_passage_by_meaning(embedder):
    passages, query = embedder.embed_passages(TEXTS), embedder.embed_query(QUERY)
    assert (passages.shape, query.shape) == ((5, 384), (384,))
    assert passages.dtype == query.dtype == np.float32
    assert np.linalg.norm([*passages, query], axis=1) == pytest.approx(1, abs=1e-5)
    assert (passages @ query).argmax() == 1
    assert embedder.embed_passages([]).shape == (0, 384)


def test_a_query_has_a_prefix_only_where_the_model_wants_one(embedder, entry):
    same = np.array_equal(embedder.embed_query(QUERY), embedder.embed_passages([QUERY])[0])
    assert same == ("e5" not in entry.name)


def test_threads_get_their_own_rows_in_order(embedder):
    texts = [f"{TEXTS[number % 2]} {'Yes. ' * (number % 7)}" for number in range(40)]
    with ThreadPoolExecutor(2) as pool:
        together = pool.submit(embedder.embed_passages, texts)
        alone = np.vstack(list(pool.map(embedder.embed_passages, ([text] for text in texts[:6]))))
    assert (together.result()[:6] * alone).sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_the_reranker_gives_logits_quietly(capfd):
    reranker = Models().reranker()
    scores = reranker.score("When is the dentist?", TEXTS)
    assert (scores.dtype, scores.shape, scores.argmax()) == (np.float32, (5,), 1)
    assert scores.max() > 1 > -1 > scores.min()
    assert reranker.score(QUERY, []).shape == (0,)
    assert capfd.readouterr() == ("", "")


def test_a_damaged_model_says_how_to_repair_it(models):
    place = models.folder / RERANKER.name.replace("/", "--")
    place.mkdir(parents=True)
    (place / "model.safetensors").write_text("Not weights")
    with pytest.raises(ModelError, match="to download it again"):
        models.reranker()


@pytest.mark.real_model
def test_numpy_leaves_the_cores_to_torch(real_models):
    real_models.embedder()
    pools = ThreadpoolController().select(prefix="libscipy_openblas").info()
    assert all(pool["num_threads"] == 1 for pool in pools if "numpy" in pool["filepath"])
