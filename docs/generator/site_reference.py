"""The parts of the reference that come from declarations: commands' flags and classes' options."""

import inspect
import re
import sys
from dataclasses import is_dataclass
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hearts_app.cli import command_parsers
from hearts_env.support.options import Option, options_of

HELP_WIDTH = 96


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("hearts-commands", Commands)
    app.connect("autodoc-process-docstring", _prepare_docstring, priority=100)
    app.connect("autodoc-skip-member", _skip_options)
    return {"parallel_read_safe": True}


class Commands(SphinxDirective):
    """A section for each command, with its `--help`."""

    def run(self) -> list[nodes.Node]:
        sections: list[nodes.Node] = []
        for name, parser in command_parsers()[1].items():
            formatter = parser.formatter_class
            parser.formatter_class = lambda prog, f=formatter: f(prog, width=HELP_WIDTH)
            parser.color = False
            text = nodes.literal_block(text=parser.format_help(), language="text")
            title = nodes.title(text=f"hearts {name}")
            sections.append(nodes.section("", title, text, ids=[f"hearts-{name}"]))
        return sections


def _prepare_docstring(
    app: Sphinx, what: str, name: str, member: Any, settings: Any, lines: list[str]
) -> None:
    if what in ("attribute", "data", "property"):
        # Napoleon would take all before a colon in the first line for a type.
        lines[:] = ["..", "", *(line for line in lines if not line.startswith("Alias for field"))]
    elif what == "module" and (constants := _constants(member)):
        lines += ["", f"Its constants are {', '.join(f'`{name}`' for name in constants)}.", ""]
    elif what == "class" and (options := _options(member)):
        lines += ["", ".. rubric:: Options", ""]
        for each in options.values():
            lines += [f"`{each.name}` : {each.kind.allowed}", f"   {each.help}", ""]
    # reStructuredText needs an escaped space between code and a letter, as in `Agent`s.
    lines[:] = [re.sub(r"(`+[^`]+`+)(\w?)", _separated, line) for line in lines]


def _constants(module: Any) -> list[str]:
    """Autodoc leaves out a constant that has no docstring, or that comes from another module."""
    others = (inspect.isclass, inspect.isroutine, inspect.ismodule)
    return [n for n in module.__all__ if not any(test(getattr(module, n)) for test in others)]


def _skip_options(app: Sphinx, what: str, name: str, *_: Any) -> bool | None:
    """Their class lists them already."""
    page = app.env.current_document
    owner = getattr(sys.modules.get(page.autodoc_module), page.autodoc_class, None)
    return (what == "class" and name in _options(owner)) or None


def _options(owner: Any) -> dict[str, Option]:
    return options_of(owner) if is_dataclass(owner) else {}


def _separated(code: re.Match[str]) -> str:
    return rf"{code[1]}\ {code[2]}" if code[2] else code[0]
