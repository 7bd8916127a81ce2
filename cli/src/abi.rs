//! `anympi abi`.

use anyhow::Result;
use serde::Deserialize;
use std::fmt::Write;

const JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/abi.json"));

#[derive(Deserialize)]
struct Abi {
    types: Vec<Type>,
    constants: Vec<Constant>,
    callbacks: Vec<Signature>,
    functions: Vec<Signature>,
}

#[derive(Deserialize)]
struct Type {
    name: String,
    size: usize,
    alignment: usize,
}

#[derive(Deserialize)]
struct Constant {
    name: String,
    r#type: String,
    value: i64,
}

#[derive(Deserialize)]
struct Signature {
    name: String,
    prototype: String,
}

pub fn function_names() -> Result<Vec<String>> {
    Ok(serde_json::from_str::<Abi>(JSON)?.functions.into_iter().map(|one| one.name).collect())
}

pub fn abi(json: bool) -> Result<()> {
    if json {
        return crate::output::print(JSON);
    }
    let (abi, mut text) = (serde_json::from_str::<Abi>(JSON)?, String::new());
    for Type { name, size, alignment } in abi.types {
        writeln!(text, "type {name}: size {size}, alignment {alignment}")?;
    }
    for Constant { name, r#type, value } in abi.constants {
        writeln!(text, "constant {name}: {type} = {value}")?;
    }
    for (word, signatures) in [("callback", abi.callbacks), ("function", abi.functions)] {
        signatures.iter().try_for_each(|one| writeln!(text, "{word} {}", one.prototype))?;
    }
    crate::output::print(text)
}
