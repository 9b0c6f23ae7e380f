"""Networks that play without torch, and the files that hold their weights."""
