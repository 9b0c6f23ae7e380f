"""Muon for hidden matrices, and Adam for the rest."""

import numpy as np
import pytest
import torch
from torch import nn

from hearts_env import Tables
from hearts_training import Optimizer
from hearts_training.methods.hidden_matrices import hidden_matrices
from training_helpers import method_of


def with_gradient(layer, gradient):
    """A loss in which `layer` is hidden, and whose gradient for its weight is `gradient`."""
    last = torch.ones(1, len(gradient), requires_grad=True)
    hidden = layer(torch.eye(layer.in_features)) * gradient.T
    return nn.functional.linear(hidden, last).sum()


@pytest.mark.parametrize("shape", [(8, 16), (16, 8)])
def test_muon_evens_out_a_matrixs_singular_values(shape):
    """On a diagonal matrix, each of four rounds maps x to 3.4445x - 4.775x^3 + 2.0315x^5."""

    def evened(x):
        for _ in range(4):
            x = 3.4445 * x - 4.775 * x**3 + 2.0315 * x**5
        return x

    layer = nn.Linear(*shape[::-1], bias=False)
    nn.init.ones_(layer.weight)
    optimizer, expected = Optimizer(own=layer), np.ones(shape)
    # Nesterov's direction is 0.19 of the first gradient, then 0.19 of the second + 0.081 of it.
    for diagonal, direction in (((0.3, -0.4), (0.6, -0.8)), ((0, 0.4), (0.243, 0.436))):
        gradient = torch.zeros(shape)
        gradient[0, 0], gradient[1, 1] = diagonal
        optimizer.step(with_gradient(layer, gradient), {"own": 0.5}, weight_decay=0.2)
        expected *= 1 - 0.5 * 0.2
        expected[[0, 1], [0, 1]] -= 0.5 * 0.2 * 4 * evened(direction / np.hypot(*direction))
        assert layer.weight.detach().numpy() == pytest.approx(expected, abs=1e-4)


def test_everything_else_takes_adams_step_without_decay():
    bias = nn.ParameterList([torch.ones(1)])
    optimizer = Optimizer(own=bias)
    second = (0.09 * 2 - 0.1 * 4) / 0.19 / ((0.0099 * 4 + 0.01 * 16) / 0.0199) ** 0.5
    for gradient, expected in ((0.2, 1 - 0.5), (-0.4, 1 - 0.5 - 0.5 * second)):
        optimizer.step(gradient * bias[0].sum(), {"own": 0.5}, weight_decay=0.2)
        assert bias[0].item() == pytest.approx(expected)


def test_what_a_silent_unit_leaves_behind_never_becomes_subnormal():
    layer = nn.Linear(8, 8)
    optimizer = Optimizer(own=layer)
    for step in range(900):
        loss = with_gradient(layer, torch.full((8, 8), float(step == 0)))
        optimizer.step(loss, {"own": 0.1}, weight_decay=1.0)
    for values in (*layer.parameters(), *optimizer.state_dict().values()):
        assert not ((values != 0) & (values.abs() < torch.finfo().tiny)).any()


def names_of_hidden_matrices(network, loss):
    return {name for name, each in network.named_parameters() if each in hidden_matrices(loss)}


def test_embeddings_and_output_layers_are_not_hidden_matrices():
    layers = nn.Sequential(
        nn.Embedding(9, 8), nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), nn.Linear(8, 52)
    )
    loss = layers(torch.arange(6).view(2, 3)).log_softmax(2).sum()
    assert names_of_hidden_matrices(layers, loss) == {
        "1.self_attn.in_proj_weight",
        "1.self_attn.out_proj.weight",
        "1.linear1.weight",
        "1.linear2.weight",
    }


def test_the_output_layer_of_mlp_is_not_a_hidden_matrix():
    policy, view = method_of(network="mlp").policy, Tables(backend="numpy").view()
    loss = policy(policy.choices(view, view.action_mask())).sum()
    assert names_of_hidden_matrices(policy, loss) == {"table.first.weight", "table.layers.0.weight"}
