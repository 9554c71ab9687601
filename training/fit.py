"""The training loop. It saves its state as it goes, and a run that was stopped goes on from there."""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import nn

from training import objective
from training.augment import Augmenter
from training.batches import epoch, varied_batch
from training.labels import Example
from training.network import Network

# In characters, since the examples' lengths differ tenfold.
BATCH = 4_500
WARM_UP = 80
SAVE_EVERY = 100
# Beside the real passages that have relations, these shares of the others are drawn.
WITHOUT_RELATIONS, WITHOUT_ENTITIES = 0.8, 0.5


@dataclass(frozen=True)
class Recipe:
    epochs: int
    encoder_rate: float
    head_rate: float
    # Each epoch draws these shares afresh.
    invented_notes: float
    invented_documents: float
    real: float

    def share(self, example: Example) -> float:
        if not example.product:
            return self.invented_notes
        if example.company.startswith("context-"):
            return self.invented_documents
        return self.real * (1 if example.relations else WITHOUT_RELATIONS if example.spans else WITHOUT_ENTITIES)


# Real prose teaches what is not in the ontology. The invented notes then sharpen its rarer relations.
STAGES = {
    "prose": Recipe(5, encoder_rate=1.3e-4, head_rate=1.2e-3, invented_notes=0.3, invented_documents=0.7, real=1),
    "polish": Recipe(1, encoder_rate=7e-5, head_rate=6e-4, invented_notes=1, invented_documents=0.5, real=0.3),
}


def _optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    heads: list[nn.Module] = [network.spans, network.pairs, network.inside, network.encoder.features]
    groups = [
        {"params": network.encoder.tensors.values(), "peak": recipe.encoder_rate, "weight_decay": 0.0},
        {"params": [each for head in heads for each in head.parameters()], "peak": recipe.head_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.05, fused=True)


def fit(network: Network, tokenizer: Tokenizer, examples: list[Example], recipe: Recipe, checkpoint: Path) -> None:
    """Trains in place."""
    rng = random.Random(1)
    batches = [batch for _ in range(recipe.epochs) for batch in epoch(examples, recipe.share, BATCH, rng)]
    augmenter, optimizer, done = Augmenter(examples, rng), _optimizer(network.train(), recipe), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        # So that a resumed run sees the same texts.
        rng.seed(step)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(step / WARM_UP, 1 - step / len(batches))
        loss = objective.loss(network, varied_batch(batch, tokenizer, augmenter)) / (BATCH / 250)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % SAVE_EVERY == 0 or step == len(batches):
            mean, seconds = sum(losses) / len(losses), time.monotonic() - started
            print(f"step {step} of {len(batches)}: loss {mean:.2f} after {seconds:.0f} s", flush=True)
            losses.clear()
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()
