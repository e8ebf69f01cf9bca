#![allow(non_snake_case)]

use std::fmt;

pub type Point = (i64, i64);

/// The solver sees only Q and E.
pub struct Input {
    pub Q: usize,
    pub E: i64,
    pub wreck: Point,
    pub errors: Vec<i64>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}", self.Q, self.E)?;
        writeln!(f, "{} {}", self.wreck.0, self.wreck.1)?;
        self.errors.iter().try_for_each(|error| writeln!(f, "{error}"))
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    /// From `low` to `high`, with both ends.
    fn range(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9e3779b97f4a7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
        low + ((z ^ (z >> 31)) % (high - low + 1) as u64) as i64
    }
}

pub fn generate(seed: u64) -> Input {
    let mut random = Random(seed);
    let (Q, E) = (random.range(4, 30) as usize, random.range(5, 100));
    let wreck = (random.range(0, 1000), random.range(0, 1000));
    Input { Q, E, wreck, errors: (0..Q).map(|_| random.range(-E, E)).collect() }
}

pub fn parse_input(text: &str) -> Input {
    let all: Vec<i64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    Input { Q: all[0] as usize, E: all[1], wreck: (all[2], all[3]), errors: all[4..].to_vec() }
}

pub fn parse_point(line: &str) -> Result<Point, String> {
    match line.split_whitespace().map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(x @ 0..=1000), Ok(y @ 0..=1000)] => Ok((x, y)),
        _ => Err(format!("Not a point of the sea: {line}")),
    }
}

impl Input {
    fn distance(&self, (x, y): Point) -> f64 {
        ((x - self.wreck.0) as f64).hypot((y - self.wreck.1) as f64)
    }

    pub fn heard(&self, ping: usize, place: Point) -> i64 {
        (self.distance(place).round() as i64 + self.errors[ping]).max(0)
    }

    pub fn score(&self, dive: Point) -> i64 {
        (1e5 / (10.0 + self.distance(dive))).round() as i64
    }
}
