import numpy as np
import pytest

from perceptrix_verif import cover
from perceptrix_verif.coverage import EmptyBin


def test_an_empty_bin_fails_by_name_whatever_earlier_calls_hit():
    def sample(x):
        cover("demo", [("sign", "odd")], zero=x == 0, sign=(np.sign(x), [-1, 1]), odd=(x % 2, range(2)))

    sample(np.arange(-2, 3))
    with pytest.raises(EmptyBin, match=r"^demo: never reached zero; sign=1, odd=0$"):
        sample(np.array([-2, -1, 1]))


@pytest.mark.parametrize("points", [{}, {"any": []}, {"any": False}])
def test_covering_nothing_fails(points):
    with pytest.raises(EmptyBin):
        cover("demo", **points)
