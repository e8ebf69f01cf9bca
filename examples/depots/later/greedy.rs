//! Open each next depot at the house that is furthest from all so far.

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<i64> = text.split_whitespace().map(|w| w.parse().unwrap()).collect();
    let houses: Vec<&[i64]> = numbers[2..].chunks(2).collect();
    let squared = |a: &[i64], b: &[i64]| (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2);
    let mut depots = vec![0];
    while depots.len() < numbers[1] as usize {
        let nearest = |&h: &usize| depots.iter().map(|&d| squared(houses[h], houses[d])).min();
        depots.push((0..houses.len()).max_by_key(nearest).unwrap());
    }
    for depot in depots {
        println!("{depot}");
    }
}
