"""Each integer product that this processor has, against whole-number arithmetic."""

import pytest
import torch

from ctxrewrite.models import kernels


@pytest.mark.skipif(not kernels.has_int8(7), reason="this processor has no integer product")
@pytest.mark.parametrize("product", [kernels._as_matrix_product, kernels._as_convolution])
@pytest.mark.parametrize("rows", [1, 7, 130])
def test_an_integer_product_is_exact_for_any_shape(product, rows):
    torch.manual_seed(rows)
    levels, x = torch.randint(-63, 64, (45, 100)), torch.randint(0, 256, (rows, 100))
    steps = 2.0 ** torch.randint(-3, 3, (45,))
    assert torch.equal(product(levels, steps)(x + 0.75), (x @ levels.T) * steps)
