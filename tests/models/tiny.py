"""Tiny checkpoints with random weights, and the tokenizers of the families they stand for."""

import json

import torch
import transformers
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

TEXT = "Ana's café opened on 12 May 2021, and she'll think about  the rent.\n\nIt's 1450 € 🙂"
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}{% endif %}"
)
CONTROL = ["<|im_start|>", "<|im_end|>"]
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def save_qwen3(folder):
    tokenizer = _byte_level(PRETOKENIZE_REGEX)
    tokenizer.normalizer = normalizers.NFC()
    return _save(folder, tokenizer, transformers.Qwen3Config, head_dim=32, tie_word_embeddings=True)


def save_llama3(folder):
    tokenizer = _byte_level(PRETOKENIZE_REGEX.replace(r"|\p{N}|", r"|\p{N}{1,3}|"))
    return _save(folder, tokenizer, transformers.LlamaConfig, rope_parameters=LLAMA3_ROPE)


def save_llama2(folder):
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(special_tokens=["<unk>", *CONTROL], show_progress=False)
    tokenizer.train_from_iterator([TEXT.replace("🙂", "").replace("\n", " ")], trainer)
    learned = json.loads(tokenizer.to_str())["model"]
    tokens = [*learned["vocab"], *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer.model = models.BPE(
        {text: token for token, text in enumerate(tokens)},
        [tuple(merge) for merge in learned["merges"]],
        byte_fallback=True,
    )
    tokenizer.pre_tokenizer = None
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    return _save(folder, tokenizer, transformers.LlamaConfig, dtype=torch.float16)


def _byte_level(words):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(words), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    trainer = trainers.BpeTrainer(
        special_tokens=CONTROL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([TEXT], trainer)
    return tokenizer


def _save(folder, tokenizer, config_class, dtype=torch.bfloat16, **settings):
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in ("<think>", "</think>")])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<|im_end|>", chat_template=CHAT_TEMPLATE
    ).save_pretrained(folder)
    config = config_class(
        vocab_size=tokenizer.get_vocab_size() + 5,
        hidden_size=256,
        intermediate_size=80,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        # Large enough for attention to be sharp, so that a mistake in positions shows.
        initializer_range=0.08,
        **settings,
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype)
    model.save_pretrained(folder, max_shard_size="400KB")
    return folder
