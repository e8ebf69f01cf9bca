#![allow(non_snake_case)]

use std::fmt;

pub struct Input {
    pub N: usize,
    pub K: usize,
    pub houses: Vec<(i64, i64)>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}", self.N, self.K)?;
        for (x, y) in &self.houses {
            writeln!(f, "{x} {y}")?;
        }
        Ok(())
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

/// The houses lie in a few villages.
pub fn generate(seed: u64, fixed_N: Option<usize>, fixed_K: Option<usize>) -> Input {
    let mut random = Random(seed);
    let N = fixed_N.unwrap_or(random.range(100, 400) as usize);
    let K = fixed_K.unwrap_or(random.range(4, 24) as usize);
    let villages: Vec<_> = (0..random.range(3, 12))
        .map(|_| (random.range(160, 840), random.range(160, 840)))
        .collect();
    let houses = (0..N)
        .map(|i| {
            let (x, y) = villages[i % villages.len()];
            let mut offset = || random.range(-80, 80) + random.range(-80, 80);
            (x + offset(), y + offset())
        })
        .collect();
    Input { N, K, houses }
}

pub fn parse_input(text: &str) -> Input {
    let numbers: Vec<i64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let houses = numbers[2..].chunks(2).map(|pair| (pair[0], pair[1])).collect();
    Input { N: numbers[0] as usize, K: numbers[1] as usize, houses }
}

pub fn parse_output(input: &Input, text: &str) -> Result<Vec<usize>, String> {
    let mut depots = vec![];
    for word in text.split_whitespace() {
        match word.parse::<usize>() {
            Ok(house) if depots.contains(&house) => return Err(format!("Used twice: {house}")),
            Ok(house) if house < input.N => depots.push(house),
            _ => return Err(format!("Not a house: {word}")),
        }
    }
    if depots.len() != input.K {
        return Err(format!("Expected {} depots, got {}", input.K, depots.len()));
    }
    Ok(depots)
}

/// The score, and an SVG picture. With no depots it shows the houses alone.
pub fn draw(input: &Input, depots: &[usize]) -> (i64, String) {
    let (mut cost, mut shapes) = (0.0, String::new());
    for &(x, y) in &input.houses {
        let places = depots.iter().map(|&depot| input.houses[depot]);
        let distances = places.enumerate().map(|(k, (u, v))| ((u - x).pow(2) + (v - y).pow(2), k));
        let mut color = "gray".to_string();
        if let Some((squared, k)) = distances.min() {
            let (u, v) = input.houses[depots[k]];
            cost += (squared as f64).sqrt();
            color = format!("hsl({}, 65%, 45%)", k * 137 % 360);
            shapes += &format!(r#"<path d="M{x} {y}L{u} {v}" stroke="{color}" opacity="0.5"/>"#);
        }
        shapes += &format!(r#"<circle cx="{x}" cy="{y}" r="5" fill="{color}"/>"#);
    }
    for &depot in depots {
        let (x, y) = input.houses[depot];
        shapes += &format!(r#"<rect x="{}" y="{}" width="18" height="18"/>"#, x - 9, y - 9);
    }
    let frame = r#"width="600" height="600" viewBox="0 0 1000 1000" style="background:white""#;
    let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {frame}>{shapes}</svg>"#);
    (cost.round() as i64, svg)
}
