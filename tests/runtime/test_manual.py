import runpy

import pytest


@pytest.mark.parametrize("name", ["settings", "measures", "results"])
def test_a_page_that_the_code_writes_is_up_to_date(name, pytestconfig):
    page = runpy.run_path(str(pytestconfig.rootpath / "scripts" / f"{name}_page.py"))["page"]()
    assert (pytestconfig.rootpath / "docs" / f"{name}.md").read_text() == f"{page}\n", "run `make docs`"
