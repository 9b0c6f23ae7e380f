"""Rules in words, for `hearts variants`, the browser table and the manual."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hearts_env.cards import CARD_NAMES, N_CARDS, N_RANKS
from hearts_env.game.rules import HEART_NAMES, Rules
from hearts_env.support.columns import in_a_list

_FACE_VALUES = dict(zip(HEART_NAMES, range(2, 2 + N_RANKS), strict=True))

_PASSES = {"left": "to the left", "right": "to the right", "across": "across the table"}
_CANCEL = "cancel and cannot win. If nobody wins a trick, it goes to the winner of the next."
_MECHANISMS = {
    "cancel": {
        "rank": f"Cards of equal rank {_CANCEL}",
        "identical": f"Two copies of a card {_CANCEL}",
    },
    "stock": {
        "draw_to_follow": "If you cannot follow suit, you draw until you can or the stock ends. "
        "A player without cards is out. "
        "The last player to hold cards takes them, and the rest of the stock.",
        "draw_after_trick": "After each trick everyone draws a card, starting with its winner.",
    },
    "widow": {
        "exchange": "Whoever wins the first trick picks up the widow and discards as many cards. "
        "The discards count against them.",
        "first_winner": "Any cards left over go to the first player who wins a trick.",
    },
}
_MOONS = {
    "add": "everyone else scores {}",
    "subtract": "{} comes off your total",
    "choose": "you choose whether everyone else scores {0}, or {0} comes off your total",
}


def rules_in_words(rules: Rules) -> list[str]:
    """Return the rules in force as sentences, as one would explain them to a player."""
    return [*_costs(rules), *_opening(rules), *_play(rules), *_scoring(rules), _ending(rules)]


def value_in_words(value: object) -> str:
    """Return an option's value as people read it, such as `hearts 1, QS 13` or `true`."""
    if isinstance(value, Mapping):
        usual = _usual_hearts(value, HEART_NAMES)
        hearts = "2 to 14" if usual == _FACE_VALUES else usual[HEART_NAMES[0]]
        special = (f"{card} {points}" for card, points in _points_that_differ(value, usual).items())
        return ", ".join([f"hearts {hearts}", *special])
    if isinstance(value, tuple):
        return " ".join(value).replace(" ".join(HEART_NAMES), "hearts") or "none"
    return str(value).lower()


def _costs(rules: Rules) -> Iterator[str]:
    if rules.auction:
        yield "Try not to take cards of the penalty suit. Each of them costs 1 point."
        return
    in_play = {card: rules.card_points.get(card, 0) for card in _deck(rules)}
    usual = _usual_hearts(in_play, [card for card in in_play if card in HEART_NAMES])
    clauses, by_cost = [], defaultdict(list)
    if len(set(usual.values())) > 1:
        clauses.append("each heart costs its face value, up to 14 for the ace")
    elif any(usual.values()):
        clauses.append(f"each heart {_cost_in_words(next(iter(usual.values())), 1)}")
    for card, points in _points_that_differ(in_play, usual).items():
        by_cost[points].append(card)
    for points, cards in sorted(by_cost.items(), reverse=True):
        clauses.append(f"{in_a_list(cards)} {_cost_in_words(points, len(cards))}")
    yield f"Try to score as little as you can: {in_a_list(clauses) or 'no card costs anything'}."


def _cost_in_words(points: int, cards: int) -> str:
    verb = "{}s" if cards == 1 else "each {}"
    if points < 0:
        return f"{verb.format('take')} {-points} off your score"
    return f"{verb.format('cost')} {points} point{'s' * (points != 1)}"


def _opening(rules: Rules) -> Iterator[str]:
    if rules.two_decks:
        yield "We play with two decks, so every card is there twice."
    if len(rules.removed_cards) > N_CARDS // 2:
        yield f"The deck holds only {in_a_list(_deck(rules))}."
    elif rules.removed_cards:
        yield f"We play without {in_a_list(rules.removed_cards)}."
    if rules.passing == "cycle":
        turns = "left, then right" if rules.players % 2 else "left, then right, then across"
        yield f"Before play you pass three cards: {turns}, and then comes a deal without a pass."
    elif rules.passing != "none":
        yield f"Before play you pass three cards {_PASSES[rules.passing]}."
    lowest = CARD_NAMES[rules.deck[0]]
    if rules.auction:
        yield "The highest bidder pays the bid into the pot, names the penalty suit and leads."
        yield "If nobody bids, hearts are the penalty suit, and the first to be asked leads."
    elif rules.first_lead == "eldest":
        yield "The first lead moves to the left with each deal."
    else:
        what = "any club" if rules.first_lead == "any_club" else "it"
        yield f"Whoever holds {lowest} leads {what} to the first trick."


def _play(rules: Rules) -> Iterator[str]:
    yield "Follow suit if you can. The highest card of the suit led wins, and its player leads."
    if not rules.points_on_first_trick:
        barred = "the penalty suit" if rules.auction else "a card that costs points"
        if not rules.auction and "QS" in _deck(rules) and rules.card_points.get("QS", 0) <= 0:
            barred = f"QS or {barred}"
        yield f"On the first trick, do not play {barred} unless you must."
    if rules.must_break_hearts:
        suit = "the penalty suit" if rules.auction else "a heart"
        breaker = "it" if rules.auction else f"one{', or QS,' * rules.queen_breaks_hearts}"
        yield f"Do not lead {suit} until {breaker} has been played, unless you hold nothing else."
    if rules.hearts_instead_of_queen:
        yield "If you hold only QS and hearts, you may lead any of them."
    for option, sentences in _MECHANISMS.items():
        if sentence := sentences.get(getattr(rules, option)):
            yield sentence


def _pot(rules: Rules) -> Iterator[str]:
    sharers = "none" if rules.pot == "clean" else "the fewest"
    yield (
        "After the deal you pay a chip into the pot for each point. "
        f"Those who took {sharers} share it, and odd chips stay."
    )
    causes = ["everyone took points"] if rules.pot == "clean" else []
    if rules.auction:
        causes.append(f"one player took all {N_RANKS} cards of the penalty suit")
    if causes:
        yield f"If {', or '.join(causes)}, nobody wins the pot, and it stays for the next deal."
    if rules.auction:
        yield (
            "After a pot that nobody won there is no auction, unless nobody had bid. "
            "The same bidder names the suit again, free, until a pot is won."
        )


def _scoring(rules: Rules) -> Iterator[str]:
    if rules.pot != "none":
        yield from _pot(rules)
    if rules.teams:
        facing = rules.players == 2 * rules.teams
        team = "the seat opposite you" if facing else f"the seats {rules.teams} apart from you"
        yield f"Partners score together, as if they were one player. You play with {team}."
    if rules.moon != "none" and rules.moon_cards:
        hearts = [card for card in _deck(rules) if card in HEART_NAMES]
        cards = list(rules.moon_cards)
        if hearts and set(hearts) <= set(cards):
            cards = ["every heart", *(card for card in cards if card not in hearts)]
        prize = _MOONS[rules.moon].format(rules.moon_value)
        yield f"Take {in_a_list(cards)} to shoot the moon: they cost you nothing, and {prize}."
    if rules.no_tricks_bonus:
        yield f"If you win no trick at all, {-rules.no_tricks_bonus} comes off your score."


def _ending(rules: Rules) -> str:
    by_points = f"when someone reaches {rules.target} points"
    by_deals = f"after {rules.deals} deal{'s' * (rules.deals != 1)}"
    best, worst = "the lowest total", "the highest total"
    if rules.pot != "none":
        by_points = f"when someone is down by {rules.target} chips"
        best, worst = "whoever has the most chips", "whoever has the fewest chips"
    if not rules.deals:
        end, loser = by_points, "That player"
    elif not rules.target:
        end, loser = by_deals, worst.capitalize()
    else:
        end, loser = f"{by_points}, or {by_deals}", f"That player, or else {worst},"
    if rules.winner == "lowest":
        return f"The match ends {end}. {best.capitalize()} wins."
    return f"The match ends {end}. {loser} loses, and everyone else wins."


def _deck(rules: Rules) -> list[str]:
    return [card for card in CARD_NAMES if card not in rules.removed_cards]


def _usual_hearts(points: Mapping[str, int], hearts: Sequence[str]) -> dict[str, int]:
    """What the hearts would cost if all went by face value, or else like the lowest."""
    if len(hearts) > 1 and all(points.get(card) == _FACE_VALUES[card] for card in hearts):
        return {card: _FACE_VALUES[card] for card in hearts}
    return {card: points.get(hearts[0], 0) for card in hearts}


def _points_that_differ(points: Mapping[str, int], usual: Mapping[str, int]) -> dict[str, int]:
    every = {**dict.fromkeys(usual, 0), **points}
    return {card: cost for card, cost in every.items() if cost != usual.get(card, 0)}
