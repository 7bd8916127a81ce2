//! The `mpi.h` of the standard ABI.

use crate::Spec;
use crate::abi::Abi;
use crate::function::{Function, Param};
use crate::kind::{self, Class};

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

fn constants(standard: &Abi) -> String {
    let kinds = kind::all(standard);
    let mut text = String::new();
    for (section, kind_name, table) in standard.tables() {
        let kind = kinds.iter().find(|kind| kind.name == kind_name).expect("tables have kinds");
        let current = table.iter().filter(|(name, _)| !standard.removed.contains(name));
        let values = current.map(|(name, value)| (name, value.number().unwrap_or_default()));
        let c_type = if kind.is_address() { format!("{} *", kind.c) } else { kind.c.clone() };
        text += "\n";
        if section == "handles" {
            text += &format!("typedef struct MPI_ABI_{} *{c_type};\n", kind.rust);
        }
        if kind.class == Class::Constant && c_type != "int" {
            let members: Vec<_> =
                values.map(|(name, value)| format!("    {name} = {value}")).collect();
            text += &format!("typedef enum {c_type} {{\n{}\n}} {c_type};\n", members.join(",\n"));
        } else {
            text.extend(values.map(|(name, value)| define(name, &c_type, value)));
        }
    }
    text += "\n";
    text.extend(standard.limits.iter().map(|(name, value)| define(name, "int", *value as i64)));
    text += "\n";
    let others = standard.shared.iter().chain(&standard.header);
    text.extend(others.map(|(name, (c_type, value))| define(name, c_type, *value)));
    text
}

fn prototype(function: &Function, name: &str) -> String {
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
