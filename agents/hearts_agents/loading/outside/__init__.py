"""Bots in any language, run as child processes. docs/protocol.md describes what they are sent."""
