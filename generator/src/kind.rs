//! What a parameter means, which decides its types and how it is translated.

use crate::abi::Abi;

#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub name: String,
    /// The C type of one value; for [`Kind::is_address`], of what it points to.
    pub c: String,
    /// The canonical Rust type, likewise.
    pub rust: String,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// The same in every ABI.
    Plain,
    /// Memory that we never look into.
    Memory,
    /// An address or offset for which each ABI has special values.
    Sentinel,
    /// An integer for which each ABI has its own constants.
    Constant,
    Handle,
    /// An info object of the hub's, of which the backend gets a copy.
    Hints,
    /// The same, where an entry that the backend cannot hold is an error.
    Directives,
    String,
    Status,
    Callback,
}

/// Kinds that are wider in a function's large-count form: name, usual kind, large kind.
pub const WIDENING: [(&str, &str, &str); 3] =
    [("count", "int", "large"), ("disp", "int", "aint"), ("bytes", "aint", "large")];

const FIXED: &[(&str, &str, &str, Class)] = &[
    ("int", "int", "c_int", Class::Plain),
    ("logical", "int", "c_int", Class::Plain),
    ("index", "int", "c_int", Class::Plain),
    // No wildcard is allowed, and every library refuses a negative tag.
    ("send_tag", "int", "Tag", Class::Plain),
    ("fint", "MPI_Fint", "c_int", Class::Plain),
    ("aint", "MPI_Aint", "Aint", Class::Plain),
    ("offset", "MPI_Offset", "i64", Class::Plain),
    ("large", "MPI_Count", "Count", Class::Plain),
    ("double", "double", "f64", Class::Plain),
    ("pointer", "void *", "*mut c_void", Class::Plain),
    ("attribute", "void *", "*mut c_void", Class::Plain),
    ("text", "const char *", "*const c_char", Class::Plain),
    ("arguments", "char **", "*mut *mut c_char", Class::Plain),
    ("argument_lists", "char ***", "*mut *mut *mut c_char", Class::Plain),
    ("ranges", "int (*)[3]", "*mut [c_int; 3]", Class::Plain),
    ("t_enum", "MPI_T_enum", "*mut c_void", Class::Plain),
    ("cvar", "MPI_T_cvar_handle", "*mut c_void", Class::Plain),
    ("pvar_session", "MPI_T_pvar_session", "*mut c_void", Class::Plain),
    ("event_registration", "MPI_T_event_registration", "*mut c_void", Class::Plain),
    ("event_instance", "MPI_T_event_instance", "*mut c_void", Class::Plain),
    ("buffer", "void", "c_void", Class::Memory),
    ("callers_status", "MPI_Status", "c_void", Class::Memory),
    ("collective_buffer", "void", "CollectiveBuffer", Class::Sentinel),
    ("attached_buffer", "void", "AttachedBuffer", Class::Sentinel),
    ("weights", "int", "Weights", Class::Sentinel),
    ("detached_buffer", "void *", "AttachedBuffer", Class::Sentinel),
    ("view_displacement", "MPI_Offset", "ViewDisplacement", Class::Sentinel),
    ("pvar", "MPI_T_pvar_handle", "Pvar", Class::Sentinel),
    ("error_code", "int", "Code", Class::Constant),
    ("tool_code", "int", "Code", Class::Constant),
    ("cb_safety", "MPI_T_cb_safety", "CbSafety", Class::Constant),
    ("source_order", "MPI_T_source_order", "SourceOrder", Class::Constant),
    ("info", "MPI_Info", "Info", Class::Hints),
    ("directives", "MPI_Info", "Info", Class::Directives),
    ("info_object", "MPI_Info", "Info", Class::Handle),
    ("string", "char", "c_char", Class::String),
    ("status", "MPI_Status", "Status", Class::Status),
];

impl Kind {
    fn new(name: &str, c: &str, rust: &str, class: Class) -> Self {
        Self { name: name.into(), c: c.into(), rust: rust.into(), class }
    }

    /// Whether the argument is an address whatever its direction, which then only decides `const`.
    pub fn is_address(&self) -> bool {
        match self.class {
            Class::Memory | Class::String | Class::Status => true,
            Class::Sentinel => self.c == "void" || self.c == "int",
            _ => false,
        }
    }

    pub fn is_translated(&self) -> bool {
        !matches!(self.class, Class::Plain | Class::Memory | Class::String | Class::Callback)
    }

    pub fn is_handle(&self) -> bool {
        matches!(self.class, Class::Handle | Class::Hints | Class::Directives)
    }
}

/// The fixed kinds, and one for each table of handles or constants in the standard ABI.
pub(crate) fn all(standard: &Abi) -> Vec<Kind> {
    let fixed = FIXED.iter().map(|&(name, c, rust, class)| Kind::new(name, c, rust, class));
    let handles = standard.handles.keys().map(|name| {
        Kind::new(name, &format!("MPI_{}", camel_case(name)), &camel_case(name), Class::Handle)
    });
    let constants = (standard.constants.keys().chain(standard.flags.keys()))
        .map(|name| Kind::new(name, "int", &camel_case(name), Class::Constant));
    fixed.chain(handles).chain(constants).collect()
}

pub(crate) fn callback(name: &str) -> Kind {
    Kind::new(name, &format!("{name} *"), "Callback", Class::Callback)
}

pub fn camel_case(name: &str) -> String {
    let words = name.split('_').filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}
