"""Prints minilm.json, using ONNX Runtime and the ONNX copy of the model. Needs onnxruntime and tokenizers 0.22."""

import json

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

REPO = "Xenova/all-MiniLM-L6-v2"
# The last is longer than the window.
TEXTS = [("My dog is called Biscuit.", 1), ("Zoë filed INC-4821 in 東京!", 1), ("", 1), ("Tea at noon. ", 100)]

tokenizer = Tokenizer.from_file(hf_hub_download(REPO, "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
session = InferenceSession(hf_hub_download(REPO, "onnx/model.onnx"))

rows = []
for text, repeats in TEXTS:
    ids = np.array([tokenizer.encode(text * repeats).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    start = [round(float(value), 5) for value in (mean / np.linalg.norm(mean))[:16]]
    rows.append(json.dumps({"text": text, "repeats": repeats, "start": start}, ensure_ascii=False))
print("[\n" + ",\n".join(rows) + "\n]")
