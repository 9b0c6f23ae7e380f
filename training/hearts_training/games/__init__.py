"""The games that a run learns from: their rules, who sits where, and what each seat is paid."""
