"""Writes what Hugging Face transformers computes in f32, for transformers_test.cpp to compare with.

tinyllama LAYERS FOLDER   saves a random model in FOLDER, with tokens.bin and the logits.bin that follow them
families FOLDER           does so in a folder for each of FAMILIES
greedy MODEL TEXT FOLDER  saves TEXT's tokens.bin, and greedy.bin with the 64 tokens that follow them
"""

import sys
from pathlib import Path

import torch
import transformers as hf

SMALL = {"hidden_size": 96, "intermediate_size": 200, "num_hidden_layers": 2, "vocab_size": 500}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.1}
TINYLLAMA = {"hidden_size": 2048, "intermediate_size": 5632, "num_attention_heads": 32, "num_key_value_heads": 4}
LLAMA3_ROPE = {"rope_type": "llama3", "rope_theta": 5e5, "factor": 8.0, "original_max_position_embeddings": 64}
LLAMA3_ROPE |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
LINEAR_ROPE = {"rope_type": "linear", "rope_theta": 1e4, "factor": 4.0}
YARN_ROPE = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 4.0, "original_max_position_embeddings": 128}
HEAD_32 = SMALL | {"head_dim": 32}
GEMMA = HEAD_32 | {"num_hidden_layers": 6, "sliding_window": 40, "query_pre_attn_scalar": 20}
GEMMA3_ROPE = {
    "full_attention": {"rope_type": "linear", "rope_theta": 1e6, "factor": 8.0},
    "sliding_attention": {"rope_type": "default", "rope_theta": 1e4},
}
NO_IDS = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": None}
EXPERTS = {"num_experts": 6, "num_experts_per_tok": 3, "moe_intermediate_size": 40}


def phi3(turned, original, **settings):
    factors = {
        "short_factor": [1 + i / 20 for i in range(turned // 2)],
        "long_factor": [1.0 + i for i in range(turned // 2)],
    }
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "partial_rotary_factor": turned / 24} | factors
    lengths = {"original_max_position_embeddings": original, "max_position_embeddings": 2048}
    return hf.Phi3Config(**SMALL, **lengths, **NO_IDS, rope_parameters=rope, **settings)


# name: configuration, tokens
FAMILIES = {
    "llama2": (hf.LlamaConfig(**SMALL), 100),
    "llama3": (hf.LlamaConfig(**SMALL, rope_parameters=LLAMA3_ROPE, tie_word_embeddings=True), 600),
    "llama-biased": (hf.LlamaConfig(**HEAD_32, rope_parameters=LINEAR_ROPE, attention_bias=True, mlp_bias=True), 600),
    "mistral": (hf.MistralConfig(**SMALL, sliding_window=50), 300),
    "qwen2": (hf.Qwen2Config(**SMALL, use_sliding_window=True, sliding_window=50, max_window_layers=1), 100),
    "qwen2.5-yarn": (hf.Qwen2Config(**SMALL, rope_parameters=YARN_ROPE, max_position_embeddings=512), 400),
    "qwen3": (hf.Qwen3Config(**HEAD_32, tie_word_embeddings=True), 100),
    "qwen3-experts": (hf.Qwen3MoeConfig(**HEAD_32, **EXPERTS, norm_topk_prob=True), 100),
    "qwen3-raw-routes": (hf.Qwen3MoeConfig(**HEAD_32, **EXPERTS, norm_topk_prob=False), 20),
    "gemma2": (hf.Gemma2Config(**GEMMA, attn_logit_softcapping=3.0, final_logit_softcapping=2.0), 100),
    "gemma3": (hf.Gemma3TextConfig(**GEMMA, rope_parameters=GEMMA3_ROPE), 100),
    "phi3-short": (phi3(24, 1024, sliding_window=50), 100),
    "phi3-long": (phi3(18, 64), 300),
    "gpt2": (hf.GPT2Config(n_embd=96, n_layer=2, n_head=4, vocab_size=500, initializer_range=0.1, **NO_IDS), 40),
}


def random_model(config, saved_type=torch.float32):
    torch.manual_seed(0)
    # The other kinds of attention leave soft-capping out.
    model = hf.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval().requires_grad_(False)
    for parameter in model.parameters():
        if parameter.dim() == 1:  # Norms start at one and biases at zero, which would hide their loss.
            parameter.add_(0.1 * torch.randn_like(parameter))
        parameter.copy_(parameter.to(saved_type))
    return model


def save_logits(config, length, folder, saved_type=torch.float32, shard="1GB"):
    model = random_model(config, saved_type)
    tokens = torch.randint(config.vocab_size, (1, length))
    logits = model(tokens).logits[0, -1]
    model.to(saved_type).save_pretrained(folder, max_shard_size=shard)
    tokens.to(torch.int32).numpy().tofile(folder / "tokens.bin")
    logits.numpy().tofile(folder / "logits.bin")


def save_tinyllama(layers, folder):
    config = hf.LlamaConfig(**TINYLLAMA, num_hidden_layers=int(layers))
    save_logits(config, 8 if layers == "2" else 300, folder, torch.bfloat16)


def save_families(folder):
    for index, (name, (config, length)) in enumerate(FAMILIES.items()):
        save_logits(config, length, folder / name, shard="1GB" if index % 2 else "300KB")


def save_greedy(name, text, folder):
    model = hf.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    prompt = hf.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt").input_ids
    tokens, cache = [prompt], None
    for _ in range(64):
        output = model(tokens[-1], past_key_values=cache, use_cache=True)
        cache = output.past_key_values
        tokens.append(output.logits[:, -1:].argmax(-1))
    prompt.to(torch.int32).numpy().tofile(folder / "tokens.bin")
    torch.cat(tokens[1:], 1).to(torch.int32).numpy().tofile(folder / "greedy.bin")


if __name__ == "__main__":
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    with torch.no_grad():
        tasks = {"tinyllama": save_tinyllama, "families": save_families, "greedy": save_greedy}
        tasks[sys.argv[1]](*sys.argv[2:-1], Path(sys.argv[-1]))
