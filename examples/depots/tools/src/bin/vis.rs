//! `vis IN OUT` prints the score and writes vis.html. Illegal output gets a reason, and 0.

use std::{env, fs};

fn main() {
    let read = |k| fs::read_to_string(env::args().nth(k).expect("Usage: vis IN OUT")).unwrap();
    let input = tools::parse_input(&read(1));
    let depots = tools::parse_output(&input, &read(2)).unwrap_or_else(|reason| {
        println!("{reason}");
        vec![]
    });
    let (score, svg) = tools::draw(&input, &depots);
    println!("Score = {score}");
    fs::write("vis.html", format!("<html><body>{svg}</body></html>")).unwrap();
}
