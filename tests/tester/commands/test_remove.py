import fcntl
from pathlib import Path


def programs():
    return set(Path("results/.files").glob("[!.]*"))


def test_a_study_goes_with_the_programs_that_only_it_needed(here, toy):
    toy({"s": "#!/bin/sh\necho 7", "in/0003.txt": "4\n"})
    here("run", "--name", "t", "--", "./s")
    of_the_run = programs()
    toy({"s": "#!/bin/sh\necho $K"})
    for name in "tu":
        here("tune", "--name", name, "--param", "K=1:9", "--trials", 1, "--cases", 2, "--", "./s")
    with Path("results/studies/u/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert "study u is still being played" in here("remove", "t", "u")[2]
    assert here("remove", "study:t")[1] == "Removed study t\n"
    assert programs() > of_the_run
    assert here("remove", "u")[0] == 0
    assert (programs(), list(Path("results/studies").iterdir())) == (of_the_run, [])
    assert "no study 'x'" in here("remove", "study:x")[2]
    assert here("show", "t")[0] == 0
