//! What the words of the notation mean, in the spellings that slides use.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Upload,
    Download,
    WithinDevice,
    Peer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// With no way, it goes up before its stream's first kernel and down after it.
    Copy(Option<Way>),
    Memset,
    Kernel,
    Record,
    Wait,
    /// For a stream, an event or the device, whichever is named.
    Synchronize,
    DeviceSynchronize,
    Callback,
    HostWork,
    PeerAccess,
}

/// Longer spellings come first.
const HOSTS: [&str; 3] = ["host", "cpu", "h"];
const DEVICES: [&str; 5] = ["device", "dev", "gpu", "d", "g"];
const COPY_VERBS: [&str; 7] = ["memcpy", "memcopy", "copy", "cpy", "transfer", "xfer", "async"];

/// Letters and digits only, in lower case, without "cuda" and with one spelling of "synchronize".
fn squeezed(word: &str) -> String {
    let word: String = word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let spellings = ["synchronization", "synchronisation", "synchronize", "synchronise", "synch"];
    let word = spellings.iter().fold(word, |word, long| word.replace(long, "sync"));
    word.strip_prefix("cuda").unwrap_or(&word).into()
}

/// Whether a word starts with the host or the device, and what follows that.
fn side(word: &str) -> Option<(bool, &str)> {
    let after = |names: &[&str]| names.iter().find_map(|name| word.strip_prefix(name));
    after(&HOSTS).map(|rest| (true, rest)).or_else(|| after(&DEVICES).map(|rest| (false, rest)))
}

fn way(from_host: bool, to_host: bool) -> Option<Way> {
    match (from_host, to_host) {
        (true, false) => Some(Way::Upload),
        (false, true) => Some(Way::Download),
        (false, false) => Some(Way::WithinDevice),
        (true, true) => None,
    }
}

/// Whether a word is just the host, or just the device. Either may have a number.
pub fn is_host(word: &str) -> Option<bool> {
    let word = squeezed(word);
    side(&word).filter(|(_, rest)| rest.bytes().all(|byte| byte.is_ascii_digit())).map(|(is_host, _)| is_host)
}

pub fn between(from: &str, to: &str) -> Option<Way> {
    way(is_host(from).filter(|_| from.len() != 2)?, is_host(to)?)
}

/// The way that a word names, as "H2D", "HDa1", "memcpyDtoH" or "upload_b" do.
fn way_of(word: &str) -> Option<Way> {
    let plain = squeezed(word);
    let mut rest = plain.as_str();
    while let Some(shorter) = COPY_VERBS.iter().find_map(|verb| rest.strip_prefix(verb)) {
        rest = shorter;
    }
    let follows_verb = rest.len() < plain.len();
    let stem = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| rest.starts_with(beginning));
    if starts(&["upload", "todev", "togpu", "fromhost"])
        || follows_verb && ["in", "up", "input"].contains(&stem)
    {
        return Some(Way::Upload);
    }
    if starts(&["download", "tohost", "tocpu", "fromdev", "fromgpu", "readback"])
        || follows_verb && ["out", "back", "down", "output", "result"].contains(&stem)
    {
        return Some(Way::Download);
    }
    if starts(&["p2p", "ptop", "peercopy", "peertopeer"]) || follows_verb && starts(&["peer"]) {
        return Some(Way::Peer);
    }
    let inside =
        [("H2D", Way::Upload), ("HtoD", Way::Upload), ("D2H", Way::Download), ("DtoH", Way::Download)];
    let is_inside = |name: &str| {
        word.contains(name) || word.to_lowercase().contains(&format!("_{}", name.to_lowercase()))
    };
    pair_of_sides(rest, word).or_else(|| inside.iter().find(|(name, _)| is_inside(name)).map(|(_, way)| *way))
}

fn pair_of_sides(plain: &str, as_written: &str) -> Option<Way> {
    let (from_host, rest) = side(plain)?;
    let linked = rest.strip_prefix("to").or_else(|| rest.strip_prefix('2'));
    let (to_host, suffix) = side(linked.unwrap_or(rest))?;
    // "HDa1" and "HDinput" are copies, but "dgemm" and "hdrFilter" are kernels.
    let is_short = suffix.chars().skip(1).all(|c| c.is_ascii_digit())
        && ["hd", "dh", "dd"].iter().any(|start| plain.strip_prefix(start) == Some(suffix));
    let is_set_off = ["HD", "DH"].iter().any(|start| {
        as_written.strip_prefix(start).is_some_and(|rest| rest.starts_with(|c: char| !c.is_uppercase()))
    });
    let has_arrow = as_written.contains(|c: char| !c.is_alphanumeric() && c != '_');
    (linked.is_some()
        || has_arrow && suffix.bytes().all(|byte| byte.is_ascii_digit())
        || is_short
        || is_set_off)
        .then(|| way(from_host, to_host))?
}

/// What a word does, or two words run together. `None` for a name, which is a kernel's.
pub fn verb(word: &str) -> Option<Verb> {
    let plain = squeezed(word);
    let stem = plain.trim_end_matches(|c: char| c.is_ascii_digit());
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| plain.starts_with(beginning));
    keyword(&plain).or_else(|| way_of(word).map(|way| Verb::Copy(Some(way)))).or(match stem {
        "cb" => Some(Verb::Callback),
        "cpu" | "host" => Some(Verb::HostWork),
        _ if starts(&["callback", "hostfunc", "hostfn"]) => Some(Verb::Callback),
        _ if starts(&["hostwork", "cpuwork", "cpucode", "hostcode", "cpumethod", "cpufunc"]) => {
            Some(Verb::HostWork)
        }
        _ if starts(&["memset"]) => Some(Verb::Memset),
        _ if plain.contains("kernel") => None,
        _ if starts(&COPY_VERBS[..6]) => Some(Verb::Copy(None)),
        _ => None,
    })
}

/// The verbs that are whole words, and no part of a name. They may be written apart: "device sync".
pub fn keyword(words: &str) -> Option<Verb> {
    Some(match squeezed(words).as_str() {
        "record" | "rec" | "recordevent" | "eventrecord" | "event" | "signal" => Verb::Record,
        "wait" | "waits" | "await" | "waitevent" | "waitfor" | "waitforevent" | "eventwait"
        | "streamwait" | "streamwaitevent" => Verb::Wait,
        "sync" | "streamsync" | "eventsync" | "syncevent" | "hostsync" => Verb::Synchronize,
        "devicesync" | "syncdevice" | "syncall" | "threadsync" | "barrier" | "gpusync" => {
            Verb::DeviceSynchronize
        }
        "hostfunction" | "hostcallback" | "launchhostfunc" | "streamaddcallback" | "addcallback" => {
            Verb::Callback
        }
        "hostwork" | "cpuwork" | "hostcode" | "cpucode" => Verb::HostWork,
        "peeraccess" | "enablepeeraccess" | "deviceenablepeeraccess" => Verb::PeerAccess,
        _ => return None,
    })
}

/// "K", "K1", "Ka2", "opA" or "kernel": a word that no one would take for a buffer.
pub fn looks_like_kernel(word: &str) -> bool {
    let plain = squeezed(word);
    let stem = plain.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.starts_with('k') && stem.len() <= 2
        || plain.contains("kernel")
        || stem.starts_with("op") && stem.len() <= 3
}

/// A word of ordinary prose: no digits, no inner capitals and no meaning here.
pub fn is_plain(word: &str) -> bool {
    let is_long =
        word.chars().count() > 2 || ["is", "of", "an", "it", "be", "as", "to", "we"].contains(&word);
    is_long && word.chars().skip(1).all(char::is_lowercase) && verb(word).is_none()
}
