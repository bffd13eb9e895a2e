"""A Hugging Face folder of a model that says what it is told to: each token decides the next, and nothing else does."""

import json
import struct
from array import array
from itertools import pairwise

MARKUP = '<img src=x onerror="window.ran = 1"><b>bold</b>\x1b[31m'
END = "<|end|>"
# The last byte of the prompt: the tokens that follow it. A token is in one reply only.
REPLIES = {
    "!": ["Hello", " there", ", friend", END],
    "?": [
        "<think>",
        "\nI should look.\n",
        "</think>",
        "<tool_call>",
        '\n{"name": "weather", ',
        '"arguments": {"city": "Oslo"}}\n',
        "</tool_call>",
        END,
    ],
    "=": ["It is", " snowing.", END],
    "&": [MARKUP, END],
    "$": [b"\xe2", b"\x82", b"\xac", END],
    "*": [" and on", " and on"],
}
CONTROLS = [END, "<tool_call>", "</tool_call>"]
TEMPLATE = (
    "{% for message in messages %}<|end|>{{ message.content }}{% endfor %}"
    "{{ '=' if 'tool_response' in messages[-1].content }}"
)


def byte_letters():
    """The character that stands for each byte in a byte-level vocabulary."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in visible]
    return [chr(byte if byte in visible else 256 + hidden.index(byte)) for byte in range(256)]


def write_tokenizer(folder, words, controls):
    """Its tokens are the bytes, the words and the controls. One merge makes the first word."""
    letters = byte_letters()
    spelled = ["".join(letters[byte] for byte in word.encode()) for word in words]
    vocabulary = {token: index for index, token in enumerate(letters + spelled)}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    added = [{"id": len(vocabulary) + i, "content": name, "special": True} | flags for i, name in enumerate(controls)]
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [" ".join(spelled[0])]}
    tokenizer = {"version": "1.0", "added_tokens": added, "pre_tokenizer": level, "decoder": level, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": controls[0], "chat_template": TEMPLATE}))


def write_safetensors(path, tensors):
    header, data = {}, b""
    for name, (shape, values) in tensors.items():
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + 4 * len(values)]}
        data += values.tobytes()
    encoded = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(encoded)) + encoded + data)


def write_scripted_model(folder):
    folder.mkdir()
    said = [token for reply in REPLIES.values() for token in reply]
    words = list(dict.fromkeys(["ab", *(token for token in said if isinstance(token, str) and token not in CONTROLS)]))
    write_tokenizer(folder, words, CONTROLS)
    ids = {token: index for index, token in enumerate([bytes([byte]) for byte in range(256)] + words + CONTROLS)}
    size = len(ids)

    following = dict.fromkeys(range(size), ids[END])
    for cue, reply in REPLIES.items():
        following |= {ids[token]: ids[then] for token, then in pairwise([cue.encode(), *reply])}
    embedding, output = array("f", [0] * size * size), array("f", [0] * size * size)
    for token, then in following.items():
        embedding[token * size + token] = 1
        output[then * size + token] = 2
    tensors = {"model.embed_tokens.weight": ([size, size], embedding), "lm_head.weight": ([size, size], output)}
    for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"):
        tensors[f"model.{name}.weight"] = ([size], array("f", [1] * size))
    for name in ("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"):
        shape = [size, 8] if name.endswith(("o", "down")) else [8, size]
        tensors[f"model.layers.0.{name}_proj.weight"] = (shape, array("f", [0] * 8 * size))
    write_safetensors(folder / "model.safetensors", tensors)

    config = {"model_type": "llama", "hidden_size": size, "vocab_size": size, "intermediate_size": 8, "head_dim": 8}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 1 << 20}
    (folder / "config.json").write_text(json.dumps(config))
    return folder
