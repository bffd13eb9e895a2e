"""The inputs that each corpus starts from. A line of "====" parts the sections of one."""

import json
import os
import re
import struct
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
DATA = ROOT / os.environ.get("LANEWISE_SHARED", "../shared") / "data"
RADIANCE = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + (b"\2\2\0\10" + b"\x84\x80\4abcd" * 4) * 2
MARKER = "\u2581"
TEXT = "<s>ab abc  cab\n<x> I'll 1234 e\u0323\u0301 \ufb01 世😀</s> aaaa".encode() + b"\xff"


def sections(*parts):
    return b"\n====\n".join(part if isinstance(part, bytes) else json.dumps(part).encode() for part in parts)


def shared_files(*suffixes, folder=""):
    return [file for file in sorted((DATA / folder).rglob("*")) if file.suffix in suffixes and file.is_file()]


def gltf():
    return [file.read_bytes() for file in shared_files(".gltf", ".glb")]


def obj():
    for file in shared_files(".obj"):
        materials = b"".join(library.read_bytes() for library in file.parent.glob("*.mtl"))
        yield re.sub(rb"mtllib .*", b"mtllib a.mtl", file.read_bytes()[:8192]).rpartition(b"\n")[0] + b"\n" + materials


def image():
    return [RADIANCE, *(file.read_bytes() for file in shared_files(".png", ".jpg", ".webp", ".hdr"))]


def gguf_value(value):
    """Its type's number, and its bytes."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        elements = [gguf_value(element) for element in value]
        return 9, struct.pack("<IQ", elements[0][0], len(value)) + b"".join(data for _, data in elements)
    number, layout = {bool: (7, "<?"), int: (5, "<i"), float: (6, "<f")}[type(value)]
    return number, struct.pack(layout, value)


def gguf_file(values, tensor_types=()):
    """Each tensor is a row of 256 values."""
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensor_types), len(values))
    for key, value in values.items():
        number, data = gguf_value(value)
        header += gguf_value(key)[1] + struct.pack("<I", number) + data
    for index, number in enumerate(tensor_types):
        header += gguf_value(f"t{index}")[1] + struct.pack("<IQQIQ", 2, 256, 1, number, 1024 * index)
    return header + bytes(-len(header) % 32) + bytes(range(256)) * 4 * len(tensor_types)


def gguf():
    values = {"general.alignment": 32, "split.count": 1, "a": [[1.5], ["b"]], "b": True, "c": ["d", ""], "e": [1, -1]}
    return [gguf_file(values), *(gguf_file({"a": 1.0}, [number, 0]) for number in range(40))]


def safetensors():
    yield sections({"metadata": {"total_size": 8}, "weight_map": {"a": "a.safetensors", "b": "b.safetensors"}})
    for kind, size in {"F32": 4, "F16": 2, "BF16": 2, "I64": 8, "BOOL": 1}.items():
        header = sections(
            {
                "__metadata__": {"format": "pt"},
                "a": {"dtype": kind, "shape": [2, 3], "data_offsets": [0, 6 * size]},
                "b": {"dtype": "F32", "shape": [], "data_offsets": [6 * size, 6 * size + 4]},
            }
        )
        yield struct.pack("<Q", len(header)) + header + bytes(range(6 * size + 4))


def llama2c():
    return [file.read_bytes() for file in shared_files(".bin", folder="llm")]


def vocabulary(space):
    merges = [("a", "b"), ("ab", "c"), (space, "ab"), ("a", "a"), ("aa", "aa"), (space, space)]
    return ["<unk>", "<s>", "</s>", "<x>", "<0x0A>", "<0xFF>", space, *"abc1", *(a + b for a, b in merges)], merges


def tokenizer_json():
    mark_spaces = {"type": "Replace", "pattern": {"String": " "}, "content": MARKER}
    prepend = {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": MARKER}, mark_spaces]}
    metaspace = {"type": "Metaspace", "replacement": MARKER, "prepend_scheme": "first", "split": True}
    split = {"type": "Split", "pattern": {"Regex": r" ?\p{L}+|\s+(?!\S)"}, "behavior": "Removed", "invert": True}
    steps = [split, {"type": "Digits"}, {"type": "Punctuation", "behavior": "Contiguous"}, {"type": "ByteLevel"}]
    start = {"single": [{"SpecialToken": {"id": "<s>"}}], "special_tokens": {"<s>": {"ids": [1]}}}
    settings = {
        "bos_token": {"content": "<s>"},
        "eos_token": "</s>",
        "added_tokens_decoder": {"20": {"content": "<|im_end|>", "rstrip": True}},
        "chat_template": [{"name": "tool_use", "template": "a"}],
    }
    for space, normalizer, pre_tokenizer in [
        (MARKER, prepend, None),
        (MARKER, {"type": "NFKD"}, metaspace),
        ("Ġ", {"type": "NFC"}, {"type": "ByteLevel", "add_prefix_space": False}),
        ("Ġ", None, {"type": "Sequence", "pretokenizers": steps}),
    ]:
        tokens, merges = vocabulary(space)
        options = {"unk_token": "<unk>", "byte_fallback": True} if space == MARKER else {"ignore_merges": False}
        file = {
            "added_tokens": [
                {"id": 1, "content": "<s>", "special": True, "normalized": normalizer is prepend},
                {"id": 3, "content": "<x>", "lstrip": True, "rstrip": True},
            ],
            "normalizer": normalizer,
            "pre_tokenizer": pre_tokenizer,
            "post_processor": {"type": "TemplateProcessing", **start},
            "model": {"vocab": {token: n for n, token in enumerate(tokens)}, "merges": merges, **options},
        }
        yield sections(file, TEXT, settings)
        yield sections(file, b"ab" * 300 + b"a" * 500)


def tokenizer_gguf():
    """llama2.c's tokenizer is here too, as the other one that is binary."""
    for rule in ("", "default", "llama-bpe", "qwen2", "tekken", "smollm"):
        tokens, merges = vocabulary("Ġ" if rule else MARKER)
        types = [2, 3, 3, 4, 6, 6] + [1] * (len(tokens) - 6)
        values = {"model": "gpt2" if rule else "llama", "tokens": tokens, "token_type": types, "eot_token_id": 2}
        if rule:
            values |= {"pre": rule, "merges": [" ".join(merge) for merge in merges], "bos_token_id": 1}
        else:
            values |= {"scores": [-float(n) for n in range(len(tokens))], "add_space_prefix": True}
        values = {f"tokenizer.ggml.{key}": value for key, value in values.items()} | {"general.name": "Phi3"}
        yield sections(gguf_file(values), TEXT)
        yield sections(gguf_file(values), b"ab" * 300 + b"a" * 500)
    yield from (sections(file.read_bytes(), TEXT) for file in DATA.glob("llm/tok512.bin"))


def template():
    folder = ROOT / "tests/llm/jinja"
    people = [{"name": "Cy", "age": 3}, {"name": "al"}]
    variables = {"s": "héllo 😀", "n": 5, "l": [3, 1, 2], "d": {"b": [1.5, None], "a": 1}, "people": people}
    for line in (folder / "language_cases.txt").read_text().split("\n"):
        yield sections(line.replace("⏎", "\n").replace("␍", "\r").encode(), variables)
    material = json.loads((folder / "conversations.json").read_bytes())
    if peer := os.environ.get("LANEWISE_PEER_SOURCE"):
        for number, file in enumerate(sorted(Path(peer).glob("models/templates/*.jinja"))):
            messages = material["conversations"][number % len(material["conversations"])]
            chat = {"messages": messages, "tools": material["tools"][:1], "bos_token": "<s>", "eos_token": "</s>"}
            yield sections(file.read_bytes(), chat)


def schema():
    """The schemas that the tests spell out, each with the documents that follow it there."""
    for file in sorted((ROOT / "tests/llm/constraint").glob("*.cpp")):
        for statement in file.read_bytes().split(b";"):
            if strings := re.findall(rb'R"\((.*?)\)"', statement, re.DOTALL):
                first = {"pattern": strings[0].decode()} if b"check_pattern" in statement else strings[0]
                yield sections(first, b"".join(strings[1:]) or b'{"a":[1.5,"b\\u00e9",null]}')
