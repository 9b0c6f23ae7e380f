"""The notebooks run, and are saved with their plots."""

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT

each_notebook = pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def plots(notebook):
    return sum("image/png" in output.get("data", ()) for output in outputs(notebook))


@pytest.mark.slow
@each_notebook
def test_at_a_small_size_it_draws_the_plots_that_are_saved(path, tmp_path):
    notebook = nbformat.read(path, 4)
    saved = plots(notebook)
    (cell,) = [cell for cell in notebook.cells if "SIZE = 1.0" in cell.source]
    cell.source = cell.source.replace("SIZE = 1.0", "SIZE = 0")
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(notebook) == saved > 0


@each_notebook
def test_it_is_saved_without_errors_or_warnings(path):
    saved = outputs(nbformat.read(path, 4))
    assert [
        each for each in saved if each.output_type == "error" or each.get("name") == "stderr"
    ] == []
