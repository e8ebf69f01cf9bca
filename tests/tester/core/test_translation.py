"""Lines to paste are compiled and run, and must give what a solver gets."""

import math
import random
import shutil
import subprocess
import sys

import pytest

from ahc022.solver.formula import OF_ONE, evaluate, names_in, parse
from ahc022.tester.core.translation import code_line

CASES = [{"N": 50, "M": 4}, {"N": 7, "M": 100_000}, {"N": 70_000, "M": 90_000}]
FEATURES = ("N", "M")


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["N", "M", "N", "M", "1", "2", "-3", "0.5", "25", "-2.5", "1e-3", "4e9"])
    a, b, c = (random_formula(rng, rng.randrange(depth)) for _ in range(3))
    sign = rng.choice(["+", "-", "*", "/", "/", "//", "%", "**"])
    return rng.choice(
        [f"({a}) {sign} ({b})", f"{a} {sign} {b}", f"{a} {sign} {b}", f"-({a})"]
        + [f"{rng.choice(OF_ONE)}({a})"] * 2
        + [f"min({a}, {b})", f"max({a}, {b}, {c})"]
    )


def formulas_with_values():
    rng, found = random.Random(1), {}
    fixed = ["round(N / 4 - 10)", "round(M / 8)", "N / M", "N * M", "N - M", "-N", "1 / 2 * N"]
    while len(found) < 300:
        text = fixed.pop() if fixed else random_formula(rng, 4)
        try:
            values = [evaluate(parse(text), lambda name, c=c: float(c[name])) for c in CASES]
        except (ArithmeticError, ValueError):
            continue
        if names_in(parse(text)) and all(abs(value) < 1e15 for value in values):
            found[text] = values
    return found


def program(language, lines):
    calls = [f"f({case['N']}, {case['M']});" for case in CASES]
    if language == ".py":
        body = "".join(f"    {line}; print(X)\n" for line in lines)
        return f"import math\ndef f(N, M):\n{body}" + "\n".join(calls)
    if language == ".rs":
        body = "".join(f'{line} println!("{{}}", x);\n' for line in lines)
        return f"fn f(n: usize, m: i32) {{\n{body}}}\nfn main() {{ {''.join(calls)} }}"
    body = "".join(f'{{ {line} printf("%.17g\\n", (double)X); }}\n' for line in lines)
    head = "#include <cmath>\n#include <cstdio>\nvoid f(unsigned N, int M)"
    return f"{head} {{\n{body}}}\nint main() {{ {''.join(calls)} }}"


@pytest.mark.parametrize(
    ("language", "tool"), [(".cpp", "g++"), (".rs", "rustc"), (".py", sys.executable)]
)
def test_a_line_gives_the_value_of_its_formula(language, tool, tmp_path):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    found, source = formulas_with_values(), tmp_path / f"main{language}"
    source.write_text(program(language, [code_line("X", f, language, FEATURES) for f in found]))
    words = [tool, source]
    if language != ".py":
        subprocess.run([*words, "-o", tmp_path / "a.out"], check=True)
        words = [tmp_path / "a.out"]
    printed = iter(subprocess.check_output(words, text=True).split())
    for k in range(len(CASES)):
        for text, values in found.items():
            assert math.isclose(float(next(printed)), values[k], rel_tol=1e-9), (text, CASES[k])


@pytest.mark.parametrize(
    ("value", "cpp", "rust", "python"),
    [
        (
            "30 * (N/25)**-2.5",
            "double T0 = 30 * pow(N / 25.0, -2.5);",
            "let t0 = 30.0 * (n as f64 / 25.0).powf(-2.5);",
            "T0 = 30 * (N / 25) ** -2.5",
        ),
        (
            "round(min(4 + log(N), 8))",
            "long long T0 = rint(fmin(4 + log(N), 8));",
            "let t0 = (4.0 + (n as f64).ln()).min(8.0).round_ties_even() as i64;",
            "T0 = round(min(4 + math.log(N), 8))",
        ),
        ("12", "int T0 = 12;", "let t0 = 12;", "T0 = 12"),
        (0.5, "double T0 = 0.5;", "let t0 = 0.5;", "T0 = 0.5"),
        (True, "bool T0 = true;", "let t0 = true;", "T0 = True"),
        ("2-opt", 'std::string T0 = "2-opt";', 'let t0 = "2-opt";', "T0 = '2-opt'"),
        ("text(2*N)", 'std::string T0 = "2*N";', 'let t0 = "2*N";', "T0 = '2*N'"),
    ],
)
def test_lines_are_as_people_write_them(value, cpp, rust, python):
    assert [code_line("T0", value, each, FEATURES) for each in (".cpp", ".rs", ".py")] == [
        cpp,
        rust,
        python,
    ]
