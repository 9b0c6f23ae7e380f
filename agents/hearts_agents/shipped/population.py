"""Two groups of players with different styles: one to train with, and one to be tested against.

Nothing in this project trains on `TEST`, is tuned on it, or models its members.
"""

from hearts_agents.inference.checkpoints import read_weights
from hearts_agents.inference.policies import GeneralPolicy
from hearts_agents.scripted.styles import Style, StyledAgent
from hearts_agents.shipped.players import WEIGHTS
from hearts_env import Agent
from hearts_env.players import Group

# A member is a style, or the file of a small network.
TRAIN: dict[str, Style | str] = {
    "timid": Style(club=0.2, timid=0.3),
    "timid-careless": Style(club=0, timid=1, careless=0.15),
    "moon-hungry": Style(moon=8, leads_high=0.15),
    "vengeful": Style(vengeful=1),
    "careless": Style(careless=0.35),
    "high-leader": Style(leads_high=0.5),
    "trick-taker": Style(club=0.5, follows_high=0.5),
    "queen-hunter": Style(leads="S", keeps="S"),
    "club-shedder": Style(club=0.3, timid=0.1, sheds="C", leads="C"),
    "heart-shedder": Style(club=0.5, moon=4.5, sheds="H", leads="D"),
    "learnt-relative": "relative-11",
    "learnt-points": "points-12",
}
TEST: dict[str, Style | str] = {
    "timid-hoarder": Style(club=0, timid=0.3, keeps="SH", sheds="D", leads="C"),
    "timid-vengeful": Style(club=0.1, timid=0.15, vengeful=3),
    "moon-mad": Style(moon=10, follows_high=0.25, keeps="SH"),
    "timid-shooter": Style(club=0, timid=0.4, moon=7.5, sheds="C", leads="D"),
    "vengeful-hunter": Style(vengeful=2, leads="S"),
    "careless-leader": Style(careless=0.2, leads_high=0.3),
    "bully": Style(club=0.6, leads_high=0.4, follows_high=0.3),
    "heart-bleeder": Style(leads="H", keeps="H"),
    "diamond-shedder": Style(club=0.5, sheds="D", leads="D", follows_high=0.15),
    "spade-shedder": Style(club=0.4, timid=0.1, careless=0.05, sheds="S", leads="C"),
    "learnt-relative": "relative-21",
    "learnt-points": "points-22",
}


def _member(recipe: Style | str) -> Agent:
    if isinstance(recipe, Style):
        return StyledAgent(recipe)
    return GeneralPolicy(read_weights(WEIGHTS / "population" / f"{recipe}.safetensors"), recipe)


train = Group("Twelve styles to train with.", TRAIN, lambda name: _member(TRAIN[name]))
test = Group("Twelve other styles, to test against only.", TEST, lambda name: _member(TEST[name]))
