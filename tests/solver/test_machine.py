from ahc022.solver import machine


def test_code_is_compiled_once_and_again_if_the_file_is_damaged(tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(machine, "_compile", lambda target: compiled.append(target) or b"code")
    assert machine.object_code(machine.JUDGE) == machine.object_code(machine.JUDGE) == b"code"
    assert len(compiled) == 1
    [file] = tmp_path.rglob("*.o")
    file.write_bytes(file.read_bytes()[:-1])
    assert machine.object_code(machine.JUDGE) == b"code"
    assert len(compiled) == 2


def test_an_edit_to_any_kernel_or_to_the_rules_misses_the_cache(monkeypatch):
    read, before = machine.read_file, machine._fingerprint(machine.JUDGE)
    for edited in ("kernels/lanes.py", "kernels/state.py", "rules.py", "likelihood.py"):
        monkeypatch.setattr(machine, "read_file", lambda p, e=edited: read(p) + b"#" * (p == e))
        assert machine._fingerprint(machine.JUDGE) != before


def test_with_no_usable_home_the_code_is_kept_in_a_private_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(machine, "_compile", lambda target: b"code")
    machine.object_code(machine.JUDGE)
    [file] = tmp_path.rglob("*.o")
    assert file.parent.stat().st_mode & 0o077 == 0
