import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from keepsake import Job
from keepsake.errors import ModelError
from keepsake.models import Message
from keepsake.models.convert import convert
from keepsake.models.tokenizer import Tokenizer
from tests.models import tiny

SPECIAL = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"]


@pytest.fixture(scope="module")
def tokenizer(qwen3_gguf):
    return Tokenizer(qwen3_gguf)


@pytest.fixture(scope="module")
def reference(qwen3_checkpoint):
    return AutoTokenizer.from_pretrained(qwen3_checkpoint)


@pytest.fixture
def with_template(qwen3_checkpoint, tmp_path):
    def build(template):
        folder = shutil.copytree(qwen3_checkpoint, tmp_path / "checkpoint")
        (folder / "chat_template.jinja").write_text(template)
        convert(folder, tmp_path / "model.gguf", "Tiny", Job())
        return Tokenizer(tmp_path / "model.gguf")

    return build


def test_a_prompt_has_the_reference_tokens_with_thinking_off(tokenizer, reference):
    turns = [{"role": "system", "content": "\nBe brief. "}, {"role": "user", "content": tiny.TEXT}]
    tokens = tokenizer.encode_chat([Message(**turn) for turn in turns])
    expected = reference.apply_chat_template(
        turns, add_generation_prompt=True, enable_thinking=False
    )
    assert tokens == expected["input_ids"]
    assert reference.convert_tokens_to_ids("</think>") in tokens


@given(st.lists(st.sampled_from([*SPECIAL, "<", "|im_end|>", "think>", "\n", "é", "\0"])))
def test_control_text_in_a_message_stays_text(tokenizer, reference, pieces):
    text, special = "".join(pieces), reference.convert_tokens_to_ids(SPECIAL)

    def controls(content):
        tokens = tokenizer.encode_chat([Message("user", content)], reply_start=content)
        return [token for token in tokens if token in special]

    assert controls(text) == controls("Hello")
    assert b"".join(map(tokenizer.piece, tokenizer.encode(text))).decode() == text


def test_half_a_surrogate_pair_is_no_error(tokenizer):
    assert tokenizer.encode("a\ud83db") == tokenizer.encode("a?b")


def test_a_template_without_a_system_role_gets_its_text_from_the_user(with_template):
    tokenizer = with_template(
        "{% for m in messages %}{{ raise_exception('No') if m.role == 'system' else m.content }}"
        "{% endfor %}"
    )
    tokens = tokenizer.encode_chat([Message("system", "Be brief."), Message("user", "Hi")])
    assert tokens == tokenizer.encode("Be brief.\n\nHi")


def test_a_template_cannot_reach_python(with_template):
    tokenizer = with_template("{{ messages.__class__.__name__ }}")
    with pytest.raises(ModelError, match="unsafe"):
        tokenizer.encode_chat([Message("user", "Hi")])
