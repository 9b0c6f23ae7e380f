"""What the tests of training share."""

from hearts_agents.inference.checkpoints import checkpoint_path, read_metadata
from hearts_agents.neural import Checkpoint
from hearts_training import Games, Parts, Settings, Setup
from hearts_training.runs.decisions import decide
from hearts_training.runs.machine import Machine


def weights(run):
    """A digest of a run's latest policy."""
    return read_metadata(checkpoint_path(run))["sha256"]


def stop_after(update, **parts):
    return Parts(callback=lambda method, row: row["update"] == update, **parts)


def method_of(parts=None, **given):
    """A method as a run with these settings begins with it."""
    settings, kind, _ = decide(Settings(precision="float32", threads=1, **given))
    start = Checkpoint.untrained(settings.network, settings.game, settings.network_settings)
    return kind(Setup(settings, start, Machine(settings), parts or Parts()))


def self_play(tables):
    return Games(tables, [], 0 * tables.view().totals)
