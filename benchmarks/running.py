"""What the tester itself costs, each figure beside its floor or its peer.

    python benchmarks/running.py [--psytester PATH] [--pahcer PATH [--project DIR]] [PART...]

Needs a C and a C++ compiler. The parts are xargs, reading, case, jobs, peer and storage. With
--pahcer and Rust there are three more: trivial, unchanged and real.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from itertools import product
from pathlib import Path

import tomli_w
from joblib import cpu_count

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.protocol import LineJudge
from ahc022.tester.process.playing import play_dialogue

AHC022 = [str(Path(sys.executable).with_name("ahc022"))]

# The statement's sample solver, with READINGS of each wormhole and some milliseconds of work.
NATIVE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv) {
    int L, N, S, y, x, v, P[50][50] = {0}, sum[100] = {0}, readings = atoi(argv[1]);
    scanf("%d %d %d", &L, &N, &S);
    for (int i = 0; i < N; i++) scanf("%d %d", &y, &x), P[y][x] = 10 * i;
    while (clock() < atoi(argv[2]) * (CLOCKS_PER_SEC / 1000)) {}
    for (y = 0; y < L; y++) for (x = 0; x < L; x++) printf("%d%c", P[y][x], " \n"[x == L - 1]);
    for (int i = 0; i < N * readings; i++)
        printf("%d 0 0\n", i % N), fflush(stdout), scanf("%d", &v), sum[i % N] += v;
    puts("-1 -1 -1");
    for (int i = 0; i < N; i++) v = sum[i] / readings / 10, printf("%d\n", v < N ? v : N - 1);
}
"""
# 10,000 different readings, timed from the solver's side.
ASKER = r"""
import sys, time
print(("0 " * 50 + "\n") * 50, flush=True)
for _ in range(101): input()
start = time.perf_counter()
for k in range(10_000):
    print(k % 100, k // 100 - 49 if k < 9900 else 0, k % 7, flush=True)
    int(input())
print(time.perf_counter() - start, file=sys.stderr)
print("-1 -1 -1", *range(100), sep="\n")
"""
# Another contest, in which the score is the number that the solver copies from its input.
COPIERS = {
    "c++": """#include <iostream>
int main() { int n; std::cin >> n; std::cout << n << std::endl; std::cerr << "version 000"; }
""",
    "c": """#include <stdio.h>
int main() { int n; scanf("%d", &n); printf("%d", n); }
""",
}
SCORER = r"""#include <stdio.h>
int main(int c, char **v) { int n; fscanf(fopen(v[2], "r"), "%d", &n); printf("Score = %d\n", n); }
"""
SETTINGS = """command = "./a.out"
[problem]
inputs = "in"
scorer = "./score {in} {out}"
objective = "maximize"
features = ["N"]
"""
EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "depots"
# It makes a solver use its time, as a contest's does.
BUSY = "#include <ctime>\nstruct Busy { ~Busy() { while (clock() < 1.9 * CLOCKS_PER_SEC); } } busy;"


def timed(words: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def run(cases: int, jobs: int, *solver: str) -> float:
    shutil.rmtree("results", ignore_errors=True)
    return timed([*AHC022, "run", "--seeds", f"0-{cases - 1}", "-j", str(jobs), "--", *solver])


def best_of(repeats: int, *contenders: Callable[[], float]) -> list[float]:
    """They take turns, so that both meet the same machine."""
    rounds = [[contender() for contender in contenders] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def wall_and_cpu(words: list[str]) -> tuple[float, float]:
    """CPU time, with its descendants', depends less on other load than wall time does."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return timed(words), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compiled(language: str, source: str, program: str) -> None:
    compiler = "c++" if language == "c++" else "cc"
    words = [compiler, "-O2", "-w", f"-x{language}", "-o", program, "-"]
    subprocess.run(words, input=source.encode(), check=True)


def contest(name: str, cases: int, language: str = "c++") -> Path:
    for folder in ("in", "out"):
        Path(name, folder).mkdir(parents=True)
    for seed in range(cases):
        Path(name, f"in/{seed:04}.txt").write_text(f"{seed + 1}\n")
    Path(name, "ahc022.toml").write_text(SETTINGS)
    compiled(language, COPIERS[language], f"{name}/a.out")
    compiled("c", SCORER, f"{name}/score")
    return Path(name)


def xargs(args: argparse.Namespace) -> None:
    width = str(cpu_count())
    case = "./a.out < in/{} > out/{}; ./score in/{} out/{}"
    bare = ["sh", "-c", f"ls in | xargs -P {width} -I{{}} sh -c '{case}'"]
    ours = [*AHC022, "run", "-j", width]
    for cases, language in product(args.cases, COPIERS):
        with chdir(contest(f"{language}-{cases}", cases, language)):
            rounds = [[*wall_and_cpu(bare), *wall_and_cpu(ours)] for _ in range(3)]
        floor, floor_cpu, took, cpu = map(min, zip(*rounds, strict=True))
        print(
            f"{cases:,} cases in {language.upper()}: {took:.2f} s; xargs -P {width} {floor:.2f} s; "
            f"{took / floor:.2f}×. CPU time: {cpu:.2f} s; {floor_cpu:.2f} s; {cpu / floor_cpu:.2f}×"
        )


def reading(_: argparse.Namespace) -> None:
    asker = [sys.executable, "-S", "-c", ASKER]

    def bare() -> float:
        pipe = subprocess.PIPE
        with subprocess.Popen(asker, stdin=pipe, stdout=pipe, stderr=pipe) as child:
            assert child.stdin and child.stdout and child.stderr
            child.stdin.write(b"0\n" * 101)
            child.stdin.flush()
            for _ in range(51):
                child.stdout.readline()
            for _ in range(10_000):
                child.stdout.readline()
                child.stdin.write(b"500\n")
                child.stdin.flush()
            return float(child.communicate()[1])

    def judged() -> float:
        dialogue = LineJudge(generate(0, 50, 100))
        game = Game(Case(0, {}), Limits(4, 2**30), Path.cwd(), lambda: Program([]))
        outcome = play_dialogue(game, Program(asker), dialogue)
        assert dialogue.referee.count == 10_000
        return float(outcome.stderr)

    floor, ours = best_of(9, bare, judged)
    print(f"a reading: {ours * 100:.1f} µs; bare pipes {floor * 100:.1f} µs; {ours / floor:.2f}×")


def case(_: argparse.Namespace) -> None:
    one, many = best_of(2, *(partial(run, cases, 1, "./native", "1", "0") for cases in (1, 501)))
    print(f"a case: {(many - one) * 2:.1f} ms, solver included; a run of one case {one:.2f} s")
    timed([*AHC022, "gen", "0"])
    [judge] = best_of(
        5, partial(timed, ["sh", "-c", f"{AHC022[0]} judge ./native 1 0 < in/0000.txt"])
    )
    print(f"ahc022 judge, a whole game: {judge:.3f} s")


def jobs(_: argparse.Namespace) -> None:
    alone, paired = (run(60, width, "./native", "1", "250") for width in (1, 2))
    print(f"60 cases of 0.25 s: -j 1 {alone:.2f} s, -j 2 {paired:.2f} s; {alone / paired:.2f}×")


def peer(args: argparse.Namespace) -> None:
    if not args.psytester:
        print("psytester: skipped, as --psytester was not given")
        return
    timed([*AHC022, "gen", "0-199"])
    timed([args.psytester, "config", "--load", "atcoder"])
    judge = f"{shlex.join(AHC022)} judge ./native 1 0 < in/%SEED04%.txt"
    settings = {
        "cmd_tester": f"{judge} > %OUTPUT_DIR%/%SEED%.out 2> %OUTPUT_DIR%/%SEED%.err",
        "output_files": "%OUTPUT_DIR%/%SEED%.err",
    }
    config = Path("tester.cfg")
    lines = [(line, line.partition(" =")[0]) for line in config.read_text().splitlines()]
    config.write_text(
        "\n".join(f"{k} = {settings[k]}" if k in settings else line for line, k in lines)
    )
    theirs = timed([args.psytester, "run", "-t", "0-199", "-m", "2", "peer"])
    assert Path("peer.res").read_text().count('"score"') == 200
    ours = run(200, 2, "./native", "1", "0")
    print(f"cases a second: {200 / ours:.0f}; psytester {200 / theirs:.0f}; {theirs / ours:.1f}×")


def configure_pahcer(cases: int, build: str, solver: str, scorer: str, inputs: str = "in") -> None:
    """The scorer is started directly, which is quicker than by its template's `cargo run`."""
    given, written = f"{inputs}/{{SEED04}}.txt", "out/{SEED04}.txt"
    program, *words = build.split() or [""]
    test = {"start_seed": 0, "end_seed": cases, "threads": 0, "out_dir": "pahcer"} | {
        "compile_steps": [{"program": program, "args": words}] if build else [],
        "test_steps": [
            {
                "program": solver,
                "args": [],
                "stdin": given,
                "stdout": written,
                "measure_time": True,
            },
            {"program": scorer, "args": [given, written], "measure_time": False},
        ],
    }
    problem = {"problem_name": "x", "objective": "Max", "score_regex": r"Score = (?P<score>\d+)"}
    config = {"general": {"version": "0.4.0"}, "problem": problem, "test": test}
    Path("pahcer_config.toml").write_text(tomli_w.dumps(config))


def beside_pahcer(title: str, pahcer: str, repeats: int) -> None:
    """Both play this folder's pahcer_config.toml. pahcer rebuilds, so our first run does too."""
    timed([*AHC022, "init", "--force", "--time-limit", "10"])
    tools = ([pahcer, "run"], [*AHC022, "run"])
    theirs, ours = (min(timed(words) for _ in range(repeats)) for words in tools)
    shown = subprocess.check_output([*AHC022, "show", "latest", "--json"])
    their_scores, our_scores = (
        {case["seed"]: case["score"] for case in json.loads(text)["cases"]}
        for text in (max(Path("pahcer/json").iterdir()).read_bytes(), shown)
    )
    same = sum(our_scores[seed] == score for seed, score in their_scores.items())
    print(
        f"{title}: {ours:.2f} s; pahcer {theirs:.2f} s; {ours / theirs:.3f}×. "
        f"{same} of {len(their_scores)} scores are the same"
    )


def trivial(args: argparse.Namespace) -> None:
    for cases in (100, 5000):
        with chdir(contest(f"trivial-{cases}", cases)):
            configure_pahcer(cases, "", "./a.out", "./score")
            beside_pahcer(f"{cases:,} trivial cases", args.pahcer, 3)


def unchanged(args: argparse.Namespace) -> None:
    """One trivial case, of a solver that was built before."""
    with chdir(contest("unchanged-c++", 1)):
        Path("main.cpp").write_text("#include <bits/stdc++.h>\n" + COPIERS["c++"])
        configure_pahcer(1, "g++ -O2 main.cpp", "./a.out", "./score")
        beside_pahcer("nothing to rebuild, C++", args.pahcer, 5)
    with chdir(contest("unchanged-rust", 1)):
        timed(["cargo", "init", "--name", "solver", "--vcs", "none"])
        Path("src/main.rs").write_text('fn main() { println!("1"); }')
        configure_pahcer(1, "cargo build --release", "target/release/solver", "./score")
        beside_pahcer("nothing to rebuild, Rust", args.pahcer, 5)


def real(args: argparse.Namespace) -> None:
    """A pahcer user's project, or else 100 cases of our example's kit. Both tools build."""
    with chdir(shutil.copytree(args.project or EXAMPLE, "real", symlinks=True)):
        if not args.project:
            Path("busy.h").write_text(BUSY)
            Path("tools/seeds.txt").write_text("".join(f"{seed}\n" for seed in range(100)))
            timed(["sh", "-c", "cd tools && cargo run --release --bin gen seeds.txt"])
            build = "g++ -O2 -include busy.h main.cpp"
            configure_pahcer(100, build, "./a.out", "tools/target/release/vis", "tools/in")
        beside_pahcer("real cases", args.pahcer, 1)


def storage(_: argparse.Namespace) -> None:
    for name, words in {"default": [], "classic": ["--set", "preset=classic"]}.items():
        timed([*AHC022, "run", "--warm", "--name", name, *words])
        size = sum(Path("results", name, file).stat().st_size for file in ("cases.bin", "logs.bin"))
        print(f"3,000 cases of our {name} solver, from 30: {size * 100 / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--cases", nargs="+", type=int, default=[100, 1000, 5000], help="for xargs")
    for option in ("--psytester", "--pahcer", "--project"):
        parser.add_argument(option, type=lambda name: str(Path(name).absolute()))
    args = parser.parse_args()
    more = (trivial, unchanged, real) if args.pahcer else ()
    parts = {part.__name__: part for part in (xargs, reading, case, jobs, peer, storage, *more)}
    if unknown := set(args.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}, or it needs --pahcer")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its byte code
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        compiled("c", NATIVE, "native")
        for name in args.parts or parts:
            parts[name](args)


if __name__ == "__main__":
    main()
