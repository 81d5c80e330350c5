"""Text for a tokenizer that is out of reach: kept from being control tokens, and measured."""

import re

# A server looks for its model's control tokens in the whole prompt, messages included. Which they
# are cannot be asked, but they open with a bracket: <|im_start|>, </s>, [INST], ]~b], ◁think▷.
_OPENING = re.compile(r"[<\[◁](?=[^\s\d])|\](?=~)")
_BREAK = "\N{WORD JOINER}"
_TOKEN = re.compile(r"[A-Za-z]{1,4}|[^ ]")


def defused(text: str) -> str:
    """It reads the same, but an invisible character splits whatever could be a control token."""
    return _OPENING.sub(rf"\g<0>{_BREAK}", text).encode(errors="replace").decode()


def restored(text: str) -> str:
    """For a reply, which may quote what was defused."""
    return text.replace(_BREAK, "")


def estimate_tokens(text: str) -> int:
    """On the high side for English, as Ollama silently cuts a prompt that is too long."""
    return len(_TOKEN.findall(defused(text)))
