"""The training loop. It saves its state as it goes, and a run that was stopped goes on from there."""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer

from graph.extraction.tokens import tokenize
from training import objective
from training.augment import Augmenter
from training.labels import Example
from training.network import Network

SAVE_EVERY = 100
WARM_UP = 40


@dataclass(frozen=True)
class Recipe:
    epochs: int = 2
    # In characters, since the examples' lengths differ tenfold.
    batch: int = 4500
    encoder_rate: float = 1.4e-4
    head_rate: float = 8e-4
    # The share of the rates that is left at the last step.
    final_rate: float = 0.0
    forget_hints: float = 0.2
    # Each epoch draws these shares afresh. `prose` is the share of the passages in context that have relations.
    invented_notes: float = 0.15
    without_relations: float = 0.6
    without_entities: float = 0.25
    prose: float = 1
    seed: int = 1

    def share(self, example: Example) -> float:
        if not example.product:
            return self.invented_notes
        if example.relations or example.company.startswith("context-"):
            return self.prose
        return self.prose * (self.without_relations if example.spans else self.without_entities)


# The short invented notes teach the ontology cheaply. Real prose then teaches what is not in it.
STAGES = {
    "notes": Recipe(epochs=7, batch=2000, encoder_rate=1.6e-4, head_rate=1.5e-3, invented_notes=1, prose=0),
    "prose": Recipe(final_rate=0.1),
    "polish": Recipe(encoder_rate=1.2e-4, head_rate=6e-4, seed=2),
}


def _batches(examples: list[Example], recipe: Recipe, rng: random.Random) -> list[list[Example]]:
    """One epoch. A batch's texts are of roughly even length, which wastes less on padding."""
    drawn = [example for example in examples if rng.random() < recipe.share(example)]
    batches: list[list[Example]] = []
    size = recipe.batch
    for example in sorted(drawn, key=lambda example: len(example.text) * rng.uniform(0.4, 1.6)):
        if size >= recipe.batch:
            batches.append([])
            size = 0
        batches[-1].append(example)
        size += len(example.text)
    rng.shuffle(batches)
    return batches


def _optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    tuned = [tensor for tensor in network.encoder.tensors.values() if tensor.requires_grad]
    heads = [*network.spans.parameters(), *network.pairs.parameters(), *network.inside.parameters()]
    groups = [
        {"params": tuned, "peak": recipe.encoder_rate, "weight_decay": 0.0},
        {"params": [*heads, *network.encoder.features], "peak": recipe.head_rate, "weight_decay": 0.05},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def fit(network: Network, tokenizer: Tokenizer, examples: list[Example], recipe: Recipe, checkpoint: Path) -> None:
    """Trains in place."""
    rng = random.Random(recipe.seed)
    augmenter, optimizer = Augmenter(examples, rng), _optimizer(network, recipe)
    batches = [batch for _ in range(recipe.epochs) for batch in _batches(examples, recipe, rng)]
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    network.train()
    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        rng.seed(f"{recipe.seed} {step}")
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(step / WARM_UP, 1 - (1 - recipe.final_rate) * step / len(batches))
        varied = [augmenter.vary(example) for example in batch]
        texts = [tokenize(tokenizer, e.text, e.product, lambda: rng.random() < recipe.forget_hints) for e in varied]
        rows = zip(varied, texts, network.encoder(texts), strict=True)
        loss = torch.stack([objective.loss(network, *row, rng) for row in rows]).sum() / 20
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 20 == 0:
            mean = sum(losses[-20:]) / len(losses[-20:])
            print(
                f"step {step} of {len(batches)}: loss {mean:.2f} after {time.monotonic() - started:.0f} s", flush=True
            )
        if step % SAVE_EVERY == 0 or step == len(batches):
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()
