"""Equations as MathML, which browsers draw without a script, a font or a network."""

import re
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util import logging

log = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (_write_inline, None), (_write_block, None))
    return {"parallel_read_safe": True}


def _write_inline(writer: Any, node: nodes.math) -> None:
    writer.body.append(_mathml(node, "inline"))
    raise nodes.SkipNode


def _write_block(writer: Any, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="math">{_mathml(node, "block")}</div>')
    raise nodes.SkipNode


def _mathml(node: nodes.Element, display: str) -> str:
    # GitHub needs `aligned`, which the converter knows only as `align*`.
    latex = node.astext().replace("{aligned}", "{align*}")
    # It also needs the braces that LaTeX lets a font's single letter go without.
    mathml = convert(re.sub(r"(\\math[a-z]+) (\w)", r"\1{\2}", latex), display=display)
    # The converter passes on a command that it does not know, as if it were a variable.
    for command in re.findall(r">(\\\w+|&)<", mathml):
        log.warning("This equation cannot be drawn: %s is unknown.", command, location=node)
    return re.sub(r"(?<=<mtext>).*?(?=</mtext>)", _escaped, mathml)


def _escaped(text: re.Match[str]) -> str:
    return text[0].replace("<", "&lt;")
