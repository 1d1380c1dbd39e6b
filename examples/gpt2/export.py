"""Fetches a GPT-2 model from Hugging Face and writes it, with a prompt, as gpt2.c reads it.

python export.py MODEL_FILE PROMPT [MODEL_NAME]
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]
PARTS = ["ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"]


def write_model(
    path: Path, weights: Weights, layers: int, heads: int, spellings: list[bytes], prompt: list[int]
) -> None:
    """The sizes, the prompt, each token's text, and then the weights as halves."""
    (vocabulary, width), context = weights["wte.weight"].shape, len(weights["wpe.weight"])
    starts = np.cumsum([0, *map(len, spellings)])
    with path.open("wb") as file:
        file.write(b"GPT2")
        file.write(
            np.array([layers, heads, width, vocabulary, context, len(prompt), *prompt, *starts], "<u4").tobytes()
        )
        file.write(b"".join(spellings))
        for name in ["wte", "wpe"]:
            file.write(weights[f"{name}.weight"].astype("<f2").tobytes())
        for name in [f"h.{layer}.{part}" for layer in range(layers) for part in PARTS] + ["ln_f"]:
            # A row for each output, so that one token's product needs no sums across work-groups.
            file.write(weights[f"{name}.weight"].T.astype("<f2").tobytes())
            file.write(weights[f"{name}.bias"].astype("<f2").tobytes())


def spelling(token: str) -> bytes:
    """GPT-2 writes printable bytes as themselves, and the others as the characters from 256 on."""
    unprintable = [*range(33), *range(127, 161), 173]
    return bytes(ord(letter) if ord(letter) < 256 else unprintable[ord(letter) - 256] for letter in token)


def main(path: str, prompt: str, name: str = "distilbert/distilgpt2") -> None:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config, numbers = (json.loads(Path(hf_hub_download(name, f"{x}.json")).read_bytes()) for x in ["config", "vocab"])
    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    stored = load_file(hf_hub_download(name, "model.safetensors"))
    weights = {key.removeprefix("transformer."): value for key, value in stored.items()}
    spellings = [spelling(token) for token in sorted(numbers, key=numbers.get)]
    write_model(Path(path), weights, config["n_layer"], config["n_head"], spellings, tokenizer.encode(prompt).ids)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
