"""Real crashes, with backtraces turned on."""

import os
import shutil
import subprocess
import sys

import pytest

from ahc022.tester.process.stderr import crash_reason

CPP = """#include <cassert>
#include <stdexcept>
#include <vector>
int main(int, char **argv) {
    std::vector<int> v(2);
    char way = argv[1][0];
    assert(way != 'a' && "too short: 3");
    if (way == 't') throw std::runtime_error("no path");
    if (way == 'i') return v[5];
    if (way == 'u') return way + 2147483600;
    return v.data()[2];
}
"""
RUST = """fn dive(n: u64) -> u64 { if n == 0 { 0 } else { 1 + dive(n - 1) } }
fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "panic" => panic!("row is too short"),
        "equal" => assert_eq!(1 + 1, 3),
        _ => { std::thread::spawn(|| dive(1 << 40)).join().unwrap(); }
    }
}
"""
GO = """package main
import "os"
func main() {
    if os.Args[1] == "panic" { panic("no path") }
    println(os.Args[7])
}
"""
CHECKS = ["-g", "-D_GLIBCXX_ASSERTIONS", "-fsanitize=address,undefined", "-fno-sanitize-recover"]
PROGRAMS = {
    "main.cpp": (
        CPP,
        ["g++", *CHECKS],
        {
            "assert": ["main.cpp:7: Assertion `way != 'a' && \"too short: 3\"' failed."],
            "throw": ["std::runtime_error", "what(): no path"],
            "index": ["Assertion '__n < this->size()' failed"],
            "undefined": ["main.cpp:10:", "signed integer overflow"],
            "heap": ["AddressSanitizer: heap-buffer-overflow", "main.cpp:11"],
        },
    ),
    "main.rs": (
        RUST,
        ["rustc"],
        {
            "panic": ["main.rs:4:", "row is too short"],
            "equal": ["main.rs:5:", "left == right", "left: "],
            "deep": ["has overflowed its stack"],
        },
    ),
    "main.go": (
        GO,
        ["go", "build"],
        {
            "panic": ["panic: no path", "main.go:4"],
            "index": ["index out of range [7]", "main.go:5"],
        },
    ),
}


def reason_of(*words):
    done = subprocess.run(words, capture_output=True, env=os.environ | {"RUST_BACKTRACE": "full"})
    assert done.returncode
    return crash_reason(b"a log\n" * 100 + done.stderr + b"[DATA] x = 1\n")


@pytest.mark.parametrize("name", PROGRAMS)
def test_compiled_programs(tmp_path, name):
    source, compiler, ways = PROGRAMS[name]
    if not shutil.which(compiler[0]):
        pytest.skip(f"needs {compiler[0]}")
    (tmp_path / name).write_text(source)
    subprocess.run([*compiler, "-o", "a.out", name], cwd=tmp_path, check=True)
    for way, parts in ways.items():
        reason = reason_of(tmp_path / "a.out", way)
        assert all(part in reason for part in parts) and "\n" not in reason, reason


def test_python_names_the_last_error_and_its_line(tmp_path):
    script = "try:\n    {}[1]\nexcept KeyError:\n    raise ValueError('no path\\nat all')"
    (tmp_path / "a.py").write_text(script)
    assert reason_of(sys.executable, tmp_path / "a.py") == ": ValueError: no path (a.py, line 4)"


def test_otherwise_it_is_the_last_line():
    assert crash_reason(b"first\n\x1b[31mlast\x1b[0m\n\n") == ": last"
    assert crash_reason(b"") == ""
