//! The form that an ABI's description takes at run time.

use crate::{ConstantKind, Datatype, HandleKind, Limits, Pair, Pairs, SentinelKind};
use std::ffi::CStr;

#[derive(Clone)]
pub struct Description {
    pub title: &'static str,
    pub is_standard: bool,
    pub handle_bytes: usize,
    /// The lowest keyval that a program gets.
    pub first_keyval: i32,
    /// Whether a generalized request may leave a callback out.
    pub optional_request_callbacks: bool,
    /// Whether its libraries may look into a datatype that they should ignore.
    pub reads_ignored_datatypes: bool,
    /// Datatypes of two parts, which are aligned to half their extent.
    pub pair_datatypes: &'static [Datatype],
    pub status: StatusLayout,
    pub info: InfoLimits,
    pub limits: Limits,
    /// What Fortran adds to the predefined keyvals.
    pub fortran_keyval_offset: i32,
    /// Datatypes that only releases with `MPI_Abi_get_fortran_info` can be asked about.
    pub recent_datatypes: &'static [Datatype],
    /// Datatypes that have a value here although no library with this ABI has them.
    pub foreign_datatypes: &'static [Datatype],
    /// Every description lists these in the same order.
    pub handles: &'static [Named<HandleKind>],
    pub sentinels: &'static [Named<SentinelKind>],
    pub(crate) constants: &'static [Pairs],
    /// The names of the constants that older releases lack, by a function that came with them.
    pub(crate) gained: &'static [(&'static CStr, &'static [&'static str])],
}

/// Sizes and offsets in bytes.
#[derive(Clone, Copy)]
pub struct StatusLayout {
    pub size: usize,
    pub alignment: usize,
    pub source: usize,
    pub tag: usize,
    pub error: usize,
}

#[derive(Clone, Copy)]
pub struct InfoLimits {
    pub longest_key: usize,
    pub longest_value: usize,
    pub empty_values: bool,
}

/// A predefined handle or a sentinel.
pub struct Named<Kind> {
    pub name: &'static str,
    pub kind: Kind,
    pub canonical: usize,
    pub source: Source,
    /// A handle's value in Fortran.
    pub integer: i32,
}

/// Where an ABI gets a value from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Number(usize),
    AddressOf(&'static CStr),
    StoredIn(&'static CStr),
    Absent,
}

impl Description {
    /// The same for one release, without the constants that came after it. Its tables are never freed.
    pub fn of_release(&self, exports: impl Fn(&CStr) -> bool) -> Self {
        let later = self.gained.iter().filter(|(function, _)| !exports(function));
        let later = Vec::from_iter(later.flat_map(|(_, names)| *names));
        let is_later = |pair: &Pair| later.contains(&&pair.name);
        let known =
            |pair: &Pair| Pair { encoded: pair.encoded.filter(|_| !is_later(pair)), ..*pair };
        let constants = self.constants.iter().map(|&pairs| match pairs.0.iter().any(is_later) {
            true => Pairs(Vec::from_iter(pairs.0.iter().map(known)).leak()),
            false => pairs,
        });
        Self { constants: Vec::from_iter(constants).leak(), ..self.clone() }
    }

    /// Whether some releases lack a constant of this kind.
    pub const fn has_gained(&self, kind: ConstantKind) -> bool {
        let mut groups = self.gained;
        while let [(_, names), later @ ..] = groups {
            let mut names = *names;
            while let [name, others @ ..] = names {
                if self.constants(kind).has(name) {
                    return true;
                }
                names = others;
            }
            groups = later;
        }
        false
    }

    pub const fn constants(&self, kind: ConstantKind) -> &'static Pairs {
        &self.constants[kind as usize]
    }

    pub const fn handle(&self, canonical: usize) -> Option<&'static Named<HandleKind>> {
        let mut index = 0;
        while index < self.handles.len() {
            if self.handles[index].canonical == canonical {
                return Some(&self.handles[index]);
            }
            index += 1;
        }
        None
    }

    /// The position of the first sentinel of this kind.
    pub const fn sentinel(&self, kind: SentinelKind) -> usize {
        let mut index = 0;
        while self.sentinels[index].kind as usize != kind as usize {
            index += 1;
        }
        index
    }

    /// The size of a handle of this kind.
    pub const fn bytes_of(&self, kind: HandleKind) -> usize {
        if matches!(kind, HandleKind::File) { size_of::<usize>() } else { self.handle_bytes }
    }

    /// This ABI's value for a canonical one.
    pub fn encode(&self, kind: ConstantKind, canonical: i32) -> i32 {
        let pairs = self.constants(kind);
        if kind.is_flags() {
            pairs.flags().convert(canonical, true)
        } else {
            pairs.encode(canonical)
        }
    }

    /// The canonical value for one of this ABI's.
    pub fn decode(&self, kind: ConstantKind, encoded: i32) -> i32 {
        let pairs = self.constants(kind);
        if kind.is_flags() { pairs.flags().convert(encoded, false) } else { pairs.decode(encoded) }
    }
}
