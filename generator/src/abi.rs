//! The description of one ABI.

use crate::files::{self, Error};
use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;

/// Tables of constants by kind, each from name to value.
pub type Tables = IndexMap<String, IndexMap<String, Value>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Abi {
    /// The file's stem.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub is_standard: bool,
    pub title: String,
    pub handle_bytes: usize,
    pub status: StatusLayout,
    pub info: InfoLimits,
    pub fortran: FortranNames,
    /// The lowest keyval that a program gets.
    pub first_keyval: u32,
    /// Whether a generalized request may leave a callback out.
    #[serde(default)]
    pub optional_request_callbacks: bool,
    #[serde(default)]
    pub reads_ignored_datatypes: bool,
    #[serde(default)]
    pub exports: Exports,
    #[serde(default)]
    pub pair_datatypes: Vec<String>,
    #[serde(default)]
    pub recent_datatypes: Vec<String>,
    #[serde(default)]
    pub vendor_datatypes: Vec<String>,
    /// The constants that older releases lack, by a function that came with them.
    #[serde(default)]
    pub gained: IndexMap<String, Vec<String>>,
    /// By kind of handle, where predefined handles are the addresses of objects.
    #[serde(default)]
    pub object_bytes: IndexMap<String, usize>,
    /// Only where a handle's Fortran integer is not the handle itself.
    #[serde(default)]
    pub integers: IndexMap<String, i32>,
    #[serde(default)]
    pub shared: IndexMap<String, (String, i64)>,
    #[serde(default)]
    pub header: IndexMap<String, (String, i64)>,
    pub limits: IndexMap<String, usize>,
    pub handles: Tables,
    pub sentinels: Tables,
    pub constants: Tables,
    pub flags: Tables,
}

/// How a front's C functions differ from the spec's.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exports {
    pub mpix_persistent_collectives: bool,
    pub without_large_constructors: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusLayout {
    pub size: usize,
    pub alignment: usize,
    pub source: usize,
    pub tag: usize,
    pub error: usize,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InfoLimits {
    pub longest_key: usize,
    pub longest_value: usize,
    pub empty_values: bool,
}

/// How the Fortran bindings differ from C, and how `mpi_f08` names its procedures.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FortranNames {
    /// Whether buffers are passed as descriptors, to `_f08ts` procedures.
    pub descriptors: bool,
    /// Functions that take descriptors under an `_f08` name too.
    #[serde(default)]
    pub also_plain: Vec<String>,
    /// What stands for `mpi` in the names of the profiling interface.
    pub twins: Vec<String>,
    /// Another way to name the large-count forms.
    pub large_ending: Option<String>,
    /// What Fortran adds to the predefined keyvals.
    #[serde(default)]
    pub keyval_offset: i32,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(try_from = "toml::Value")]
pub enum Value {
    Number(i64),
    AddressOf(String),
    StoredIn(String),
    Absent,
}

impl TryFrom<toml::Value> for Value {
    type Error = &'static str;

    fn try_from(written: toml::Value) -> Result<Self, Self::Error> {
        match written {
            toml::Value::Integer(number) => Ok(Self::Number(number)),
            toml::Value::String(text) if text == "absent" => Ok(Self::Absent),
            toml::Value::String(text) if text.starts_with('&') => {
                Ok(Self::AddressOf(text[1..].into()))
            }
            toml::Value::String(text) if text.starts_with('*') => {
                Ok(Self::StoredIn(text[1..].into()))
            }
            _ => Err(r#"expected a number, "&symbol", "*symbol" or "absent""#),
        }
    }
}

impl Value {
    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }
}

impl Abi {
    pub(crate) fn load(file: &Path, standard: Option<&Abi>) -> Result<Self, Error> {
        let mut abi: Self = files::read_toml(file)?;
        (abi.name, abi.is_standard) = (files::stem(file), standard.is_none());
        let checked = abi.check_values().and(abi.check_names(standard));
        checked.map_err(|(entry, problem)| Error::in_file(file, &entry, problem))?;
        Ok(abi)
    }

    /// Every table with its section and kind, such as `("handles", "comm")`.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &str, &IndexMap<String, Value>)> {
        let sections = [
            ("handles", &self.handles),
            ("sentinels", &self.sentinels),
            ("constants", &self.constants),
            ("flags", &self.flags),
        ];
        sections.into_iter().flat_map(|(section, tables)| {
            tables.iter().map(move |(kind, table)| (section, kind.as_str(), table))
        })
    }

    /// The kind, name and symbol of each predefined handle that is the address of an object.
    pub fn objects(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.handles.iter().flat_map(|(kind, table)| {
            table.iter().filter_map(move |(name, value)| match value {
                Value::AddressOf(symbol) => Some((kind.as_str(), name.as_str(), symbol.as_str())),
                _ => None,
            })
        })
    }

    fn check_values(&self) -> Result<(), (String, String)> {
        for (section, _, table) in self.tables() {
            for (position, (name, value)) in table.iter().enumerate() {
                let is_symbol = matches!(value, Value::AddressOf(_) | Value::StoredIn(_));
                let twin = table.iter().take(position).find(|other| other.1 == value);
                let problem = match (section, value.number(), twin) {
                    (_, None, _) if self.is_standard => "must be a number".into(),
                    ("constants" | "flags", ..) if is_symbol => "cannot be a symbol".into(),
                    ("constants", Some(n), _) if i32::try_from(n).is_err() => "is no int".into(),
                    ("flags", Some(bits), _) if bits.count_ones() != 1 => "is not one bit".into(),
                    ("sentinels", ..) => continue,
                    (_, _, Some((twin, _))) if *value != Value::Absent => {
                        format!("has the value of {twin}")
                    }
                    _ => continue,
                };
                return Err((name.clone(), problem));
            }
        }
        Ok(())
    }

    /// A vendor's description names exactly what the standard's does, so nothing is forgotten.
    fn check_names(&self, standard: Option<&Abi>) -> Result<(), (String, String)> {
        let Some(standard) = standard else { return Ok(()) };
        let (ours, theirs) = (self.names(), standard.names());
        if let Some((table, name)) = ours.iter().find(|name| !theirs.contains(name)) {
            return Err((name.to_string(), format!("is not in the standard ABI's [{table}]")));
        }
        if let Some((table, name)) = theirs.iter().find(|name| !ours.contains(name)) {
            return Err((name.to_string(), format!("is missing from [{table}]")));
        }
        for (kind, name, _) in self.objects() {
            if !self.integers.contains_key(name) {
                return Err((name.into(), "is missing from [integers]".into()));
            }
            if !self.object_bytes.contains_key(kind) {
                return Err((kind.into(), "is missing from [object_bytes]".into()));
            }
        }
        let is_constant = |name: &&String| self.constants.values().any(|it| it.contains_key(*name));
        if let Some(name) = self.gained.values().flatten().find(|name| !is_constant(name)) {
            return Err((name.clone(), "is in [gained], but is no constant".into()));
        }
        let is_datatype = |name: &&String| self.handles["datatype"].contains_key(*name);
        match self.recent_datatypes.iter().find(|name| !is_datatype(name)) {
            Some(name) => Err((name.clone(), "is not a datatype".into())),
            None => Ok(()),
        }
    }

    fn names(&self) -> Vec<(String, &str)> {
        let limits = self.limits.keys().map(|name| ("limits".into(), name.as_str()));
        let values = self.tables().flat_map(|(section, kind, table)| {
            table.keys().map(move |name| (format!("{section}.{kind}"), name.as_str()))
        });
        limits.chain(values).collect()
    }
}
