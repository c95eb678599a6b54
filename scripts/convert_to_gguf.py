"""Fetches a SmolLM2 model from the Hugging Face hub and writes it as 8-bit GGUF for llama.cpp.

llama-server.sh runs this. The download goes to a temporary folder beside the output.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Json = dict[str, Any]
Weights = NDArray[np.float32]

SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
WEIGHTS = "model.safetensors"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="such as HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    # The pre-tokenizer's name, below, is right for this family alone.
    if "SmolLM2" not in arguments.model:
        parser.error(f"{arguments.model} is not a SmolLM2 model; convert it with llama.cpp's own tools")

    with tempfile.TemporaryDirectory(dir=arguments.output.parent) as scratch:
        folder = Path(scratch)
        for name in (*SETTINGS, WEIGHTS):
            try:
                hf_hub_download(arguments.model, name, local_dir=folder)
            except OSError as error:
                sys.exit(f"error: cannot fetch {name} of {arguments.model}: {error}")
        convert(folder, folder / "model.gguf")
        (folder / "model.gguf").replace(arguments.output)


def convert(folder: Path, output: Path) -> None:
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in SETTINGS)
    writer = gguf.GGUFWriter(output, arch="llama")
    describe_network(writer, config)
    describe_tokenizer(writer, tokenizer, chat)

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in read_weights(folder / WEIGHTS):
        target = names[name.removesuffix(".weight")] + ".weight"
        if target.endswith(("attn_q.weight", "attn_k.weight")):
            weights = weights[paired_rows(len(weights), head_size)]
        kind = gguf.GGMLQuantizationType.F32 if weights.ndim == 1 else gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    for key, add in {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[key])


def describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: Json, chat: Json) -> None:
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = [""] * len(ids)
    for token, index in ids.items():
        tokens[index] = token
    kinds = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    # Newer files hold each merge as a pair, older ones as "left right".
    merges = [" ".join(merge) if isinstance(merge, list) else merge for merge in tokenizer["model"]["merges"]]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(merges)
    writer.add_bos_token_id(ids[chat["bos_token"]])
    writer.add_eos_token_id(ids[chat["eos_token"]])
    writer.add_add_bos_token(chat.get("add_bos_token", False))
    writer.add_chat_template(chat["chat_template"])


def read_weights(path: Path) -> Iterator[tuple[str, Weights]]:
    deserialize: Callable[[bytes], list[tuple[str, Json]]] = safetensors.deserialize
    for name, stored in sorted(deserialize(path.read_bytes())):
        if stored["dtype"] != "BF16":
            sys.exit(f"error: {name} is {stored['dtype']}, and only BF16 weights can be converted")
        # NumPy has no bfloat16, which is the upper half of a float32.
        halves = np.zeros((len(stored["data"]) // 2, 2), "<u2")
        halves[:, 1] = np.frombuffer(stored["data"], "<u2")
        yield name, halves.view("<f4").reshape(stored["shape"])


def paired_rows(rows: int, head_size: int) -> list[int]:
    """Transformers rotates a head's row i with row i + half; llama.cpp wants the two side by side."""
    half = head_size // 2
    return [head + row + side for head in range(0, rows, head_size) for row in range(half) for side in (0, half)]


if __name__ == "__main__":
    main()
