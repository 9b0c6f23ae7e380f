"""What a language model is told, and what is made of its replies."""

import hashlib

import numpy as np
import pytest

from hearts_env import (
    AgentError,
    HeartsError,
    Tables,
    TextAgent,
    action_in_reply,
    sample_worlds,
    text_observations,
    variant,
)
from helpers import ONE_OF_EACH_MECHANISM, Game

FIRST_VARIANTS = [
    "standard",
    "black-maria",
    "four-round",
    "greek",
    "omnibus",
    "spot",
    "jack-of-diamonds",
    "ten-of-diamonds",
    "pink-lady",
    "heartsette",
    "domino",
    "two-player",
    "cancellation",
    "sweepstakes",
    "sweepstakes-zero",
    "auction",
    "british-black-maria",
    "openspiel",
    "partnership",
]


class Scripted(TextAgent):
    def __init__(self, *replies, **settings):
        super().__init__(**settings)
        self.replies, self.heard = iter(replies), []

    def reply(self, messages, seed):
        self.heard.append(messages)
        return next(self.replies)


@pytest.fixture
def following():
    """Seat 1 may play TC or AC."""
    return Game("standard", "2C 3D 4H", "TC AC QS", "5C 6D AS", "7C 8D AH").play("2C").view()


def positions(name, every):
    tables = Tables(name, 1, seed=3, episode="match", autoreset=False, backend="numpy")
    for move in range(120):
        if move % every == 0 and not tables.done[0]:
            yield tables
        legal = np.flatnonzero(tables.action_mask()[0])
        tables.step([legal[move % len(legal)] if len(legal) else 0])


def test_a_position_in_words(following):
    (text,) = text_observations(following)
    assert "- Follow suit if you can." in text
    assert text.endswith(
        "Trick 1 (in play): seat 0 2C.\n\n"
        "Points taken in this deal: seat 0: 0, you: 0, seat 2: 0, seat 3: 0.\n"
        "Hearts are not broken yet.\n"
        "Your hand: TC AC QS.\n\n"
        "Choose one card to play.\n"
        "Legal moves: TC, AC.\n"
        'End your reply with "Answer:" and then exactly one of the legal moves.'
    )


@pytest.mark.slow
def test_the_first_wording_never_changes():
    """To change a word, of the rules too, keep this wording and add a second."""
    options = {"moon": "choose", "passing": "across", "first_lead": "any_club", "deals": 3}
    every_kind = [*FIRST_VARIANTS, variant("standard", no_tricks_bonus=-5, **options)]
    views = (tables.view() for rules in every_kind for tables in positions(rules, 7))
    texts = "\n".join(text_observations(view, wording=1)[0] for view in views)
    assert hashlib.sha256(texts.encode()).hexdigest()[:16] == "71b56a724ef190c9"


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_the_text_is_the_same_however_the_hidden_cards_lie(name, rng):
    for tables in positions(name, 29):
        worlds = sample_worlds(tables.view(), 3, rng)
        assert set(text_observations(worlds.view())) == set(text_observations(tables.view()))


@pytest.mark.parametrize(
    "reply",
    [
        "TC",
        "tc.",
        "10♣",
        "I play the ten of clubs, as AC is too high.\n\n**Answer:** `TC`",
        "<think>Answer: AC? No.</think> TC",
        "Not AC or QS.\nSo the 10 of Clubs",
        "Answer: AC. On second thoughts, my answer is TC\nAC can wait.",
        '{"why": "AC wins the trick", "answer": "10C"}',
        "Answer:\nTC",
        "TC is as good as any, so TC.",
    ],
)
def test_a_move_is_found_in_a_reply(reply, following):
    assert following.rules.action_names[action_in_reply(reply, following)] == "TC"


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("", "no move"),
        ("8", "no move"),
        ("As you like.", "no move"),
        ("TC. Answer: whichever", "no move"),
        ("Legal moves: TC, AC.", "more than one move"),
        ("Answer: QS or TC", "more than one move"),
        ("Answer: QS", "QS is illegal: a seat that holds clubs must follow suit"),
        ("as", "AS is illegal: seat 1 does not hold AS"),
    ],
)
def test_a_reply_is_told_why_it_is_no_legal_move(reply, fault, following):
    with pytest.raises(HeartsError, match=fault):
        action_in_reply(reply, following)


def test_calls_are_found_in_a_reply():
    tables = Tables("auction", seed=0, backend="numpy")
    said = ["I will Bid 12.", "Answer: no bid", "No bid", "bid 13", "I name spades"]
    for reply, meant in zip(said, ["bid 12", "no bid", "no bid", "bid 13", "name S"], strict=True):
        assert tables.rules.action_names[action_in_reply(reply, tables.view())] == meant
        tables.step([meant])


def test_a_bad_reply_is_told_why_and_asked_again(following, rng):
    agent = Scripted("Hello", "QS", "AC")
    assert agent.act(following, rng).tolist() == [following.rules.parse_action("AC")]
    roles, texts = zip(*(message.values() for message in agent.heard[-1]), strict=True)
    assert roles == ("user", "assistant", "user", "assistant", "user")
    assert "must follow suit.\nLegal moves: TC, AC." in texts[-1]


def test_it_is_asked_only_so_often_and_never_for_a_forced_move(following, rng):
    with pytest.raises(AgentError, match="'QS', was told: QS is illegal") as raised:
        Scripted("Hello", "QS", retries=1).act(following, rng)
    assert raised.value.actions == [-1]
    forced = Game("standard", "2C 3D", "TC AC", "5C 6D", "7C 8D").view()
    assert Scripted().act(forced, rng).tolist() == [0]
