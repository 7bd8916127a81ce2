//! How particular backends behave.

use crate::function::Function;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quirk {
    pub effect: String,
    pub evidence: String,
    /// A backend has the quirk if any of these holds.
    pub when: Vec<Condition>,
    /// Functions that such a backend is taken to lack.
    #[serde(default)]
    pub unusable: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub vendors: Option<Vec<String>>,
    pub from: Option<[u32; 2]>,
    pub before: Option<[u32; 2]>,
    pub lacks: Option<String>,
}

/// Whether an entry of `unusable` means this function.
pub fn means(entry: &str, function: &Function) -> bool {
    match entry.split_once('*') {
        _ if entry == "persistent collectives" => function.is_persistent_collective(),
        Some((start, end)) => function.name.starts_with(start) && function.name.ends_with(end),
        None => function.name == entry,
    }
}
