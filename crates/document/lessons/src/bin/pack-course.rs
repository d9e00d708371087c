//! Prints the course as the one JSON file that the page fetches.

fn main() -> Result<(), String> {
    println!("{}", streamlanes_lessons::Course::built_in()?.to_json());
    Ok(())
}
