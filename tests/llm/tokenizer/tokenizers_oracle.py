"""Writes generated texts, and the ids that Hugging Face's `tokenizers` gives them.

usage: tokenizers_oracle.py FAMILY SOURCE FOLDER

SOURCE is a tokenizer.json, or one of llama.cpp's vocabularies, from which FOLDER/tokenizer.json is built in the form
that the family publishes. FOLDER/cases.bin holds, for each text, its length and bytes, and then its count and ids.
"""

import json
import random
import struct
import sys
from pathlib import Path

from tokenizers import Tokenizer

PLAIN_TEXTS = 10_000
CHAT_TEXTS = 1_000
NORMAL, BYTE = 1, 6
MARKER = "\u2581"

CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD = r"[^\r\n\p{L}\p{N}]?"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
SIGNS = r" ?[^\s\p{L}\p{N}]+"
SPACE = [r"\s*[\r\n]+", r"\s+(?!\S)", r"\s+"]
CASED = [f"{LEAD}{UPPER}*{LOWER}+", f"{LEAD}{UPPER}+{LOWER}*"]
PATTERNS = {
    "llama3": [CONTRACTION, LEAD + r"\p{L}+", r"\p{N}{1,3}", SIGNS + r"[\r\n]*", *SPACE],
    "qwen2": [CONTRACTION, LEAD + r"\p{L}+", r"\p{N}", SIGNS + r"[\r\n]*", *SPACE],
    "tekken": [*CASED, r"\p{N}", SIGNS + r"[\r\n/]*", *SPACE],
    "phi4": [*(f"{word}{CONTRACTION}?" for word in CASED), r"\p{N}{1,3}", SIGNS + r"[\r\n/]*", *SPACE],
}
PATTERNS["qwen3"] = PATTERNS["qwen2"]
# Qwen2.5 and Qwen3 add tags that are not special, so they are found in plain text too.
QWEN_TAGS = ["<tool_call>", "</tool_call>", "<|fim_prefix|>", "<tool_response>", "<think>", "</think>"]

WORDS = """the The THE quick brown fox I'm we'VE don't it\u2019s 'll 'S '\u017f camelCase HTTPServer snake_case x86_64
    3.14159 1,000,000 2024-01-31 12345678 https://example.org/a/b?c=d a//b </div> <td> ->> != ... --- === /* */ ```
    <think> </tool_call> <think naïve Straße İstanbul Việt ǅungla привет Москва λόγος مرحبا שלום
    नमस्ते தமிழ் สวัสดี 你好，世界 こんにちは カタカナ
    안녕하세요 ½ ² Ⅷ ٣٤٥ １２３ ﬁ \u212b e\u0301 a\u0323\u0307 a\u0307\u0323 \u1112\u1161\u11ab \u2581 \u2581\u2581
    😀 👍🏽 🇯🇵 👩\u200d👩\u200d👧 ❤\ufe0f 1\ufe0f\u20e3 \ufeff \u200b \u180e \xad \ufffd \0 \x7f \x1b[0m""".split()  # noqa: RUF001, SIM905
SPACES = [" "] * 12 + ["\n", "\n", "\t", "\r\n", *"\r\v\f\x1c\x85\xa0\u1680\u2003\u2028\u2029\u202f\u3000"]
BLOCKS = [
    *[(0x21, 0x7E), (0x61, 0x7A), (0x30, 0x39), (0x01, 0xFF), (0x100, 0x2FF), (0x300, 0x36F), (0x370, 0x52F)],
    *[(0x531, 0x5F4), (0x600, 0x6FF), (0x900, 0x97F), (0x985, 0x9FA), (0xB85, 0xBFA), (0xE01, 0xE5B)],
    *[(0xF00, 0xFDA), (0x10A0, 0x11FF), (0x1200, 0x137C), (0x1780, 0x17F9), (0x1E00, 0x1FFF), (0x2000, 0x27BF)],
    *[(0x3000, 0x30FF), (0x4E00, 0x9FFF), (0xAC00, 0xD7A3), (0xE000, 0xE0FF), (0xF900, 0xFDFF), (0xFF00, 0xFFFF)],
    *[(0x1D400, 0x1D7FF), (0x1F300, 0x1FAFF), (0x20000, 0x2A6DF), (0xE0020, 0xE01EF)],
]


def fragment(chance):
    kind = chance.random()
    if kind < 0.35:
        return chance.choice(WORDS)
    if kind < 0.7:
        return chance.choice(SPACES) * chance.choice([1] * 12 + [2, 2, 3, 4, 7, 17, 40])
    first, last = chance.choice(BLOCKS)
    if kind < 0.72:
        return chr(chance.randint(first, last)) * chance.randint(2, 20)
    return "".join(chr(chance.randint(first, last)) for _ in range(chance.randint(1, 5)))


def generate_texts(added_tokens):
    chance = random.Random(1)
    texts = ["".join(fragment(chance) for _ in range(chance.randrange(12))) for _ in range(PLAIN_TEXTS - 4)]
    # Words that are longer than any buffer.
    texts += ["".join(chance.choices(letters, k=20_000)) for letters in ("a", "etaoin", "  \n", "=-")]
    for _ in range(CHAT_TEXTS):
        parts = (chance.choice(added_tokens) if chance.random() < 0.3 else fragment(chance) for _ in range(8))
        texts.append("".join(parts))
    return texts


def read_vocabulary(path):
    contents = path.read_bytes()
    position = 16

    def read(kind):
        nonlocal position
        if kind == 8:
            position += 8 + (size := int.from_bytes(contents[position : position + 8], "little"))
            return contents[position - size : position].decode()
        if kind == 9:
            element, count = read(4), read(10)
            return [read(element) for _ in range(count)] if element == 8 else numbers(element, count)
        return numbers(kind, 1)[0]

    def numbers(kind, count):
        nonlocal position
        layout = struct.Struct(f"<{count}{'BbHhIif?--Qqd'[kind]}")
        position += layout.size
        return layout.unpack_from(contents, position - layout.size)

    return {read(8).removeprefix("tokenizer.ggml."): read(read(4)) for _ in range(read(10))}


def added_token(number, content, **options):
    usual = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {"id": number, "content": content, **usual, **options}


def byte_level(family, source):
    types = source["token_type"]
    # These two have no vocabulary among llama.cpp's, so their rules act on a part of Llama 3's.
    size = 40_000 if family in {"tekken", "phi4"} else types.count(NORMAL)
    ids = {token: number for number, token in enumerate(source["tokens"][:size])}
    pairs = (merge.split(" ") for merge in source["merges"])
    controls = [token for token, kind in zip(source["tokens"], types, strict=True) if kind == 3][:12]
    split = {"type": "Split", "pattern": {"Regex": "|".join(PATTERNS[family])}, "behavior": "Isolated", "invert": False}
    if family == "phi4":
        split |= {"behavior": "Removed", "invert": True}
    spell = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    added = [
        added_token(size + n, token, rstrip=family == "phi4", lstrip=family == "phi4" and n % 2 == 0)
        for n, token in enumerate(controls)
    ]
    if family == "qwen3":
        added += [added_token(n, tag, special=False) for n, tag in enumerate(QWEN_TAGS, size + len(added))]
    return {
        "added_tokens": added,
        "normalizer": {"type": "NFC"} if family.startswith("qwen") else None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, spell]},
        "model": {
            "type": "BPE",
            "ignore_merges": family in {"llama3", "tekken"},
            "vocab": ids,
            "merges": [
                f"{left} {right}" for left, right in pairs if left + right in ids and left in ids and right in ids
            ],
        },
    }


def sentencepiece_model(ids, merges):
    return {
        "type": "BPE",
        "unk_token": "<unk>",
        "fuse_unk": True,
        "byte_fallback": True,
        "vocab": ids,
        "merges": merges,
    }


MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": MARKER}


def llama2(family, source):
    ids = {token: number for number, token in enumerate(source["tokens"][:32_000])}
    cuts = [(token[:at], token[at:]) for token in ids for at in range(1, len(token))]
    merges = [(left, right) for left, right in cuts if left in ids and right in ids]
    merges.sort(key=lambda pair: (source["scores"][ids[pair[0] + pair[1]]], len(pair[0]), len(pair[1])), reverse=True)
    added = [added_token(n, source["tokens"][n], normalized=family == "llama2-normalized") for n in range(3)]
    steps = {"normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": MARKER}, MARK_SPACES]}}
    if family == "phi3":
        added[2] |= {"special": False, "rstrip": True}
        added += [added_token(n, source["tokens"][n], rstrip=n > 32_000) for n in range(32_000, 32_011)]
    if family == "mistral":
        added += [added_token(32_000 + n, token) for n, token in enumerate(["[INST]", "[/INST]", "[TOOL_CALLS]"])]
        metaspace = {"type": "Metaspace", "replacement": MARKER, "prepend_scheme": "first", "split": False}
        steps = {"pre_tokenizer": metaspace}
    return {"added_tokens": added, **steps, "model": sentencepiece_model(ids, merges)}


def gemma(source):
    """Gemma 3 lists its unused tokens, HTML tags and runs of white space as added tokens."""
    added = []
    for number, (token, kind) in enumerate(zip(source["tokens"], source["token_type"], strict=True)):
        if kind != BYTE and token != MARKER and (number < 238 or number >= 255_968):
            added.append(added_token(number, token, special=kind == 3))
    ids = {token: number for number, token in enumerate(source["tokens"])}
    split = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious", "invert": False}
    model = sentencepiece_model(ids, [merge.split(" ") for merge in source["merges"]])
    return {"added_tokens": added, "normalizer": MARK_SPACES, "pre_tokenizer": split, "model": model}


def build(family, path):
    source = read_vocabulary(path)
    if family == "gemma":
        # The published file owes its size to indentation, which is slow to write.
        return json.dumps(gemma(source), ensure_ascii=False).encode().ljust(34_000_000)
    return json.dumps((byte_level if family in PATTERNS else llama2)(family, source), ensure_ascii=False).encode()


def main():
    family, source, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    contents = source.read_bytes() if source.suffix == ".json" else build(family, source)
    (folder / "tokenizer.json").write_bytes(contents)
    tokenizer = Tokenizer.from_buffer(contents)
    added = [token.content for _, token in sorted(tokenizer.get_added_tokens_decoder().items())]
    texts = generate_texts(added[:240])
    with (folder / "cases.bin").open("wb") as cases:
        for text, encoding in zip(texts, tokenizer.encode_batch_fast(texts, add_special_tokens=False), strict=True):
            data, ids = text.encode(), encoding.ids
            cases.write(struct.pack(f"<I{len(data)}sI{len(ids)}I", len(data), data, len(ids), *ids))


if __name__ == "__main__":
    main()
