"""Sphinx's settings for `make docs`.

The source folder is the repository's root, so that a relative link leads to the same page on the
site as on GitHub.
"""

import sys
from pathlib import Path

import hearts_env

sys.path.append(str(Path(__file__).parent))

project = "hearts-env"
release = hearts_env.__version__

root_doc = "docs/index"
include_patterns = ["docs/*.md", "docs/api/*", "notebooks/*.ipynb", "CHANGELOG.md"]
exclude_patterns = [".*", "runs", "results", "site"]
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "site_links",
    "site_mathml",
    "site_reference",
]

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # `make notebooks` stores the outputs

autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "signature"
autodoc_mock_imports = ["jax", "numba", "open_spiel", "pyspiel", "torch"]
napoleon_use_ivar = True
default_role = "code"
python_use_unqualified_type_names = True
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

templates_path = ["templates"]
html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_additional_pages = {"index": "redirect.html"}
html_copy_source = False
html_show_copyright = False
html_math_renderer = "mathml"
