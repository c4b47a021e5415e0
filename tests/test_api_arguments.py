import pytest

import lamina


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda project: project.search("list", limit=0), "limit"),
        (lambda project: project.search("list", limit=-1), "limit"),
        (lambda project: project.search("list", layer="diary"), "diary"),
        (lambda project: project.context(audience="Code"), "'Code'"),
        (lambda project: project.context(budget=0), "budget"),
        (lambda project: project.plan_wrap_up(accept=["zz"]), "zz"),
    ],
)
def test_a_wrong_value_is_refused_by_name(demo, call, named):
    with pytest.raises(lamina.UserError, match=named):
        call(lamina.open_workspace(demo.root))
