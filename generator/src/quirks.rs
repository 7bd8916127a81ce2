//! How particular backends behave.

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

/// Stands for all of them in `unusable`.
pub const PERSISTENT_COLLECTIVES: &str = "persistent collectives";
