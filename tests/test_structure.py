"""What keeps the code easy to follow, and true to the libraries under it."""

import ast
import inspect
import pkgutil
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib import import_module, metadata

import grimp
import pytest

import lamina.tui
from tests.support import CHECKOUT


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "lamina", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )


def test_no_import_hides_a_cycle_inside_a_function(imports):
    own = [name for name in imports.modules if name.startswith("lamina.")]
    needs = {name: imports.find_modules_directly_imported_by(name) for name in own}

    assert set(TopologicalSorter(needs).static_order()) >= set(own)  # a CycleError names the modules


def test_no_package_imports_its_own_modules(imports):
    """A thread that imports the module locks it, then the package; one that imports the package does the reverse."""
    threaded = [name for name in imports.modules if name.startswith(("lamina.core", "lamina.tui"))]
    packages = [name for name in threaded if imports.find_children(name)]
    assert len(packages) > 20
    assert {
        (package, module)
        for package in packages
        for module in imports.find_upstream_modules(package)
        if module.startswith(f"{package}.")
    } == set()


def test_the_libraries_that_are_imported_are_those_that_are_declared(imports):
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = set(map(plain, project["dependencies"] + extras["semantic"] + extras["ocr"]))
    # Python 3.14 has `compression`, and installs no backport of it.
    libraries = {name for name in imports.modules if "." not in name} - sys.stdlib_module_names
    libraries -= {"lamina", "compression"}
    providers = {"backports": ["backports.zstd"], **metadata.packages_distributions()}

    assert {plain(each) for name in libraries for each in providers.get(name, [name])} == declared


def test_no_widget_takes_a_private_name_of_textuals():
    def private_names(cls):
        nodes = list(ast.walk(ast.parse(inspect.getsource(cls)))) if cls.__qualname__ == cls.__name__ else []
        attributes = (node for node in nodes if isinstance(node, ast.Attribute))
        used = {node.attr for node in attributes if getattr(node.value, "id", "") == "self"}
        defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
        return {name for name in used | defined if re.match(r"_[a-z]", name)}

    modules = [import_module(each.name) for each in pkgutil.walk_packages(lamina.tui.__path__, "lamina.tui.")]
    classes = {cls for module in modules for _, cls in inspect.getmembers(module, inspect.isclass)}
    bases = {base for cls in classes for base in cls.__mro__ if base.__module__.startswith("textual.")}
    theirs = {base: private_names(base) for base in bases}
    ours = [cls for cls in classes if cls.__module__.startswith("lamina.") and bases.intersection(cls.__mro__)]

    taken = {
        (cls.__name__, name)
        for cls in ours
        for name in private_names(cls)
        if any(name in theirs.get(base, ()) for base in cls.__mro__)
    }
    assert len(ours) > 20
    assert taken == set()
