"""Chapter 14's GPT with real weights, beside the transformers library. It downloads 350 MB."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants, hf_hub_download

import minitorch
from coursekit.binding import Waiting
from coursekit.chapters.ch14_transformer.gpt2 import load_gpt2
from coursekit.chapters.ch14_transformer.tools import generate

NAME = "distilbert/distilgpt2"


def test_the_logits_and_the_text_agree():
    ours, tokenizer = load_gpt2(NAME)
    theirs = transformers.AutoModelForCausalLM.from_pretrained(NAME).eval()
    ids = [tokenizer.encode("A gradient says how the loss changes, and so the engine").ids]
    with minitorch.no_grad(), torch.no_grad():
        found, expected = ours(minitorch.tensor(ids)).numpy(), theirs(torch.tensor(ids)).logits
    print(f"largest difference: {np.abs(found - expected.numpy()).max():.1e}")
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3)
    written = generate(ours, minitorch.tensor(ids), 8, lambda scores: scores.argmax(1))
    assert (
        written.tolist()
        == theirs.generate(torch.tensor(ids), max_new_tokens=8, do_sample=False).tolist()
    )


def test_a_folder_needs_no_network_and_a_name_says_that_it_does(monkeypatch):
    files = [
        hf_hub_download(NAME, n) for n in ("config.json", "tokenizer.json", "model.safetensors")
    ]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert len(load_gpt2(str(Path(files[0]).parent))[0].blocks) == 6
    with pytest.raises(Waiting, match="Without the network, name a folder"):
        load_gpt2("nobody/nothing")
