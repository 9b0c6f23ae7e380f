"""A network that reads the earlier deals of its match."""

import numpy as np
import pytest
import torch

from hearts_agents.neural import Network, networks
from hearts_arena import Tournament
from hearts_training import Settings, train


class CountsDeals(Network):
    remembers = True
    most_seen = 0

    def __init__(self, rules):
        super().__init__()
        self.encoding = {"name": "deals-so-far", "version": 1}
        self.layer = torch.nn.Linear(1, len(rules.action_names))

    def read(self, view, options):
        deals = np.bincount(view.earlier.rows, minlength=len(view))
        CountsDeals.most_seen = max(CountsDeals.most_seen, deals.max())
        return deals[:, None], np.zeros((len(options.row), 0))

    def forward(self, choices):
        return self.layer(self.floats(choices.table))[choices.row, choices.action]


@pytest.mark.slow
def test_it_is_given_them_in_training_and_in_play(tmp_path, monkeypatch):
    monkeypatch.setattr(networks.NETWORKS, "registered", {})
    networks.register_network("counts-deals", CountsDeals)
    game = {"episode": "match", "rules": {"deals": 3}, "network": "counts-deals"}
    run = train(Settings(deals=6, tables=2, threads=1, evaluations=0, **game), tmp_path)
    assert CountsDeals.most_seen == 2
    CountsDeals.most_seen = 0
    Tournament([run, "duck"], run.settings.game, matches=1).run(workers=1)
    assert CountsDeals.most_seen == 2
