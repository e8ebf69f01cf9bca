//! `vis IN OUT` draws what each ping heard in vis.html, with the wreck in red and the dive in black.

use std::{env, fs};

fn main() {
    let read = |k| fs::read_to_string(env::args().nth(k).expect("Usage: vis IN OUT")).unwrap();
    let input = tools::parse_input(&read(1));
    let points: Vec<_> = read(2).lines().map_while(|line| tools::parse_point(line).ok()).collect();
    let circle = |(x, y), r, paint| format!(r#"<circle cx="{x}" cy="{y}" r="{r}" {paint}/>"#);
    let mut shapes = String::new();
    for (ping, &place) in points.iter().take(input.Q).enumerate() {
        shapes += &circle(place, input.heard(ping, place), r#"fill="none" stroke="steelblue""#);
        shapes += &circle(place, 5, r#"fill="steelblue""#);
    }
    shapes += &circle(input.wreck, 12, r#"fill="crimson""#);
    let dive = points.get(input.Q);
    shapes += &dive.map_or(String::new(), |&place| circle(place, 7, r#"fill="black""#));
    println!("Score = {}", dive.map_or(0, |&place| input.score(place)));
    let frame = r#"width="600" height="600" viewBox="0 0 1000 1000" style="background:white""#;
    let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {frame}>{shapes}</svg>"#);
    fs::write("vis.html", format!("<html><body>{svg}</body></html>")).unwrap();
}
