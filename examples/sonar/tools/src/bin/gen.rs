//! Like the older official generators: it has no options, and writes to ./in, numbered by line.

use std::{env, fs};

fn main() {
    let seeds = fs::read_to_string(env::args().nth(1).expect("Usage: gen SEEDS_FILE")).unwrap();
    fs::create_dir_all("in").unwrap();
    for (line, seed) in seeds.split_whitespace().enumerate() {
        let input = tools::generate(seed.parse().expect("not a seed"));
        fs::write(format!("in/{line:04}.txt"), input.to_string()).unwrap();
    }
}
