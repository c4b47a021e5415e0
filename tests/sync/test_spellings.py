"""Sync between a disk that tells `Notes` from `notes`, and a stand-in for one that does not."""

import os
import unicodedata

import pytest

from lamina.core.layers.shareable import is_safe
from tests.blind_disk import ignore_spelling_under
from tests.machines import push_by_hand, settle

TEXT = "# Glazes\n\n- Celadon\n- Tenmoku\n- Shino\n"
NAME = "facts/más/glazes.md"
RESPELLINGS = ["facts/más/Glazes.md", "facts/Más/glazes.md", unicodedata.normalize("NFD", NAME)]


@pytest.fixture
def mac(desktop, laptop, monkeypatch):
    ignore_spelling_under(desktop.root.parent, monkeypatch)
    laptop.write(NAME, TEXT)
    settle(laptop, desktop)
    return desktop


def respell(machine, old, new):
    machine.root.joinpath(old).unlink()
    machine.root.joinpath(old).parent.rmdir()
    machine.write(new, TEXT)


def texts(machine):
    return list(machine.contents().values())


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_file_that_was_respelled_elsewhere_stays_and_goes_on_syncing(mac, laptop, name):
    respell(laptop, NAME, name)
    laptop.sync()

    assert mac.sync()["warnings"] == []
    assert texts(mac) == [TEXT.encode()]

    mac.edit(NAME, "Celadon", "Ash")
    laptop.edit(name, "Shino", "Oribe")
    for each in (laptop, mac, laptop):
        each.sync()
    assert laptop.names() == [name]
    assert texts(mac) == texts(laptop) == [b"# Glazes\n\n- Ash\n- Tenmoku\n- Oribe\n"]

    (laptop.root / name).unlink()
    settle(laptop, mac)
    assert mac.names() == []


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_file_that_was_respelled_here_is_not_sent_as_a_second_one(mac, laptop, name):
    respell(mac, NAME, name)
    mac.edit(name, "Celadon", "Ash")
    mac.sync()
    laptop.sync()

    assert laptop.contents() == {NAME: TEXT.replace("Celadon", "Ash").encode()}


@pytest.mark.parametrize("twins", [[RESPELLINGS[0]], ["facts/kiln.md", "facts/KILN.md"]])
def test_of_two_files_that_this_disk_takes_for_one_the_second_is_named_and_left_there(mac, laptop, twins):
    for number, name in enumerate(twins):
        laptop.write(name, f"- Twin {number}\n")
    laptop.sync()
    before = laptop.contents()

    for _ in range(2):
        [warning] = mac.sync()["warnings"]
        assert "this disk takes it for facts/" in warning["message"]
    laptop.sync()

    assert laptop.contents() == before
    assert mac.contents().items() <= before.items()
    assert len(mac.names()) == len(before) - 1


def test_a_disk_that_tells_them_apart_gets_both(laptop, desktop):
    laptop.write("facts/kiln.md", "- One\n")
    laptop.write("facts/KILN.md", "- Another\n")
    if len(laptop.names()) == 1:
        pytest.skip("this disk ignores case")
    settle(laptop, desktop)
    assert len(desktop.names()) == 2


def test_a_name_that_windows_takes_for_another_drive_is_not_carried(laptop, remote):
    laptop.write("facts/kiln.md")
    laptop.sync()
    (clone := remote.clone()).write("C:/Users/ana/CLAUDE.md")
    push_by_hand(clone)

    assert [each["path"] for each in laptop.sync()["warnings"]] == ["C:/Users/ana/CLAUDE.md"]
    assert not os.path.exists(laptop.root / "C:")
    assert is_safe("facts/C: a language.md")
