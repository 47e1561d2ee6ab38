"""A fixture file past each stated limit, with a word of the message that refuses it."""

from commands import FIXTURE

BOMB = "a0: &a0 [0, 0, 0, 0, 0, 0, 0, 0, 0]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)

HUGE = FIXTURE[FIXTURE.index("  - id") :].replace("[3, 1], data: [0.75, 0.000001, 0.5]", "[1, 70000000], labels: [0]")

OVERSIZED = {
    "file size": (lambda: FIXTURE + "#" * 40 * 2**20, "32 MiB"),
    "nesting": (lambda: "format: 1\ncases: " + "[" * 5_000_000, "nest"),
    "nested blocks": (lambda: "format: 1\ncases:\n" + "- " * 1_000_000, "nest"),
    "alias expansion": (lambda: "format: 1\n" + BOMB, "aliases expanded"),
    "values in a file": (lambda: "format: 1\ncases: [" + f"[{'0,' * 400_000}]," * 30 + "]", "values a file"),
    "distinct values": (
        lambda: f"format: 1\ncases: {[[n / 7 + k for n in range(400_000)] for k in range(4)]}",
        "values a file",
    ),
    "many small nodes": (
        lambda: "format: 1\ncases: [" + f"[{'{a: []},' * 100_000}]," * 12 + "]",
        "keys, lists and mappings",
    ),
    "tensor data": (lambda: FIXTURE.replace("[1, 0, 1]", "[" + "1," * 1_000_000 + "]"), "longer than the limit"),
    "tensor shape": (lambda: FIXTURE.replace("[3, 1]", "[0, 2000000000, 2000000000]"), "values a tensor"),
    "repeat": (lambda: FIXTURE.replace("- update:", "- update:\n          repeat: 1000000000000"), "<= 2000000000"),
    "tiles": (lambda: FIXTURE.replace("[1, 0, 1]", "[{until: 2000000000, times: 2000000000}]"), "needs 3 values"),
    "expanded values": (lambda: "format: 2\ncases:\n" + HUGE * 50, "3,000,000,000 values"),
}


def capped_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
