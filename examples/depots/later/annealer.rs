//! Simulated annealing, from the temperature HOT down to COLD. It has one bug, for the tutorial.

fn parameter(name: &str, otherwise: f64) -> f64 {
    std::env::var(name).map_or(otherwise, |given| given.parse().unwrap())
}

fn main() {
    let (hot, cold) = (parameter("HOT", 2000.0), parameter("COLD", 200.0));
    let (millis, start) = (parameter("MILLIS", 0.0), std::time::Instant::now());
    let progress = |step: u32| match millis {
        0.0 => step as f64 / 1500.0,
        _ => 1000.0 * start.elapsed().as_secs_f64() / millis,
    };

    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<f64> = text.split_whitespace().map(|w| w.parse().unwrap()).collect();
    let (k, houses): (usize, Vec<&[f64]>) = (numbers[1] as usize, numbers[2..].chunks(2).collect());
    let squared = |a: &[f64], b: &[f64]| (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2);
    let cost = |depots: &[usize]| -> f64 {
        let nearest = |h| depots.iter().map(|&d| squared(h, houses[d])).fold(1e18, f64::min);
        houses.iter().map(|house| nearest(house).sqrt()).sum()
    };

    let mut state = 88172645463325252_u64;
    let mut random = || {
        state ^= state << 7;
        state ^= state >> 9;
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut depots: Vec<usize> = (0..k).collect();
    let (mut current, mut moves) = (cost(&depots), 0);
    for step in (0..).take_while(|&step| progress(step) < 1.0) {
        let temperature = hot * (cold / hot).powf(progress(step));
        if step % 10 == 0 {
            eprintln!("[TRACE] step={step} score={current:.0} T={temperature:.3}");
        }
        let (d, house) = ((random() * k as f64) as usize, (random() * houses.len() as f64) as usize);
        // MISSING: if depots.contains(&house) { continue; }
        let before = std::mem::replace(&mut depots[d], house);
        let now = cost(&depots);
        if now < current - temperature * random().ln() {
            (current, moves) = (now, moves + 1);
        } else {
            depots[d] = before;
        }
    }
    eprintln!("[DATA] moves = {moves}");
    for depot in depots {
        println!("{depot}");
    }
}
