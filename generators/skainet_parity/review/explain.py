"""Works a case or a user's samples through, with scikit-learn's values beside the reference's."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import METRICS, Reading
from skainet_parity.fixtures.model import AnyCase, Case, ReduceCase
from skainet_parity.oracles import reference, scikit
from skainet_parity.review import steps
from skainet_parity.review.blocks import Block, Heading, Paragraph
from skainet_parity.review.decisions import MOST_SAMPLES, Decisions
from skainet_parity.review.working import Working
from skainet_reference import RefusedError
from skainet_reference.counting import count

if TYPE_CHECKING:
    from skainet_parity.review.samples.reading import Samples


@dataclass
class Explanation:
    facts: dict[str, Any]
    blocks: list[Block]
    workings: list[Working] = field(default_factory=list)
    refusals_agree: bool = True

    @property
    def agrees(self) -> bool:
        return self.refusals_agree and all(working.agrees for working in self.workings)

    def data(self) -> dict[str, Any]:
        """The last results at the top, and any earlier ones of a case under `earlier`."""
        *earlier, last = [working.data() for working in self.workings] or [{}]
        return self.facts | last | {"agrees": self.agrees} | ({"earlier": earlier} if earlier else {})


def explain_samples(source: str, samples: "Samples", beta: float) -> Explanation:
    names = samples.class_names
    decisions = Decisions(
        samples.rows, samples.predicted, samples.targets, samples.scores, samples.threshold, names=names
    )
    counts = dict(sorted(count(samples.predicted, samples.targets).items()))
    working = Working(counts, beta, decisions.pairs, names, scikit.scores_of_pairs(decisions.pairs, beta))
    blocks = [Heading(source), *map(Paragraph, samples.description()), decisions.first(), *working.blocks()]
    return Explanation({"source": source, "classes": names, "threshold": samples.threshold}, blocks, [working])


def explain_case(case: AnyCase, beta: float) -> Explanation:
    """With another beta than the case's, the values that depend on it have no fixture to agree with."""
    facts = {"id": case.id, "why": case.why, "level": case.level, "rules": case.rules}
    about = f"Level {case.level}; rules {', '.join(case.rules)}."
    explanation = Explanation(facts, [Heading(case.id), Paragraph(case.why), Paragraph(about)])
    if isinstance(case, ReduceCase):
        working = _judged(steps.working_of_counts(case), scikit.scores_of_counts(case.counts, beta), beta)
        explanation.workings.append(working)
        explanation.blocks += working.blocks()
    elif case.construction_refused:
        explanation.blocks.append(steps.refused_settings(case))
        if not all(_is_refused(case, reading) for reading in case.readings):
            explanation.refusals_agree = False
            explanation.blocks.append(Paragraph("But the contract accepts these settings, so the fixture is wrong."))
    else:
        _explain_steps(case, beta, explanation)
    return explanation


def _judged(working: Working, theirs: dict[Reading, float], beta: float) -> Working:
    stated = {r: v for r, v in working.fixture.items() if beta == working.beta or not METRICS[r.metric].takes_beta}
    return replace(working, beta=beta, scikit_learn=theirs, fixture=stated)


def _is_refused(case: Case, reading: Reading) -> bool:
    try:
        reference.ReferenceMetric(case, reading)
    except RefusedError:
        return True
    return False


def _explain_steps(case: Case, beta: float, explanation: Explanation) -> None:
    their_pairs = scikit.pairs_at_expects(case)
    middle = steps.middle_of(len(case.steps))
    for number, made in steps.walk(case):
        blocks: list[Block] = [Paragraph(f"Step {number}: reset.")]
        agrees = True
        if isinstance(made, Working):
            working = _judged(made, scikit.scores_of_pairs(next(their_pairs)[1], beta), beta)
            explanation.workings.append(working)
            blocks, agrees = [Paragraph(f"Step {number}: compute."), *working.blocks()], working.agrees
        elif made:
            is_refused = isinstance(made.outcome, RefusedError)
            if is_refused and not made.update.refused:
                raise ParityError(
                    f"Case {case.id} expects an update to be accepted that the contract refuses: {made.outcome}"
                )
            blocks, agrees = made.blocks(MOST_SAMPLES), is_refused == made.update.refused
            explanation.refusals_agree &= agrees
        if number in middle[:1]:
            explanation.blocks.append(steps.left_out(middle))
        if number not in middle or not agrees:
            explanation.blocks += blocks
