//! `tester CMD... < IN > OUT` plays one game, and prints the score on stderr.

use std::env;
use std::io::{read_to_string, stdin, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

fn play(solver: &mut Child) -> Result<i64, String> {
    let input = tools::parse_input(&read_to_string(stdin()).unwrap());
    let mut to_solver = solver.stdin.take().unwrap();
    let mut lines = BufReader::new(solver.stdout.take().unwrap()).lines();
    let mut next_point = || {
        let line = lines.next().and_then(Result::ok).ok_or("The solver ended too soon")?;
        println!("{line}");
        tools::parse_point(&line)
    };
    let _ = writeln!(to_solver, "{} {}", input.Q, input.E);
    for ping in 0..input.Q {
        let _ = writeln!(to_solver, "{}", input.heard(ping, next_point()?));
    }
    Ok(input.score(next_point()?))
}

fn main() {
    let mut solver = Command::new(env::args().nth(1).expect("Usage: tester CMD... < IN > OUT"))
        .args(env::args().skip(2))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("cannot start the solver");
    let score = play(&mut solver).unwrap_or_else(|reason| {
        let _ = solver.kill();
        eprintln!("{reason}");
        0
    });
    let _ = solver.wait();
    eprintln!("Score = {score}");
}
