"""The weights and the tokenizer of a real GPT-2, fitted into this chapter's GPT."""

import json
import re
from pathlib import Path
from typing import Any

import minitorch
from coursekit.binding import Waiting

from .tools import GPT

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_OUR_NAMES = {"wte": "words", "wpe": "places", "ln_f": "norm", "ln_1": "before.0"}
_OUR_NAMES |= {"attn.c_attn": "before.1", "attn.c_proj": "after", "ln_2": "think.0"}
_OUR_NAMES |= {"mlp.c_fc": "think.1", "mlp.c_proj": "think.3"}


def load_gpt2(source: str | None) -> tuple[GPT, Any]:
    """From a folder, or by its name on Hugging Face. If it cannot be had, the cell says why."""
    if not source:
        raise Waiting("This section is optional. To run it, set `source` in this cell.")
    try:
        from tokenizers import Tokenizer

        settings, vocabulary, weights = _paths(source)
    except ImportError:
        raise Waiting(
            "This needs two more packages: pip install huggingface-hub tokenizers"
        ) from None
    config = json.loads(settings.read_bytes())
    if config.get("model_type") != "gpt2":
        raise ValueError(f"{source} is of the type {config.get('model_type')!r}, and no GPT-2")
    model = GPT(*(config[n] for n in ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer")))
    state = {}
    for name, tensor in minitorch.load(weights).items():
        found = re.fullmatch(r"(?:transformer\.)?(?:h\.(\d+)\.)?(.+)\.(weight|bias)", name)
        if found and found[2] in _OUR_NAMES:
            block = f"blocks.{found[1]}." if found[1] else ""
            # GPT-2 keeps a layer's weight with a column for each output, where ours has a row.
            is_turned = bool(block) and tensor.ndim == 2
            state[f"{block}{_OUR_NAMES[found[2]]}.{found[3]}"] = tensor.T if is_turned else tensor
    model.load_state_dict(state)
    return model.eval(), Tokenizer.from_file(str(vocabulary))


def _paths(source: str) -> list[Path]:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if absent := [name for name in _FILES if not (folder / name).is_file()]:
            raise FileNotFoundError(f"{folder} lacks {', '.join(absent)}")
        return [folder / name for name in _FILES]
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(source, name)) for name in _FILES]
    except Exception as error:
        raise Waiting(
            f"{source} is no folder, and could not be downloaded ({type(error).__name__}). Without "
            f"the network, name a folder that holds {', '.join(_FILES)}."
        ) from None
