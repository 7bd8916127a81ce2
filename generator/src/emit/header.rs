//! The `mpi.h` of the standard ABI.

use crate::Spec;
use crate::abi::Abi;
use crate::function::{Function, Param};
use crate::kind::{self, Class, Kind};

pub fn header(spec: &Spec) -> String {
    let callbacks = spec.callbacks.iter().map(|callback| {
        format!("typedef {};\n", prototype(callback, &format!("({})", callback.name)))
    });
    let functions = ["", "P"].into_iter().flat_map(|prefix| {
        let declare = move |f: &Function| prototype(f, &format!("{prefix}{}", f.name)) + ";\n";
        spec.functions.iter().filter(|function| !function.traits.vendor).map(declare)
    });
    include_str!("mpi.h.in")
        .replace("@CONSTANTS@", &constants(&spec.standard))
        .replace("@CALLBACKS@", &callbacks.collect::<String>())
        .replace("@FUNCTIONS@", &functions.collect::<String>())
}

fn define(name: &str, c_type: &str, value: i64) -> String {
    match c_type {
        "int" if value < 0 => format!("#define {name} ({value})\n"),
        "int" => format!("#define {name} {value}\n"),
        _ => format!("#define {name} (({c_type}){value})\n"),
    }
}

/// The name, C type and value of every constant, in the header's order.
pub fn all_constants(standard: &Abi) -> Vec<(&str, String, i64)> {
    let (kinds, mut all) = (kind::all(standard), Vec::new());
    for (_, kind_name, table) in standard.tables() {
        let kind = kinds.iter().find(|kind| kind.name == kind_name).expect("tables have kinds");
        let c_type = if kind.is_address() { format!("{} *", kind.c) } else { kind.c.clone() };
        let current = table.iter().filter(|(name, _)| !standard.vendor_datatypes.contains(name));
        all.extend(current.map(|(name, value)| {
            (name.as_str(), c_type.clone(), value.number().unwrap_or_default())
        }));
    }
    all.extend(
        standard.limits.iter().map(|(name, &value)| (name.as_str(), "int".into(), value as i64)),
    );
    let others = standard.shared.iter().chain(&standard.header);
    all.extend(others.map(|(name, (c_type, value))| (name.as_str(), c_type.clone(), *value)));
    all
}

fn constants(standard: &Abi) -> String {
    let (kinds, mut text) = (kind::all(standard), String::from("\n"));
    for kind in kinds.iter().filter(|kind| standard.handles.contains_key(&kind.name)) {
        if !text.contains(&format!("*{};", kind.c)) {
            text += &format!("typedef struct MPI_ABI_{} *{};\n", kind.rust, kind.c);
        }
    }
    for group in all_constants(standard).chunk_by(|one, next| one.1 == next.1) {
        let c_type = &group[0].1;
        let is_enum = |kind: &Kind| kind.class == Class::Constant && kind.c == *c_type;
        text += "\n";
        if c_type != "int" && kinds.iter().any(is_enum) {
            let members: Vec<_> =
                group.iter().map(|(name, _, value)| format!("    {name} = {value}")).collect();
            text += &format!("typedef enum {c_type} {{\n{}\n}} {c_type};\n", members.join(",\n"));
        } else {
            text.extend(group.iter().map(|(name, _, value)| define(name, c_type, *value)));
        }
    }
    text
}

pub fn prototype(function: &Function, name: &str) -> String {
    let mut params: Vec<_> = function.params.iter().map(declaration).collect();
    if function.traits.variadic {
        params.push("...".into());
    } else if params.is_empty() {
        params.push("void".into());
    }
    let returns = function.returns.as_ref().map_or("void", |kind| &kind.c);
    format!("{returns} {name}({})", params.join(", "))
}

fn declaration(param: &Param) -> String {
    let (c_type, name) = (param.c_type(), &param.name);
    match c_type.strip_suffix('*') {
        // An array would make compilers warn about MPI_STATUSES_IGNORE and MPI_ERRCODES_IGNORE.
        Some(_) => format!("{c_type}{name}"),
        None if c_type.contains("(*)") => c_type.replace("(*)", &format!("(*{name})")),
        None => format!("{c_type} {name}"),
    }
}
