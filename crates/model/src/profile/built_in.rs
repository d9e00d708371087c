use super::Profile;

pub fn all() -> Vec<Profile> {
    Vec::new()
}
