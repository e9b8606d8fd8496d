"""A factor is put down to a unit only where the column has such units."""

import pytest

from metrics.matching.cells import Rules
from topics.amounts import Amount, scale_factors
from topics.profile import Column, Profile


def column(unit, family=None):
    return Column(name="a", kind="quantity", unit=unit, family=family)


@pytest.mark.parametrize(
    ("unit", "factors"),
    [
        (None, ()),
        ("°C", ()),
        ("%", (100,)),
        ("µM", (1e3, 1e6, 1e9)),
        ("HV", (1e3, 1e6, 1e9)),
        ("kJ/mol", (4.184, 1e3, 1e6, 1e9)),
        ("min-1", (24, 60, 1e3, 3600, 1e6, 1e9)),
        ("mmol g-1 h-1", (24, 60, 1e3, 3600, 1e6, 1e9)),
        ("mW/cm2", (10, 100, 1e3, 1e4, 1e6, 1e9)),
    ],
)
def test_the_factors_follow_from_the_unit(unit, factors):
    assert scale_factors(column(unit)) == factors


def test_a_family_stands_in_for_a_unit_that_is_not_known():
    assert 60 in scale_factors(column("cycles per tick", "frequency"))


@pytest.mark.parametrize(
    ("unit", "factor", "error"),
    [
        (None, 60, "wrong value"),
        (None, 4.184, "wrong value"),
        (None, 1000, "wrong scale"),
        ("h", 60, "wrong scale"),
        ("h", 4.184, "wrong value"),
        ("kJ/mol", 4.184, "wrong scale"),
        ("mW/cm2", 60, "wrong value"),
    ],
)
def test_the_class_of_a_miss_by_a_factor(unit, factor, error):
    rules = Rules(Profile(topic="T", columns=(column(unit),)))
    gold, got = (Amount("value", value, value) for value in (7, 7 * factor))

    assert gold.mistake(got, column(unit), rules).error == error
