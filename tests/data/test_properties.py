"""The first cases of each property. `python -m tests.fuzz SECONDS` tries more."""

import numpy as np
import pytest

from explorer.app.catalogue import all_pages
from tests.fuzz import formats, links, projects, reader


@pytest.mark.parametrize("seed", range(80))
def test_what_is_written_reads_back(seed):
    reader.what_is_written_reads_back(np.random.default_rng(seed))


@pytest.mark.parametrize("seed", range(80))
def test_a_mangled_file_gives_data_or_a_sentence(seed):
    reader.a_mangled_file_gives_data_or_a_sentence(np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("holds", "cases"),
    [
        (formats.a_damaged_file_of_any_format_gives_data_or_a_sentence, 150),
        (formats.any_variables_give_data_or_a_sentence, 80),
        (formats.several_files_give_data_or_a_sentence, 20),
        (projects.a_damaged_project_opens_or_changes_nothing, 20),
    ],
)
def test_other_formats_several_files_and_projects(holds, cases):
    for seed in range(cases):
        holds(np.random.default_rng(seed))


@pytest.mark.parametrize("name", all_pages())
def test_any_text_is_refused_or_survives_the_link(name):
    links.any_text_is_refused_or_survives(np.random.default_rng(list(name.encode())), name)


@pytest.mark.parametrize("name", all_pages())
def test_allowed_values_survive_the_link(name):
    links.allowed_values_survive(np.random.default_rng(list(name.encode())), name)
