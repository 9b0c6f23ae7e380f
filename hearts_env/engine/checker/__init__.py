"""Refusing what would not mean the same on every back end, before any back end sees it.

The function is called with stand-ins for its values, which know only their type and whether they
differ between tables. It is called as often as it takes to follow every branch both ways. So the
verdict does not depend on the cards, the rules or the constants' values, and needs no source file.
"""

from hearts_env.engine.checker.bytecode import WhileLoop, while_loop_at
from hearts_env.engine.checker.paths import Refusal
from hearts_env.engine.checker.verdict import check, explained

__all__ = ["Refusal", "WhileLoop", "check", "explained", "while_loop_at"]
