"""The manual's examples run, and its tables say what the code says."""

import math
import re
from dataclasses import fields, replace
from itertools import accumulate

import pytest

import hearts_env
from hearts_agents.neural import networks
from hearts_agents.neural.checkpoints import load_checkpoint
from hearts_agents.shipped.players import PPO_WEIGHTS, SPECIALISTS, WEIGHTS
from hearts_arena import Tournament
from hearts_env import Rules, variant, variant_names
from hearts_env.cards import CARD_NAMES
from hearts_env.game import find_variant, value_in_words
from hearts_env.support.options import options_of
from hearts_env.tables import find_encoding
from hearts_env.tables.full_state import state_parts
from hearts_training import Settings
from hearts_training.registry import METHODS
from helpers import ONE_OF_EACH_MECHANISM, ROOT

RECIPES = ROOT / "training" / "recipes"
PAGES = {page.name: page for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
TEXTS = {name: page.read_text("utf-8") for name, page in sorted(PAGES.items())}
PROGRAM_AND_OUTPUT = r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[name], re.S | re.M)


def without_figures(text):
    """Times differ from run to run, and what torch learns differs between processors."""
    return re.sub(r"[+-]?\d[\d,.]*", "0", text).split()


@pytest.mark.parametrize("name", [name for name in TEXTS if blocks(name, "python")])
@pytest.mark.slow
def test_the_examples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        hearts_env.game.variants, "_VARIANTS", dict(hearts_env.game.variants._VARIANTS)
    )
    for register in (networks.NETWORKS, METHODS):
        monkeypatch.setattr(register, "registered", {})
    printed = ""
    for code, shown in re.findall(PROGRAM_AND_OUTPUT, TEXTS[name], re.S | re.M):
        exec(compile(code, name, "exec"), {})
        printed += (output := capsys.readouterr().out)
        assert not shown or without_figures(output) == without_figures(shown)
    assert printed


def test_the_settings_files_load(tmp_path):
    (tmp_path / "league.toml").write_text(blocks("tournaments.md", "toml")[0])
    assert Tournament.load(tmp_path / "league.toml").rules.players == 5


def test_the_recipes_state_the_budget_of_the_shipped_network():
    first, last = (Settings.load(RECIPES / name) for name in ("ppo.toml", "ppo-continued.toml"))
    shipped = load_checkpoint(PPO_WEIGHTS)
    assert (shipped.rules, shipped.network_settings) == (last.game, first.network_settings)
    before = shipped.budget["before"]
    assert (shipped.budget["deals"], before["deals"]) == (last.deals, first.deals)
    assert "before" not in before


def test_the_recipe_and_the_card_state_how_the_third_version_learnt():
    recipe = Settings.load(RECIPES / "ppo-v3.toml")
    shipped = load_checkpoint(WEIGHTS / "ppo-v3.safetensors")
    assert (shipped.rules, shipped.network_settings) == (recipe.game, recipe.network_settings)
    assert shipped.budget["method"] == "ppo"
    assert "before" not in shipped.budget
    assert shipped.budget["seconds"] == pytest.approx(60 * recipe.minutes, rel=0.01)
    took = f"{shipped.budget['deals']:,} deals and {recipe.minutes:.0f} minutes"
    assert took in TEXTS["cards.md"]


@pytest.mark.parametrize("name", ["general", "standard"])
def test_the_recipes_and_the_cards_state_the_budgets_of_the_second_version(name):
    stages = [RECIPES / f"{name}{end}.toml" for end in ("", "-continued")]
    stages = [Settings.load(each) for each in stages if each.exists()]
    shipped = load_checkpoint(WEIGHTS / f"{name}.safetensors")
    assert replace(shipped.rules, winner="lowest") == stages[-1].game
    assert shipped.budget["seconds"] == pytest.approx(60 * stages[-1].minutes, rel=0.05)
    budget, deals = shipped.budget, []
    for _ in stages:
        budget, deals = budget.get("before"), [f"{budget['deals']:,}", *deals]
    (row,) = re.findall(rf"^\| `{name}.safetensors`.*", TEXTS["cards.md"], re.M)
    assert f"| {' + '.join(deals)} |" in row
    assert shipped.network_settings == Settings.load(RECIPES / "standard.toml").network_settings
    if len(stages) > 1:
        assert f"stopped after {deals[0]} deals" in (RECIPES / f"{name}.toml").read_text()


@pytest.mark.parametrize("name", [name for name in SPECIALISTS if name != "standard"])
def test_the_cards_state_the_deals_that_took_a_specialist_past_the_general_network(name):
    general, shipped = (load_checkpoint(WEIGHTS / f"{n}.safetensors") for n in ("general", name))
    assert (shipped.rules, shipped.network_settings) == (variant(name), general.network_settings)
    assert shipped.budget["before"] == general.budget
    assert f"| `{name}` | {shipped.budget['deals']:,} |" in TEXTS["cards.md"]


def test_the_recipe_of_the_specialists_starts_from_the_general_one():
    general, own = (Settings.load(RECIPES / f"{n}.toml") for n in ("general", "specialist"))
    assert (own.start_from, own.critic_width) == ("runs/general", general.critic_width)


def recipes_table(*names):
    """Every setting that decided what these stages learnt, with a column for each."""
    stages = [Settings.load(RECIPES / f"{name}.toml") for name in names]
    shared = ("seed", "tables", "opponents", "pool_size", "pool_every", "mid_match", "precision")
    idle = {"fine_tuning_rate", "warmup_deals", "critic_inputs"}
    idle |= set() if "pool" in stages[0].opponents else {"pool_size", "pool_every"}
    columns = [
        {"deals": f"{each.deals:,}" if each.deals else None}
        | stages[0].network_settings
        | {name: getattr(each, name) for name in shared}
        | each.method_settings
        for each in stages
    ]
    rows = [("setting", *(f"`{name}`" for name in names)), ("---",) * (len(names) + 1)]
    for name in columns[0]:
        values = [each[name] for each in columns]
        if name not in idle and None not in values:
            cells = (", ".join(each) if isinstance(each, tuple) else str(each) for each in values)
            rows.append((f"`{name}`", *cells))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@pytest.mark.parametrize(
    "stages",
    [
        ("ppo-v3",),
        ("ppo", "ppo-continued"),
        ("standard", "standard-continued", "general", "specialist"),
    ],
)
def test_the_cards_state_every_setting_of_the_recipes(stages):
    assert recipes_table(*stages) in TEXTS["cards.md"]


def variants_table():
    """Every variant as a row of a Markdown table."""
    rows = [
        (
            "variant",
            "seats",
            "cards each",
            "pass",
            "first lead",
            "points",
            "moon",
            "match",
            "summary",
        )
    ]
    rows.append(("---",) * len(rows[0]))
    for name in variant_names():
        found, rules = find_variant(name), variant(name)
        length = f"to {rules.target}" if rules.target else f"{rules.deals} deals"
        rows.append(
            (
                ", ".join(f"`{each}`" for each in (name, *found.aliases)),
                f"{rules.players}" + f" ({found.seat_range})" * (len(found.seats) > 1),
                str(rules.hand_size),
                rules.passing,
                "bid winner" if rules.auction else _opening(rules),
                "named suit 1" if rules.auction else value_in_words(rules.card_points),
                rules.moon + f" {rules.moon_value}" * (rules.moon != "none"),
                f"{length}, {rules.winner}",
                found.summary,
            )
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _opening(rules):
    return CARD_NAMES[rules.deck[0]] if rules.first_lead == "lowest_club" else rules.first_lead


def options_table(owner):
    rows = [("option", "values", "meaning"), ("---",) * 3]
    rows += [
        (f"`{each.name}`", each.kind.allowed, each.help) for each in options_of(owner).values()
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def test_the_table_of_rule_options_is_the_declared_one():
    assert options_table(Rules) in TEXTS["variants.md"]


def test_the_table_of_variants_is_the_generated_one():
    assert variants_table() in TEXTS["variants.md"]


def test_every_setting_is_described():
    assert [f.name for f in fields(Settings) if f"`{f.name}`" not in TEXTS["training.md"]] == []


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_the_layouts_of_the_observations_are_the_real_ones(name):
    rules = variant(name)
    rows = re.findall(r"^\| `(\w+)` \| ([PE\d][^|]*) \| (\d*) ?\|", TEXTS["observations.md"], re.M)
    for parts in (find_encoding("history").parts(rules), state_parts(rules)):
        sizes = {part.name: part.size for part in parts if part.size}
        shown = [row for row in rows if row[0] in sizes]
        letters = {"P": rules.players, "E": sizes.get("event_seats")}
        assert list(sizes.items()) == [
            (part, math.prod(int(letters.get(word, word)) for word in size.split()[::2]))
            for part, size, _ in shown
        ]
        if name == "standard":
            assert [int(start) for *_, start in shown] == [0, *accumulate(sizes.values())][:-1]


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def test_links_lead_somewhere():
    for name, text in TEXTS.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (PAGES[name].parent / target).exists(), f"{name}: {target}"
        for page, anchor in re.findall(r"\]\((?:docs/)?([\w.]*)#([^)]+)", text):
            headings = re.findall(r"^#+ (.*)", TEXTS[page or name], re.M)
            assert anchor in map(anchor_of, headings), f"{name}: {anchor}"
