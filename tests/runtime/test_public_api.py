"""What a program written against a release may call. Entries are added here, and never changed."""

import inspect
import pkgutil

import pytest

# Positional parameters in order, then the keyword-only ones. Any further parameter must have a default.
PUBLIC = {
    "link": ("posts", "known exclude settings"),
    "groups": ("links", "threshold"),
    "session": ("settings", ""),
    "Index.open": ("folder", ""),
    "Index.check": ("self posts", "watch prior settings"),
    "Index.compare": ("self account other", ""),
    "cli.main": ("arguments", ""),
    "posts.documents": ("posts", ""),
    "kernel.search.nearest_neighbours": ("documents", "kernel k p among scratch"),
    "kernel.dense.kernel_matrix": ("texts others", "kernel p"),
    "authorship.pls.KernelPLS": ("n_components centre", ""),
    "authorship.pls.KernelPLSClassifier": ("n_components", ""),
    "authorship.attribution.attribute": ("known unknown settings", ""),
    "authorship.verification.verify": ("a b background settings", ""),
    "authorship.settings.VerifySettings": ("", "prior"),
    "authorship.clustering.cluster": ("paragraphs settings seed", ""),
    "authorship.drawing.draw": ("clustering", ""),
    "authorship.settings.AttributeSettings": ("", "method centre"),
    "authorship.settings.ClusterSettings": ("", "method authors mode"),
    "classifiers.catalogue.make_classifier": ("name seed", ""),
    "classifiers.scoring.score_pairs": ("pairs classifiers keep", ""),
    "demo.community.generate": ("accounts seed", ""),
    "report.plots.svg": ("figure", ""),
}


@pytest.mark.parametrize("path", PUBLIC)
def test_a_released_call_still_binds_and_is_documented(path, pytestconfig):
    name, signature = path.rpartition(".")[2], inspect.signature(pkgutil.resolve_name(f"samehand.{path}"))
    positional, keywords = (names.split() for names in PUBLIC[path])
    bound = signature.bind(*positional, **{keyword: keyword for keyword in keywords})
    assert bound.arguments == {name: name for name in positional + keywords}
    assert f"`{name}`" in (pytestconfig.rootpath / "docs" / "architecture.md").read_text()
