"""PyTorch's side of the tests of training.

reference.py ten-steps PROGRAM [bf16|nccl] [-- LAUNCHER...]   compares each run of ten_steps.cpp with its own
reference.py accuracy WEIGHTS MNIST_FOLDER                    prints the test accuracy of the MNIST example's file
"""

import copy
import gzip
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional

LOSSES = "lanewise:losses"
LABELS = (torch.arange(8 * 13) ** 2 % 47).view(8, 13)


class Dense(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.norm, self.gate = nn.Linear(40, 24), nn.LayerNorm(24), nn.Linear(24, 24)

    def forward(self, data):
        x = self.norm(functional.gelu(self.first(data[:, :40])))
        x = x.tanh() * self.gate(x).sigmoid() + functional.silu(x) / (x.softmax(-1).exp() + 1)
        pairs = x.view(-1, 4, 6)
        return functional.mse_loss((pairs @ pairs.mT).amax(1) + pairs.log_softmax(-1).mean(-1), data[:, 40:44])


class Convolutional(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(2, 8, 3, padding=1), nn.Conv2d(8, 16, 2, padding=1, dilation=2)
        self.last = nn.Linear(64, 50)

    def forward(self, data):
        x = functional.max_pool2d(self.first(data.view(-1, 2, 8, 8)).relu(), 2)
        return functional.cross_entropy(self.last(functional.avg_pool2d(self.second(x), 2).flatten(1)), LABELS[:, 0])


class Llama(nn.Module):
    def __init__(self):
        from transformers import LlamaConfig, LlamaModel

        super().__init__()
        self.model = LlamaModel(
            LlamaConfig(
                vocab_size=50,
                hidden_size=64,
                intermediate_size=96,
                num_hidden_layers=2,
                num_attention_heads=4,
                num_key_value_heads=2,
                rms_norm_eps=1e-5,
            )
        )

    def forward(self, _data):
        logits = self.model(LABELS[:, :-1]).last_hidden_state @ self.model.embed_tokens.weight.T
        return functional.cross_entropy(logits.flatten(0, 1), LABELS[:, 1:].flatten())


def optimiser_for(name, parameters):
    if name == "sgd":
        return torch.optim.SGD(parameters, 0.05, momentum=0.9, weight_decay=0.01)
    if name == "adam":
        return torch.optim.Adam(parameters, 0.01, (0.8, 0.99), 1e-4, 0.01)
    groups = [{"params": [part], "weight_decay": 0.1 if part.dim() > 1 else 0} for part in parameters]
    return torch.optim.AdamW(groups, 0.01, eps=1e-4)


def factor(step):
    return (step + 1) / 2 if step < 2 else 0.1 + 0.9 * (1 + math.cos(math.pi * (step - 2) / 8)) / 2


def train(model, data, optimiser_name, is_mixed=False):
    """The weights after ten steps, and the losses, as ten_steps.cpp saves them."""
    optimiser = optimiser_for(optimiser_name, model.parameters())
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, factor)
    losses = []
    for _ in range(10):
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=is_mixed):
            loss = model(data)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    return model.state_dict() | {LOSSES: torch.tensor(losses)}


def compare(command, form, network, optimiser_name, folder):
    torch.manual_seed(1)
    model, data = network(), torch.randn(8, 128)
    start = copy.deepcopy(model.state_dict())
    save_file(start | {"data": data}, folder / "start.safetensors")
    subprocess.run([*command, folder, network.__name__.lower(), optimiser_name, *form], check=True)
    exact = train(copy.deepcopy(model).double(), data.double(), optimiser_name)

    def error_of(found):
        """The worst tensor's, against how far it moved."""
        return torch.stack(
            [(found[name] - end).norm() / (end - start.get(name, 0)).norm() for name, end in exact.items()]
        ).max()

    error = error_of(load_file(folder / "end.safetensors"))
    # Mixed precision is held to what PyTorch's own loses, though that keeps more values in f32.
    limit = 3 * error_of(train(model, data, optimiser_name, is_mixed=True)) if form == ["bf16"] else 1e-4
    print(f"{network.__name__} {optimiser_name}: {error:.1e}, and the limit is {limit:.1e}")
    assert error < limit


def ten_steps(program, *rest):
    form, launcher = (rest[: rest.index("--")], rest[rest.index("--") + 1 :]) if "--" in rest else (rest, ())
    with tempfile.TemporaryDirectory() as folder:
        for network, optimiser in ((Dense, "sgd"), (Convolutional, "adam"), (Llama, "adamw")):
            compare([*launcher, program], list(form), network, optimiser, Path(folder))


def accuracy(weights, folder):
    def read(name, header):
        return torch.frombuffer(bytearray(gzip.decompress(Path(folder, name).read_bytes())[header:]), dtype=torch.uint8)

    network = nn.Sequential(nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10))
    network.load_state_dict(load_file(weights))
    guesses = network(read("t10k-images-idx3-ubyte.gz", 16).view(-1, 784) / 255).argmax(1)
    print(f"{100 * (guesses == read('t10k-labels-idx1-ubyte.gz', 8)).double().mean():.2f}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    {"ten-steps": ten_steps, "accuracy": accuracy}[sys.argv[1]](*sys.argv[2:])
