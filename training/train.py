"""`make train`: trains the local extractor, and writes its weights. Run again after a stop, it goes on where it was."""

import os
from pathlib import Path

import click
import django
import torch

from brain.runtime.home import cache_dir
from graph.extraction.tokens import load_tokenizer
from graph.extraction.weights import BASE, SHIPPED, Weights
from training import split
from training.calibration import calibrate
from training.documents import examples_of, read_documents
from training.export import export
from training.fit import STAGES, fit
from training.network import Network

RUNS = Path(__file__).parent / "runs"


@click.command(help=__doc__)
@click.argument("prose", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default=SHIPPED, help="The folder for the weights.")
@click.option("--checkpoints", type=click.Path(path_type=Path), default=RUNS, help="Empty it to start afresh.")
@click.option("--threads", default=1, show_default=True, help="More are faster, and give slightly other weights.")
def main(prose: Path, out: Path, checkpoints: Path, threads: int) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "brain.settings")
    django.setup()
    torch.set_num_threads(threads)
    torch.manual_seed(1)
    models = cache_dir() / "models"
    tokenizer, base, invented = load_tokenizer(models), BASE.weights(models), split.corpus()
    real = [each for text in read_documents(prose) for each in examples_of(text, tokenizer)]
    checkpoints.mkdir(parents=True, exist_ok=True)
    network = Network(BASE, base)
    for name, recipe in STAGES.items():
        print(f"Stage: {name}", flush=True)
        fit(network, tokenizer, split.for_training(invented + real), recipe, checkpoints / f"{name}.pt")
    export(network, base, Weights(out))
    calibrate(Weights(out), models, split.of(split.TUNING), [each for each in real if each.company in split.TUNING])


if __name__ == "__main__":
    main()
