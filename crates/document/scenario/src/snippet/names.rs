//! What a name's spelling says about it, where its uses say too little.

use super::api::Role;

/// The words of `d_inputData` or `NUM_STREAMS` in lower case, without digits.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn has_word(name: &str, known: &str) -> bool {
    words(name).iter().any(|word| known.split(' ').any(|known| known == word))
}

pub fn suggests_stream(name: &str) -> bool {
    name.to_ascii_lowercase().contains("stream") || words(name) == ["s"]
}

pub fn suggests_device(name: &str) -> bool {
    has_word(name, "d dev device gpu") && !has_word(name, "h host")
}

pub fn suggests_host(name: &str) -> bool {
    has_word(name, "h host cpu")
}

/// Whether it speaks of a part of the data, as `streamSize` does.
pub fn suggests_chunk(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["stream", "chunk", "seg", "slice", "part", "batch", "per"].iter().any(|part| name.contains(part))
}

/// The side of a matrix or a tile, which is squared.
pub fn suggests_side(name: &str) -> bool {
    has_word(name, "width height rows cols columns nx ny tile radius")
}

pub fn suggests_gpu_count(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("gpu") || name.contains("dev")
}

/// The kind of number that it seems to be, if it seems to be one.
pub fn number_role(name: &str) -> Option<Role> {
    let plain = name.to_ascii_lowercase();
    let has = |parts: &str| parts.split(' ').any(|part| plain.contains(part));
    let is_size = has("size len elem") || has_word(name, "n count per");
    let is_index = ["i", "j", "k"].contains(&name) || has_word(name, "id idx index");
    let is_counted = plain.starts_with('n') || plain.ends_with('s') || has("count num");
    Some(match () {
        () if has("offset shared smem priority flag") || is_index => Role::Zero,
        () if has("grid blocks") || plain == "nblock" => Role::Blocks,
        () if has("thread block tpb") => Role::Threads,
        () if has("bytes") => Role::Bytes,
        () if is_counted
            && !has("size len elem per")
            && has("stream chunk iter step batch segment rep part slice buffers frame kernel gpu dev") =>
        {
            Role::Count
        }
        () if suggests_chunk(name) && (is_size || plain == "chunk") => Role::ChunkElements,
        () if is_size || has_word(name, "total num m") => Role::Elements,
        () if suggests_side(name) || has_word(name, "alpha beta factor scale value") => Role::Number,
        () => return None,
    })
}

pub fn suggests_tile(name: &str) -> bool {
    has_word(name, "tile radius")
}
