"""Seeded expressions. `SEEDS=200` tries more of them."""

import os

import pytest

from engines import assert_agreement
from expressions import DATA, Generator

PER_SEED = 2000


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "5"))))
def test_the_engines_agree(seed, counted):
    generator = Generator(seed)
    cases = [{"template": generator.template(), "data": DATA} for _ in range(PER_SEED)]
    errors = sum(outcome.output is None for outcome in assert_agreement(cases))
    counted(f"generated expressions that agree with Jinja2, {errors} of them on an error", PER_SEED)
    # Agreeing that nearly all is wrong, or nothing, would prove little.
    assert 0.02 < errors / PER_SEED < 0.3
