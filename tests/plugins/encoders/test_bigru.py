import math

import pytest

from nerloom_encoders.bigru.network import sinusoids


@pytest.mark.parametrize("width", [6, 7])
def test_positions_follow_vaswanis_formula(width):
    table = sinusoids(5, width)
    for place in range(5):
        for index in range(width):
            angle = place / 10000 ** (2 * (index // 2) / width)
            expected = math.cos(angle) if index % 2 else math.sin(angle)
            assert table[place, index].item() == pytest.approx(expected, abs=1e-6)
