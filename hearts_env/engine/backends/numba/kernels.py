"""The compiled loops: each applies rules or an entry to many tables, with the GIL released.

`spec` is an array of one record, and `shares` is as in `threads`. An empty `where` means every
table, and empty `seats` mean the seats to act.
"""

from typing import Any

import numpy as np

from hearts_env.cards import N_CARDS, count, lowest
from hearts_env.engine.backends.batch import ACCEPTED
from hearts_env.engine.backends.numba.entries import SEAT_TO_ACT
from hearts_env.engine.backends.numba.memory import (
    address_of,
    call_entry,
    copy_table,
    on_stack,
    prefetch,
    prefetch_to_write,
    store_52_bits,
)
from hearts_env.engine.backends.numba.threads import CALLER, announce, claim
from hearts_env.engine.backends.numba.values import constants_at, table_at
from hearts_env.engine.backends.stepper import HAS_RESULT, LARGEST_OBSERVATION, REFRESH, REFUSED
from hearts_env.engine.programs import MAX_ACTIONS, UNRATED, best_action
from hearts_env.engine.rules import sight, turns
from hearts_env.engine.rules.dealing import begin_episode, shuffle_deck
from hearts_env.engine.rules.observation import observe
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.state import NO_ACTION, NOBODY, OVER

# Loops ask for the busiest cache lines of a table this many places before they reach it.
AHEAD = 6
BUSY_LINES = 4
STEP_LINES = 5
ALL_LINES = 11


def deal(spec: Any, tables: Any, rows: Any, first_deals: Any) -> None:
    for i in range(len(rows)):
        r, t = constants_at(spec, 0), table_at(tables, rows[i])
        if len(first_deals):
            begin_episode(r, t, first_deals[i])
            shuffle_deck(r, t)
        turns.redeal(r, t)


def hidden_copy(spec: Any, tables: Any, rows: Any, seats: Any, copies: Any) -> None:
    for i in range(len(rows)):
        prefetch(address_of(tables, rows[min(i + AHEAD // 2, len(rows) - 1)]), ALL_LINES)
        prefetch(address_of(copies, i + AHEAD // 2), ALL_LINES)
        copy_table(table_at(copies, i), table_at(tables, rows[i]))
        sight.hide(constants_at(spec, 0), table_at(copies, i), seats[i])


def advance(
    shares: Any, check: bool, spec: Any, tables: Any, script: Any, where: Any,
    players: Any, seats: Any, noise: Any, waiting: Any, moves: Any, log: Any,
    mask: Any, observation: Any, observer: int, layout: int, result: StepResult,
) -> int:  # fmt: skip
    r, ratings = constants_at(spec, 0), on_stack(np.float64, MAX_ACTIONS)
    announce(shares)
    for i in range(len(tables) * (check and shares[1] == CALLER)):
        prefetch(address_of(tables, i + 2 * AHEAD), 1)
        if (len(where) == 0 or where[i]) and turns.refuses(r, table_at(tables, i), script[i, 0]):
            return i

    # One loop takes every move. An inner loop for each table would cost a fifth of a step to enter.
    (first, last), lines = claim(shares, 0), script.shape[1]
    while first < last:
        i, line = first, 0
        while i < last:
            prefetch_to_write(address_of(tables, i + AHEAD), STEP_LINES)
            t, here = table_at(tables, i), (address_of(spec, 0), address_of(tables, i))
            action, own_lines = NO_ACTION, lines * (len(where) == 0 or where[i])
            if line < own_lines and t.phase != OVER:
                action = script[i, line]
            elif plays_on(t, i, players, seats, result):
                action = choose(r, t, here, players, seats[i, t.seat], ratings, noise)
            if action != NO_ACTION:
                t.action = action
                if len(moves):
                    count_move(r, t, moves, log)
                turns.step(r, t, result)
            done = line + 1 >= own_lines and not plays_on(t, i, players, seats, result)
            if done and len(seats):
                waiting[i] = NOBODY if t.phase == OVER else seats[i, t.seat]
            if done and len(mask):
                prefetch_to_write(address_of(mask, (i + 2 * AHEAD) * r.actions), 1)
                write_mask(r, t, mask, i)
            if done and len(observation):
                size = observation.shape[1]
                row = address_of(observation, i * size)
                call_entry(observer, (here[0], here[1], t.seat, row, size, layout))
            i, line = i + done, (line + 1) * (1 - done)
        first, last = claim(shares, last - first)
    return ACCEPTED


def step_one(spec: Any, tables: Any, record: Any, observer: int, layout: int, action: int) -> int:
    """`Stepper.step`. The record has the fields of a `StepResult`, and stands in for one."""
    r, t, out = constants_at(spec, 0), table_at(tables, 0), record[0]
    if action != REFRESH and t.phase != OVER:
        if turns.refuses(r, t, action):
            return REFUSED
        t.action = action
        turns.step(r, t, out)
    write_mask(r, t, out.mask, 0)
    row, size = on_stack(np.int8, LARGEST_OBSERVATION), out.observation_size
    here = address_of(spec, 0), address_of(tables, 0)
    seat = t.seat if out.seat == NOBODY else out.seat
    call_entry(observer, (here[0], here[1], seat, address_of(row, 0), size, layout))
    for place in range(size):
        out.observation[0, place] = row[place]
    has_result = out.deal_ended[0] != 0
    for paid in range(r.players):
        has_result |= out.rewards[0, paid] != 0
    return t.seat + HAS_RESULT * has_result


def choices(shares: Any, spec: Any, tables: Any, players: Any, noise: Any, actions: Any) -> None:
    r, ratings = constants_at(spec, 0), on_stack(np.float64, MAX_ACTIONS)
    first, last = claim(shares, 0)
    while first < last:
        for i in range(first, last):
            here = (address_of(spec, 0), address_of(tables, i))
            actions[i] = choose(r, table_at(tables, i), here, players, 0, ratings, noise)
        first, last = claim(shares, last - first)


def plays_on(t: Any, row: int, players: Any, seats: Any, result: StepResult) -> bool:
    """Whether a compiled player is to act, in the deal that the call began in."""
    if len(seats) == 0 or t.phase == OVER or result.deal_ended[row]:
        return False
    return seats[row, t.seat] != NOBODY and players[seats[row, t.seat], 0] != 0


def choose(r: Any, t: Any, here: Any, players: Any, player: int, ratings: Any, noise: Any) -> int:
    if count(t.legal_cards) == 1:
        return lowest(t.legal_cards)
    for action in range(r.actions):
        ratings[action] = UNRATED
    words = (here[0], here[1], t.seat, address_of(ratings, 0), r.actions, players[player, 1])
    call_entry(players[player, 0], words)
    for action in range(r.actions * (len(noise) > 0)):
        ratings[action] += noise[t.index, t.seat, action]
    return best_action(ratings, t.legal_cards, t.legal_calls)


def count_move(r: Any, t: Any, moves: Any, log: Any) -> None:
    if len(log):
        made = 0
        for seat in range(r.players):
            made += moves[seat, t.index]
        log[t.index, made % log.shape[1]] = t.action
    moves[t.seat, t.index] += 1


def write_mask(r: Any, t: Any, mask: Any, row: int) -> None:
    store_52_bits(mask, row * r.actions, t.legal_cards)
    for action in range(N_CARDS, r.actions):
        mask[row, action] = (t.legal_calls >> (action - N_CARDS)) & 1


def call_for_each(
    shares: Any,
    entry: int,
    spec: int,
    sources: Any,
    seats: Any,
    out: Any,
    size: int,
    constants: int,
) -> None:
    """`sources` and `out` are rows of bytes, so that one kernel serves every entry."""
    first, last = claim(shares, 0)
    while first < last:
        for i in range(first, last):
            prefetch(address_of(sources, (i + AHEAD) * sources.shape[1]), BUSY_LINES)
            source, row = (
                address_of(sources, i * sources.shape[1]),
                address_of(out, i * out.shape[1]),
            )
            seat = seats[i] if len(seats) else SEAT_TO_ACT
            call_entry(entry, (spec, source, seat, row, size, constants))
        first, last = claim(shares, last - first)


def play_out(
    shares: Any, spec: Any, tables: Any, seed: int, where: Any, result: StepResult
) -> None:
    r = constants_at(spec, 0)
    first, last = claim(shares, 0)
    while first < last:
        for i in range(first, last):
            prefetch_to_write(address_of(tables, i + 1), ALL_LINES)
            if (len(where) == 0 or where[i]) and table_at(tables, i).phase != OVER:
                turns.play_out(r, table_at(tables, i), seed, result)
        first, last = claim(shares, last - first)


def random_actions(spec: Any, tables: Any, luck: Any, actions: Any) -> None:
    for i in range(len(tables)):
        actions[i] = turns.random_action(table_at(tables, i), luck[i])


def action_mask(shares: Any, spec: Any, tables: Any, out: Any) -> None:
    first, last = claim(shares, 0)
    while first < last:
        for i in range(first, last):
            prefetch(address_of(tables, i + 2 * AHEAD), 1)
            prefetch_to_write(address_of(out, (i + 4 * AHEAD) * out.shape[1]), 1)
            write_mask(constants_at(spec, 0), table_at(tables, i), out, i)
        first, last = claim(shares, last - first)


def observe_packed(
    shares: Any, spec: Any, tables: Any, layout: Any, seats: Any, masks: Any, numbers: Any
) -> None:
    r, at = constants_at(spec, 0), constants_at(layout, 0)
    first, last = claim(shares, 0)
    while first < last:
        for i in range(first, last):
            prefetch(address_of(tables, i + AHEAD), BUSY_LINES)
            t, row = table_at(tables, i), numbers[i]
            for number in range(at.number_count):
                row[number] = 0
            observe(r, at, t, seats[i] if len(seats) else t.seat, masks[i], row)
        first, last = claim(shares, last - first)
