"""Times update plus compute of macro F1 beside scikit-learn, and torchmetrics and torcheval if installed.

torcheval needs `torch.jit.script`, which torch 2.15 lacks: `pip install 'torch==2.9.*' torchmetrics torcheval`.
"""

import importlib.util
import logging
import time
import tracemalloc
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score

from skainet_reference import F1Score


@dataclass
class Workload:
    batches: int
    samples: int
    classes: int
    form: str = ""

    def __str__(self):
        return f"{self.batches:,} x {self.samples:,} x {self.classes:,} {self.form}".strip()

    def data(self):
        rng = np.random.default_rng(0)
        shape = (self.samples, self.classes)
        if self.form == "rank 4, dim=1":
            shape = (self.samples // 256**2, self.classes, 256, 256)
        for _ in range(self.batches):
            scores = rng.random(shape, dtype=np.float32)
            targets = rng.integers(0, max(self.classes, 2), shape[:1] + shape[2:])
            match self.form:
                case "float16":
                    scores = scores.astype(np.float16)
                case "soft targets":
                    targets = rng.random(shape, dtype=np.float32)
                case "labels":
                    scores = scores.argmax(1)
            yield scores, targets

    def labels(self, scores):
        """What a peer's user has to do first, in NumPy or in torch."""
        if self.form == "threshold":
            return (scores[:, -1] > 0.5) * 1
        return scores if self.form == "labels" else scores.argmax(1)

    def target_labels(self, targets):
        return targets.argmax(1) if self.form == "soft targets" else targets


WORKLOADS = [
    Workload(1000, 32, 10),
    Workload(1, 1_000_000, 2),
    Workload(1, 1_000_000, 10),
    Workload(1, 50_000, 1000),
    Workload(4, 512, 50_000),
    Workload(1, 10_000_000, 10),
    Workload(1, 1_000_000, 3),
    Workload(1, 500_000, 30),
    Workload(1, 200_000, 100),
    Workload(100, 1000, 10),
    Workload(1, 16 * 256**2, 21, "rank 4, dim=1"),
    Workload(1, 1_000_000, 10, "float16"),
    Workload(1, 1_000_000, 10, "soft targets"),
    Workload(1, 1_000_000, 1, "threshold"),
    Workload(1, 1_000_000, 10, "labels"),
]


def reference(work, batches):
    metric = F1Score(dim=1, threshold=0.5 if work.form == "threshold" else None)
    for scores, targets in batches:
        (metric.update_labels if work.form == "labels" else metric.update)(scores, targets)
    return metric.compute()


def scikit_learn(work, batches):
    predicted = np.concatenate([work.labels(scores).ravel() for scores, _ in batches])
    actual = np.concatenate([work.target_labels(targets).ravel() for _, targets in batches])
    return f1_score(actual, predicted, average="macro", zero_division=0)


def feed_torch(metric, work, batches):
    import torch

    for batch in batches:
        scores, targets = map(torch.from_numpy, batch)
        metric.update(work.labels(scores).ravel(), work.target_labels(targets).ravel())
    return float(metric.compute())


def torchmetrics(work, batches):
    from torchmetrics.classification import MulticlassF1Score

    return feed_torch(MulticlassF1Score(max(work.classes, 2), average="macro"), work, batches)


def torcheval(work, batches):
    from torcheval.metrics import MulticlassF1Score

    return feed_torch(MulticlassF1Score(num_classes=max(work.classes, 2), average="macro"), work, batches)


def one_read(work, batches):
    return max(scores.max() for scores, _ in batches)


def best_milliseconds(functions, *arguments):
    """In turns, so that a slow spell of the machine falls on all alike."""
    best = dict.fromkeys(functions, float("inf"))
    for function in functions * 5:
        for _ in range(3):
            start = time.perf_counter()
            function(*arguments)
            best[function] = min(best[function], (time.perf_counter() - start) * 1000)
    return best


def main():
    logging.disable(logging.WARNING)  # torcheval warns of absent classes on each call.
    peers = [scikit_learn, *(p for p in (torchmetrics, torcheval) if importlib.util.find_spec(p.__name__))]
    names = " | ".join(peer.__name__.replace("_", "-") for peer in peers)
    print(f"| batches x samples x classes | reference | {names} | one read | fastest peer / reference |")
    print("|---" * (len(peers) + 4) + "|")
    for work in WORKLOADS:
        batches = list(work.data())
        # torchmetrics builds a classes x classes matrix, which is 20 GB at 50,000 classes.
        able = [peer for peer in peers if peer is not torchmetrics or work.classes <= 10_000]
        for peer in able:
            assert abs(peer(work, batches) - reference(work, batches)) < 1e-5, (work, peer)
        times = best_milliseconds([reference, *able, one_read], work, batches)
        # On many small batches the rivals are those that keep state, as the reference does.
        rivals = (able[1:] if work.batches >= 100 else able) or able
        cells = [f"{times[f]:.1f}" if f in times else "not run" for f in [reference, *peers, one_read]]
        print(f"| {work} | {' | '.join(cells)} | {min(map(times.get, rivals)) / times[reference]:.1f}x |")

    print()
    for classes in (2, 10, 1000):
        batch = next(Workload(1, 2**28 // classes, classes).data())
        tracemalloc.start()
        F1Score().update(*batch)
        print(f"Scratch memory, 1 GiB of scores, {classes} classes: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
