//! Like the newer official generators: it has options, and numbers its files by line.
#![allow(non_snake_case)]

use std::{env, fs, process::exit};

fn usage(code: i32) -> ! {
    println!("Usage: gen SEEDS_FILE [--dir DIR] [--verbose] [--N N] [--K K]");
    exit(code)
}

fn main() {
    let (mut seeds, mut dir, mut verbose, mut N, mut K) = (None, "in".into(), false, None, None);
    let mut words = env::args().skip(1);
    while let Some(word) = words.next() {
        let mut value = || words.next().unwrap_or_else(|| usage(2));
        match word.as_str() {
            "--help" => usage(0),
            "--verbose" => verbose = true,
            "--dir" => dir = value(),
            "--N" => N = Some(value().parse().unwrap_or_else(|_| usage(2))),
            "--K" => K = Some(value().parse().unwrap_or_else(|_| usage(2))),
            _ if word.starts_with('-') => usage(2),
            _ => seeds = Some(word),
        }
    }
    let seeds = fs::read_to_string(seeds.unwrap_or_else(|| usage(2))).expect("no seed list");
    fs::create_dir_all(&dir).unwrap();
    if verbose {
        println!("file,seed,N,K");
    }
    for (line, seed) in seeds.split_whitespace().enumerate() {
        let input = tools::generate(seed.parse().expect("not a seed"), N, K);
        fs::write(format!("{dir}/{line:04}.txt"), input.to_string()).unwrap();
        if verbose {
            println!("{line:04},{seed},{},{}", input.N, input.K);
        }
    }
}
