import pytest

from ahc022.tester.init.features import proposed

TWO = [b"5 0.25\n1 2 3\n", b"7 0.5\n1 2 3\n"]
LABELLED = """fn parse_input(s: &str) -> Result<Input> {
    let t_sz = read(words.next(), 1, 9).context("T")?;
    let al: f64 = read(words.next(), 0.0, 1.0).context("L_A")?;
    for i in 0..t_sz { read(words.next(), 1, 9).context("row")?; }
}
"""


def writer(body):
    return f"impl std::fmt::Display for Input {{\n fn fmt(&self, f: &mut F) -> R {{\n {body} }} }}"


def reader(fields):
    return f"pub fn parse_input(f: &str) -> Input {{ input! {{\n from f,\n {fields} }} }}"


@pytest.mark.parametrize(
    ("library", "names"),
    [
        (writer('writeln!(\n f,\n "{} {:.2}",\n self.m,\n self.eps\n)?;'), ["M", "eps"]),
        (writer('write!(f, "{N} {}\\n{}", self.ps.len(), self.row)?;'), ["N", "x2"]),
        (writer('writeln!(f, "{} {}", self.n, self.time)?;'), ["N", "x2"]),
        (writer('for p in &self.ps { writeln!(f, "{} {}", p.0, p.1)?; }'), []),
        (reader("n: usize, mut sigma: f64, k: i32,\n a: [i32; n]"), ["N", "sigma"]),
        (reader("n: usize, a: [f64; n]"), ["N", "x2"]),
        (writer('writeln!(f, "{} {}", self.at.0, self.at.1)?;'), ["x1", "x2"]),
        (
            writer('writeln!(f, "{} {}", self.n, self.ps.len())?;') + reader("n: u8, m: u8"),
            ["N", "M"],
        ),
        (LABELLED + writer('writeln!(f, "{} {}", self.t_sz, self.al)?;'), ["T", "L_A"]),
        ("", ["x1", "x2"]),
    ],
)
def test_names_come_from_the_kits_source(library, names):
    assert proposed(TWO, library, None) == (names, [n for n in names if n[0] == "x"])


@pytest.mark.parametrize(
    "texts", [[b"#..#\n"], [b"1 2\n", b"1 2 3\n"], [b"30\n1", b"30\n2"], [b"01" * 15], [b""]]
)
def test_a_first_line_that_tells_no_cases_apart_gives_no_features(texts):
    assert proposed(texts, "", None) == ([], [])
