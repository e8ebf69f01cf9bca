import pytest

from ahc022.tester.init.features import proposed

TWO = [b"5 0.25\n1 2 3\n", b"7 0.5\n1 2 3\n"]


def writer(body):
    return f"impl std::fmt::Display for Input {{\n fn fmt(&self, f: &mut F) -> R {{\n {body} }} }}"


def reader(fields):
    return f"pub fn parse_input(f: &str) -> Input {{ input! {{\n from f,\n {fields} }} }}"


@pytest.mark.parametrize(
    ("library", "names"),
    [
        (writer('writeln!(\n f,\n "{} {:.2}",\n self.m,\n self.eps\n)?;'), ["M", "eps"]),
        (writer('write!(f, "{N} {}\\n{}", self.ps.len(), self.row)?;'), ["N", "ps"]),
        (writer('writeln!(f, "{} {}", self.n, self.time)?;'), ["N", "x2"]),
        (writer('for p in &self.ps { writeln!(f, "{} {}", p.0, p.1)?; }'), []),
        (reader("n: usize, mut sigma: f64, k: i32,\n a: [i32; n]"), ["N", "sigma"]),
        (reader("n: usize, a: [f64; n]"), ["x1", "x2"]),
        ("", ["x1", "x2"]),
    ],
)
def test_names_come_from_the_kits_source(library, names):
    assert proposed(TWO, library, None) == (names, "x2" not in names)


@pytest.mark.parametrize(
    "texts", [[b"#..#\n"], [b"1 2\n", b"1 2 3\n"], [b"30\n1", b"30\n2"], [b"01" * 15], [b""]]
)
def test_a_first_line_that_tells_no_cases_apart_gives_no_features(texts):
    assert proposed(texts, "", None) == ([], True)
