"""Removing what a piece of work leaves."""

import threading

import pytest

from grading.workspace.disk import scratch
from grading.workspace.disk.scratch import leaving_scratch_behind, scratch_folder, set_aside


def test_a_folder_that_is_set_aside_frees_its_name_and_then_its_disk(tmp_path):
    folder, others = tmp_path / "area" / "checkout", set(threading.enumerate())
    (folder / "inner").mkdir(parents=True)
    (folder / "inner").chmod(0o500)

    set_aside(folder)
    assert not folder.exists()
    set_aside(folder)

    for thread in set(threading.enumerate()) - others:
        thread.join()
    assert not list(folder.parent.iterdir())


def test_a_folder_that_is_left_behind_goes_without_what_it_links_to(config, tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "_ROOM_TO_HURRY", 0)
    (kept := tmp_path / "kept").mkdir(mode=0o500)
    others = set(threading.enumerate())
    with leaving_scratch_behind(), scratch_folder(config) as folder:
        (folder / "link").symlink_to(kept)
        folder.chmod(0o500)

    for thread in set(threading.enumerate()) - others:
        thread.join()
    assert not folder.parent.exists()
    assert kept.stat().st_mode & 0o777 == 0o500


def test_work_that_raises_clears_up_before_it_goes_on(config):
    with pytest.raises(KeyError), leaving_scratch_behind(), scratch_folder(config) as folder:
        raise KeyError
    assert not folder.parent.exists()
