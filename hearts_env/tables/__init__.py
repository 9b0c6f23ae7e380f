"""`Tables`, what a seat sees of them, and how that becomes an observation."""

from hearts_env.tables.encodings import find_encoding
from hearts_env.tables.score_sheet import check_partners, match_winners
from hearts_env.tables.tables import Tables
from hearts_env.tables.turn import turn_fields

__all__ = ["Tables", "check_partners", "find_encoding", "match_winners", "turn_fields"]
