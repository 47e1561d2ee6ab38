"""A file, or two typed lists, as samples."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.deciding import UnsettledError, samples_of
from skainet_parity.review.samples.lists import labels_in
from skainet_parity.review.samples.reading import Samples
from skainet_parity.review.samples.sheet import Column, Sheet


def file_samples(path: Path, given: Choices) -> Samples:
    from skainet_parity.review.samples.formats import read_sheet  # Polars takes a while to import.

    return samples_of(read_sheet(path, given), given)


def typed_samples(predicted: str, targets: str, given: Choices) -> Samples:
    lists = {
        option: labels_in(text, option) for option, text in {"--predicted": predicted, "--targets": targets}.items()
    }
    lengths = list(map(len, lists.values()))
    if lengths[0] != lengths[1] or not lengths[0]:
        raise ParityError(f"--predicted has {lengths[0]} labels, but --targets has {lengths[1]}.")
    sheet = Sheet([Column(option, partial(np.array, labels)) for option, labels in lists.items()])
    try:
        return samples_of(sheet, replace(given, target="--targets", predicted="--predicted", scores=()))
    except UnsettledError as error:
        offers = [each._replace(choices=replace(each.choices, target=None, predicted=None)) for each in error.offers]
        raise UnsettledError(str(error), offers) from None
