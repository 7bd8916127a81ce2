//! The standard ABI's constants and sentinels in Fortran, and `mpif.h`.

use crate::Spec;
use crate::emit::header::all_constants;

/// The name and shape of each sentinel, which is alone in a common block named after it.
const SENTINELS: [(&str, &str, &str); 10] = [
    ("BOTTOM", "integer", ""),
    ("IN_PLACE", "integer", ""),
    ("STATUS_IGNORE", "status", ""),
    ("STATUSES_IGNORE", "status", "1"),
    ("ERRCODES_IGNORE", "integer", "1"),
    ("ARGV_NULL", "character", "1"),
    ("ARGVS_NULL", "character", "1,1"),
    ("UNWEIGHTED", "integer", "1"),
    ("WEIGHTS_EMPTY", "integer", "1"),
    ("BUFFER_AUTOMATIC", "integer", ""),
];

/// The predefined callbacks, with their types.
pub fn callbacks(spec: &Spec) -> impl Iterator<Item = (&String, &str)> {
    let all = spec.standard.header.iter();
    all.filter_map(|(name, (c_type, _))| Some((name, c_type.strip_suffix(" *")?)))
}

/// Statements that suit both source forms. With `is_modern`, handles and statuses have derived types.
pub fn declarations(spec: &Spec, is_modern: bool) -> Vec<String> {
    let status = &spec.standard.status;
    let mut lines = Vec::new();
    let mut integer =
        |name: &str, value: i64| lines.push(format!("integer, parameter :: {name} = {value}"));
    for name in ["MPI_ADDRESS_KIND", "MPI_OFFSET_KIND", "MPI_COUNT_KIND"] {
        integer(name, 8);
    }
    integer("MPI_INTEGER_KIND", 4);
    integer("MPI_STATUS_SIZE", status.size as i64 / 4);
    for (name, offset) in
        [("MPI_SOURCE", status.source), ("MPI_TAG", status.tag), ("MPI_ERROR", status.error)]
    {
        integer(name, offset as i64 / 4 + 1);
    }
    for (name, c_type, value) in all_constants(&spec.standard) {
        // Fortran's strings have no terminator.
        let value = value - i64::from(name.starts_with("MPI_MAX_") && name != "MPI_MAX_INFO_VAL");
        lines.push(match c_type.as_str() {
            _ if c_type.ends_with('*')
                || name.starts_with("MPI_T_")
                || name.starts_with("MPI_F_") =>
            {
                continue;
            }
            "MPI_Offset" => format!("integer(8), parameter :: {name} = {value}"),
            handle if is_modern && handle != "int" => {
                format!("type({handle}), parameter :: {name} = {handle}({value})")
            }
            _ => format!("integer, parameter :: {name} = {value}"),
        });
    }
    for name in ["MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"] {
        lines.push(format!("logical, parameter :: {name}=.{is_modern}."));
    }
    for (name, kind, shape) in SENTINELS {
        let (kind, first) = match kind {
            "status" if is_modern => ("type(MPI_Status)", ""),
            "status" => ("integer", "MPI_STATUS_SIZE"),
            _ => (kind, ""),
        };
        let shape =
            Vec::from_iter([first, shape].into_iter().filter(|part| !part.is_empty())).join(",");
        lines.push(format!(
            "{kind} MPI_{name}{}",
            if shape.is_empty() { shape } else { format!("({shape})") }
        ));
        lines.push(format!("common /anympi_{}/ MPI_{name}", name.to_lowercase()));
    }
    if !is_modern {
        lines.extend(callbacks(spec).map(|(name, _)| format!("external {name}")));
    }
    lines
}

pub fn include_file(spec: &Spec) -> String {
    let mut lines = declarations(spec, false);
    for function in super::rules::bound(spec).filter(|function| !function.returns_code()) {
        let (name, kind) = (&function.name, super::rules::result_type(function));
        lines.push(format!("{kind}, external :: {name}, P{name}"));
    }
    let statements: String = lines.iter().map(|line| format!("      {line}\n")).collect();
    format!("! The MPI 5.0 standard ABI in Fortran. Generated from anympi's spec.\n{statements}")
}
