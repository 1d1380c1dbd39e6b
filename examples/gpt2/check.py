"""Checks gpt2.c against NumPy in double, on a tiny random model.

python check.py COMMAND...
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from export import PARTS, Weights, write_model
from numpy.typing import NDArray

Array = NDArray[np.float64]
LAYERS, HEADS, WIDTH, VOCABULARY, CONTEXT, PROMPT, NEW_TOKENS = 2, 3, 24, 94, 32, 11, 22
# Of the logits' spread. A token passes through some twenty roundings to half, each of at most 2^-11.
TOLERANCE = 2**-7


def random_weights(random: np.random.Generator) -> Weights:
    shapes: dict[str, tuple[int, ...]] = {"wte": (VOCABULARY, WIDTH), "wpe": (CONTEXT, WIDTH), "ln_f": (WIDTH,)}
    sizes = [(WIDTH,), (WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH,), (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
    shapes |= {f"h.{i}.{part}": size for i in range(LAYERS) for part, size in zip(PARTS, sizes, strict=True)}
    weights = {}
    for name, shape in shapes.items():
        is_gain = len(shape) == 1
        weights[f"{name}.weight"] = random.normal(float(is_gain), shape[0] ** -0.5, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.2, shape[-1])
    return {name: values.astype(np.float16).astype(np.float32) for name, values in weights.items()}


def logits_of(weights: Weights, tokens: list[int]) -> Array:
    """The logits after each token, with no cache."""

    def normal(name: str, x: Array) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(name: str, x: Array) -> Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    n = len(tokens)
    x = weights["wte.weight"][tokens].astype(np.float64) + weights["wpe.weight"][:n]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        together = linear(f"{layer}.attn.c_attn", normal(f"{layer}.ln_1", x))
        queries, keys, values = together.reshape(n, 3, HEADS, -1).transpose(1, 2, 0, 3)
        scores = np.exp(queries @ keys.transpose(0, 2, 1) / np.sqrt(WIDTH / HEADS)) * np.tri(n)
        mixed = scores / scores.sum(-1, keepdims=True) @ values
        x = x + linear(f"{layer}.attn.c_proj", mixed.transpose(1, 0, 2).reshape(n, WIDTH))
        up = linear(f"{layer}.mlp.c_fc", normal(f"{layer}.ln_2", x))
        x = x + linear(f"{layer}.mlp.c_proj", up / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (up + 0.044715 * up**3))))
    return normal("ln_f", x) @ weights["wte.weight"].T


def main(command: list[str]) -> None:
    random = np.random.default_rng(2027)
    weights, prompt = random_weights(random), random.integers(VOCABULARY, size=PROMPT).tolist()
    with tempfile.TemporaryDirectory() as folder:
        model, saved = Path(folder, "model.bin"), Path(folder, "logits.bin")
        write_model(model, weights, LAYERS, HEADS, [bytes([33 + token]) for token in range(VOCABULARY)], prompt)
        text = subprocess.check_output([*command, str(model), str(NEW_TOKENS), str(saved)]).split()[0]
        got = np.fromfile(saved, np.float32).reshape(NEW_TOKENS, VOCABULARY)
    tokens = [letter - 33 for letter in text]
    if tokens != prompt + got.argmax(-1).tolist():
        sys.exit("The text is not the prompt and then the likeliest tokens.")
    wanted = logits_of(weights, tokens[:-1])[PROMPT - 1 :]
    error = np.abs(got - wanted).max() / wanted.std()
    if not error <= TOLERANCE:
        sys.exit(f"The logits differ from NumPy's by {error:.2g} of their spread.")
    print(f"The logits of {NEW_TOKENS} tokens agree with NumPy's, to {error:.2g} of their spread.")


if __name__ == "__main__":
    main(sys.argv[1:])
