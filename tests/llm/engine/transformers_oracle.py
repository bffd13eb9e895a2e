"""Writes what Hugging Face transformers computes in f32, for transformers_test.cpp to compare with.

logits CASE FOLDER        saves a random model in FOLDER, with tokens.bin and the logits.bin that follow them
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

# name: configuration, the type that is saved, tokens
CASES = {
    "tinyllama": (hf.LlamaConfig(**TINYLLAMA, num_hidden_layers=22), torch.bfloat16, 300),
    "tinyllama-2-layers": (hf.LlamaConfig(**TINYLLAMA, num_hidden_layers=2), torch.bfloat16, 8),
    "llama3-rope": (hf.LlamaConfig(**SMALL, rope_parameters=LLAMA3_ROPE, tie_word_embeddings=True), torch.float32, 600),
    "biased": (
        hf.LlamaConfig(**SMALL, rope_parameters=LINEAR_ROPE, head_dim=32, attention_bias=True, mlp_bias=True),
        torch.float32,
        600,
    ),
    "gpt2": (hf.GPT2Config(n_embd=96, n_layer=2, n_head=4, initializer_range=0.1), torch.float32, 40),
}


def save_logits(case, folder):
    config, saved_type, length = CASES[case]
    torch.manual_seed(0)
    model = hf.AutoModelForCausalLM.from_config(config).eval()
    for parameter in model.parameters():
        if parameter.dim() == 1:  # Norms start at one and biases at zero, which would hide their loss.
            parameter.add_(0.1 * torch.randn_like(parameter))
        parameter.copy_(parameter.to(saved_type))
    tokens = torch.randint(config.vocab_size, (1, length))
    tokens.to(torch.int32).numpy().tofile(folder / "tokens.bin")
    model(tokens).logits[0, -1].numpy().tofile(folder / "logits.bin")
    model.to(saved_type).save_pretrained(folder, max_shard_size="1GB")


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
        {"logits": save_logits, "greedy": save_greedy}[sys.argv[1]](*sys.argv[2:-1], Path(sys.argv[-1]))
