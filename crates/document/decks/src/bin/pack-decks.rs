//! Prints the shipped decks as the one JSON file that the page fetches.

fn main() -> Result<(), String> {
    let decks = streamlanes_decks::lectures::shipped()?;
    println!("{}", serde_json::to_string(&decks).map_err(|error| error.to_string())?);
    Ok(())
}
