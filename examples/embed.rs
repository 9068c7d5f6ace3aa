//! A game that ships its rules as a `.dicec` file, and rolls them in a loop.
//!
//! Run it with `cargo run --release -p dicevm --example embed`.

use dicevm::{Error, Value};

fn main() -> Result<(), Error> {
    // A build step would do this once, with `dice compile -f attack.dice -o attack.dicec`.
    let shipped = dicevm::compile(include_str!("attack.dice"))?.to_bytes();

    let attack = dicevm::load(&shipped)?;
    let mut roller = attack.roller(7);
    for (monster, ac, mut hit_points) in [("goblin", 15, 7), ("ogre", 11, 59), ("dragon", 19, 256)]
    {
        roller.set_input("ac", ac)?;
        let mut swings = 0;
        while hit_points > 0 {
            if let [_hit, Value::Integer(damage)] = roller.totals()? {
                hit_points -= damage;
            }
            swings += 1;
        }
        let report = attack.with_input("ac", ac)?.simulation().seed(7).run(1_000_000)?;
        println!(
            "the {monster} falls after {swings} swings, of {:.2} damage on average",
            report.outputs()[1].mean()
        );
    }

    println!("\nOne more, for the combat log:\n{}", roller.roll()?);
    Ok(())
}
