# Mutants of the bundled Kotlin port that no test can kill, because they behave as the port does.
- mutant: "ConfusionMatrixAccumulator.update: removed conditional - replaced equality check with false"
  reason: >-
    In `totals[label]?.plus(added) ?: added`, the compiler also tests the result of `plus` for null. It never is null.
