"""What the site does with pages that the first page does not list, and with links to folders."""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

OTHER_PAGES = "OTHER_PAGES"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _list_other_pages)
    app.connect("doctree-read", _unlink_folders, priority=100)
    return {"parallel_read_safe": True}


def _list_other_pages(app: Sphinx, name: str, source: list[str]) -> None:
    """A page of `docs/` that no table of contents lists goes where OTHER_PAGES stands."""
    if name == app.config.root_doc:
        listed = {"index", *re.findall(r"^[\w-]+$", source[0], re.M)}
        others = sorted({page.stem for page in Path(app.srcdir, "docs").glob("*.md")} - listed)
        source[0] = source[0].replace(OTHER_PAGES, "\n".join(others))


def _unlink_folders(app: Sphinx, page: nodes.document) -> None:
    """A link to a file of the repository downloads it. A folder can only be named."""
    here = Path(app.env.doc2path(app.env.docname)).parent
    for link in list(page.findall(addnodes.pending_xref)):
        if link["reftype"] == "myst" and (folder := here / link["reftarget"]).is_dir():
            path = f"{folder.resolve().relative_to(app.srcdir).as_posix()}/"
            where = [nodes.Text(" (in "), nodes.literal(text=path), nodes.Text(")")]
            link.replace_self([*link.children, *where])
