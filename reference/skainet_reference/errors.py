"""The one exception of the reference."""


class RefusedError(ValueError):
    """The contract rule named in `rule` refuses this call. The message says how to fix it."""

    def __init__(self, rule: str, advice: str) -> None:
        super().__init__(rule, advice)
        self.rule = rule
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.advice} (rule: {self.rule})"
