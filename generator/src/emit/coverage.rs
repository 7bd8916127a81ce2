//! The docs page that says how each function is served.

use crate::Spec;
use crate::function::{Fallback, Function, Role};
use std::collections::HashSet;

/// `backends` gives each tested library's short name and the symbols that it exports.
pub fn coverage(spec: &Spec, backends: &[(&str, HashSet<String>)]) -> String {
    let mut page = String::from(include_str!("coverage.md.in"));
    for chapter in spec.functions.chunk_by(|one, next| one.chapter == next.chapter) {
        page += &format!("\n## Functions: {}\n\n", chapter[0].chapter.replace('_', " "));
        page += "| function | served | without the backend's | lacked by |\n|---|---|---|---|\n";
        page.extend(chapter.iter().map(|function| row(function, backends)));
    }
    page
}

fn row(function: &Function, backends: &[(&str, HashSet<String>)]) -> String {
    let name = &function.name;
    let served = match function.traits.role {
        Role::Translated => "translated",
        Role::Hub => "hub",
        Role::Local => return format!("| `{name}` | local | | |\n"),
    };
    let (fallback, needed) = match &function.traits.fallback {
        Fallback::Unsupported | Fallback::FillLarge => ("unsupported".into(), name),
        Fallback::Fill => ("fill-in".into(), name),
        Fallback::FillWithout(other) => (format!("fill-in, also without `{other}`"), other),
        Fallback::As(other) => (format!("as `{other}`"), name),
        Fallback::Repeats(other) => (format!("`MPIX_` twin, or repeats `{other}`"), name),
        Fallback::Answers(code) => (format!("answers `{code}`"), name),
        Fallback::Narrow => ("narrowed".into(), name),
    };
    let lacking = backends.iter().filter(|(_, exports)| !exports.contains(needed));
    let lacking: Vec<_> = lacking.map(|(backend, _)| *backend).collect();
    format!("| `{name}` | {served} | {fallback} | {} |\n", lacking.join(", "))
}
