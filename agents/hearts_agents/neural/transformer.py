"""A transformer over the tokens of a deal."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hearts_agents.neural.choices import Choices
from hearts_agents.neural.networks import DEPTH, WIDTH, Network, output_layer
from hearts_agents.neural.tokens import ENCODING, FIELDS, NUMBERS, POSITIONS, Kind, tokens_of
from hearts_agents.options import Options
from hearts_env import HeartsError, Rules, View
from hearts_env.cards import N_CARDS, N_RANKS, SUITS
from hearts_env.support.options import whole

# Sequences of about one length are padded together, in groups of this many decisions.
ROWS_IN_A_GROUP = 128


class Transformer(Network):
    """An encoder reads the sequence, and a token for each legal action then attends to it.

    Args:
        width: the size of a token.
        depth: the layers in which the sequence attends to itself.
        option_depth: the layers in which each option attends to the sequence.
        heads: the heads of each attention.
    """

    plays_in_any_process = True

    def __init__(
        self, rules: Rules, width: int = 32, depth: int = 1, option_depth: int = 2, heads: int = 2
    ) -> None:
        super().__init__()
        self.encoding = dict(ENCODING)
        width, heads = WIDTH.parse("width", width), whole(1, 64).parse("heads", heads)
        if width % heads:
            raise HeartsError(f"width must be a multiple of heads, {heads}, and not {width}.")
        self.embedding = _Embedding(rules, width)
        depths = DEPTH.parse("depth", depth), whole(1, 32).parse("option_depth", option_depth)
        self.encoder, self.decoder = (
            nn.ModuleList(_Layer(width, heads) for _ in range(layers)) for layers in depths
        )
        self.score = output_layer(width, 1)

    def read(self, view: View, options: Options) -> tuple[NDArray[Any], NDArray[Any]]:
        return tokens_of(view).reshape(len(view), -1), np.zeros((len(options.row), 0), np.int8)

    def forward(self, choices: Choices) -> Tensor:
        lengths = (choices.table[:, ::FIELDS] != Kind.PADDING).sum(1)
        groups = lengths.argsort(stable=True).split(ROWS_IN_A_GROUP)
        scores = torch.cat([self._scores(choices.take(rows)) for rows in groups])
        return scores[choices.options_of(torch.cat(groups)).argsort()]

    def _scores(self, choices: Choices) -> Tensor:
        ids = choices.table.unflatten(1, (-1, FIELDS))
        present = ids[..., 0] != Kind.PADDING
        length = int(present.sum(1).max())
        sequence, visible = self.embedding(ids[:, :length].long()), present[:, None, None, :length]
        for layer in self.encoder:
            sequence = layer(sequence, None, visible)

        actions = choices.padded(choices.action)
        blank = torch.zeros_like(actions)
        options = self.embedding(
            torch.stack([blank + Kind.OPTION, actions.clamp(min=0), blank, blank], -1)
        )
        sequence = _normalised(sequence)
        for layer in self.decoder:
            options = layer(options, sequence, visible)
        return self.score(options).squeeze(2)[actions >= 0]


class _Embedding(nn.Module):
    """The sum of a token's ids' vectors. A card also has those of its suit and its rank."""

    def __init__(self, rules: Rules, width: int) -> None:
        super().__init__()
        self.actions = len(rules.action_names)
        sizes = {
            "kind": len(Kind),
            "value": self.actions + NUMBERS,
            "seat": rules.players,
            "position": POSITIONS,
            "suit": len(SUITS),
            "rank": N_RANKS,
        }
        self.vectors = nn.ParameterDict(
            {name: nn.Parameter(torch.randn(size, width) / 2) for name, size in sizes.items()}
        )
        with torch.no_grad():
            # Neighbouring ranks start alike, as neighbouring positions do in any transformer.
            waves = torch.arange(1, 4) * torch.linspace(0, torch.pi, N_RANKS)[:, None]
            self.vectors["rank"].copy_(waves.cos() / torch.arange(1, 4) @ torch.randn(3, width))
            self.vectors["value"].mul_(0.2)

    def forward(self, ids: Tensor) -> Tensor:
        kind, value, seat, position = ids.unbind(-1)
        vectors, look_up = self.vectors, nn.functional.embedding
        cards = (vectors["suit"][:, None] + vectors["rank"]).flatten(0, 1)
        values = vectors["value"] + nn.functional.pad(
            cards, (0, 0, 0, len(vectors["value"]) - N_CARDS)
        )
        # One table for the other three ids saves two look-ups for each token.
        places = vectors["kind"][:, None, None] + vectors["seat"][:, None] + vectors["position"]
        place = (kind * len(vectors["seat"]) + seat) * POSITIONS + position
        value = value + self.actions * (kind >= Kind.TURN)
        return look_up(value, values) + look_up(place, places.flatten(0, 2))


class _Layer(nn.Module):
    """Attention and then a perceptron, each added to its input. Without `read`, self-attention."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.out = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.up, self.down = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, tokens: Tensor, read: Tensor | None, visible: Tensor) -> Tensor:
        normalised = _normalised(tokens)
        read = normalised if read is None else read
        query, key, value = (
            each.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for each in (self.query(normalised), self.key(read), self.value(read))
        )
        attended = _attention(query, key, value, visible)
        tokens = tokens + self.out(attended.transpose(1, 2).flatten(2))
        return tokens + self.down(self.up(_normalised(tokens)).relu())


def _attention(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    # On a CPU, torch takes ten times as long over its gradient in bfloat16 as in float32.
    if query.is_cpu and query.dtype == torch.bfloat16:
        query, key, value = query.float(), key.float(), value.float()
    with torch.autocast("cpu", enabled=False):
        return nn.functional.scaled_dot_product_attention(query, key, value, visible)


def _normalised(tokens: Tensor) -> Tensor:
    return nn.functional.layer_norm(tokens, tokens.shape[-1:])
