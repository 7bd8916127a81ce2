//! What the name of a library or symbol means. The lists are those of `spec/libraries.toml`.

use crate::{Family, Image};

#[derive(Clone, Copy)]
pub struct Words(&'static [&'static str]);

/// One of a vendor's libraries, such as its Fortran binding, under all its names.
pub struct Part {
    pub family: Family,
    pub is_c_library: bool,
    /// What a front's folder holds.
    pub files: Words,
    pub patterns: Words,
}

include!(concat!(env!("OUT_DIR"), "/names.rs"));

pub enum Meaning {
    Part(&'static Part),
    /// Plain `libmpi.so`, which every vendor has.
    AnyFamily,
    /// `libmpi.so.0`, which is also the name of libraries that have nothing to do with MPI.
    Perhaps(&'static Part),
}

impl Words {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().copied()
    }

    pub fn start(self, symbol: &[u8]) -> bool {
        // Most differ in the first letter, and a call of `memcmp` costs more than that.
        self.iter()
            .map(str::as_bytes)
            .any(|it| it.first() == symbol.first() && symbol.starts_with(it))
    }

    /// The first that stands for this file.
    pub fn matching(self, path: &[u8]) -> Option<&'static str> {
        let name = Soname::of(path)?;
        // This spares most patterns from being taken apart.
        let starts_alike = |pattern: &&str| {
            pattern.bytes().zip(name.stem).take_while(|it| it.0 != b'*').all(|(a, &b)| a == b)
        };
        let covers =
            |pattern: &&str| Soname::of(pattern.as_bytes()).is_some_and(|it| it.covers(name));
        self.iter().filter(starts_alike).find(covers)
    }
}

/// `libmpi.so.40.30.4` has the stem `libmpi` and the version `40`.
#[derive(Clone, Copy)]
struct Soname<'a> {
    stem: &'a [u8],
    version: Option<&'a [u8]>,
}

impl<'a> Soname<'a> {
    fn of(path: &'a [u8]) -> Option<Self> {
        let name = file_name(path);
        let end = name.iter().rposition(|byte| !byte.is_ascii_digit() && *byte != b'.')? + 1;
        let version = name[end..].split(|&byte| byte == b'.').nth(1);
        Some(Self { stem: name[..end].strip_suffix(b".so")?, version })
    }

    /// A `*` stands for any text, and a missing version on either side for any version.
    fn covers(self, name: Soname) -> bool {
        let mut halves = self.stem.splitn(2, |&byte| byte == b'*');
        let rest = halves.next().and_then(|start| name.stem.strip_prefix(start));
        let fits = |rest: &[u8]| halves.next().map_or(rest.is_empty(), |end| rest.ends_with(end));
        rest.is_some_and(fits) && self.version.zip(name.version).is_none_or(|(a, b)| a == b)
    }
}

pub fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

/// A quick first look.
pub fn may_be_mpi(path: &[u8]) -> bool {
    file_name(path).windows(3).any(|letters| matches!(letters, b"mpi"))
}

/// `None` for a library that no front stands in for.
pub fn meaning(path: &[u8]) -> Option<Meaning> {
    if !may_be_mpi(path) {
        return None;
    }
    let by = |names: fn(&Part) -> Words| PARTS.iter().find(|it| names(it).matching(path).is_some());
    let part = by(|part| part.files).or_else(|| by(|part| part.patterns))?;
    Some(match Soname::of(path)? {
        Soname { stem: b"libmpi", version: None } => Meaning::AnyFamily,
        Soname { stem: b"libmpi", version: Some(b"0") } => Meaning::Perhaps(part),
        _ => Meaning::Part(part),
    })
}

/// The same, where the name alone tells.
fn part(path: &[u8]) -> Option<&'static Part> {
    match meaning(path)? {
        Meaning::Part(part) => Some(part),
        _ => None,
    }
}

/// Whether a symbol is MPI's in any binding or vendor.
pub fn is_of_mpi(symbol: &[u8]) -> bool {
    Words(&["MPI", "PMPI", "mpi_", "pmpi_", "ompi_", "OMPI_", "__mpi_"]).start(symbol)
        || EXTENSION_SYMBOLS.start(symbol)
}

/// Such as `MPI_Send`, but not Fortran's `MPI_SEND` or a constant. Only the start of the name is read.
pub fn is_c_function(symbol: &[u8]) -> bool {
    let rest = symbol.strip_prefix(b"P").unwrap_or(symbol).strip_prefix(b"MPI_");
    matches!(rest, Some([b'A'..=b'Z', b'a'..=b'z', ..] | [b'T', b'_', b'a'..=b'z', ..]))
}

/// A procedure of MPI's under the name that most Fortran compilers give it.
pub fn is_fortran_procedure(name: &[u8]) -> bool {
    Words(&["mpi_", "pmpi_"]).start(name) && name.ends_with(b"_")
}

/// The ABI that a library is linked to, if it also calls MPI.
pub fn abi_called_by(image: &Image) -> Option<Family> {
    let linked = image.needed().find_map(part)?.family;
    image.imports().any(|symbol| is_of_mpi(symbol.text)).then_some(linked)
}

impl Part {
    /// The file in the front's folder that stands in for `path`.
    pub fn file_for(&self, path: &[u8]) -> &'static str {
        self.files.matching(path).or(self.files.iter().next()).unwrap_or_default()
    }
}

impl Family {
    pub fn c_library(self) -> &'static Part {
        PARTS.iter().find(|part| part.family == self).expect("the spec names each front")
    }

    pub fn soname(self) -> &'static str {
        self.c_library().file_for(b"")
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::format;

    fn answer(path: &str) -> Option<(Family, &'static str)> {
        part(path.as_bytes()).map(|part| (part.family, part.file_for(path.as_bytes())))
    }

    #[test]
    fn vendors_names_lead_to_their_fronts() {
        for (name, family, file) in [
            ("/opt/x.so.12/libmpi.so.40.30.4", Family::Openmpi, "libmpi.so.40"),
            ("libmpi-5b1c7f2e.so.40.40.7", Family::Openmpi, "libmpi.so.40"),
            ("libmpi_mpifh.so", Family::Openmpi, "libmpi_mpifh.so.40"),
            ("libmpich.so", Family::Mpich, "libmpich.so.12"),
            ("libmpi_gnu_123.so.12", Family::Mpich, "libmpi.so.12"),
            ("libmpifort_nvidia.so.12", Family::Mpich, "libmpifort.so.12"),
            ("libmpifort.so.0", Family::Mpich, "libmpifort.so.12"),
            ("libmpifort_abi.so", Family::Standard, "libmpifort_abi.so.1"),
            ("libpmpi_abi.so.1", Family::Standard, "libpmpi_abi.so.1"),
        ] {
            assert_eq!(answer(name), Some((family, file)), "{name}");
        }
        assert!(matches!(meaning(b"./libmpi.so"), Some(Meaning::AnyFamily)));
        assert!(matches!(meaning(b"libmpi.so.0.0.0"), Some(Meaning::Perhaps(_))));
    }

    #[test]
    fn other_names_are_left_alone() {
        let names = "libmpi.so.20 libmpi.so.400 libmpi_gtl_cuda.so.0 libmpiP.so libmpir.so.23 \
                     libhdf5_mpich.so.12 libmpi.so.12/libz.so libmpi.so.12.bak libmpi.a mpi";
        for name in names.split(' ') {
            assert!(meaning(name.as_bytes()).is_none(), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn folders_and_minor_versions_do_not_matter(folder in "(.*/)?", minor in "(\\.[0-9]{1,3}){0,3}") {
            for (part, file) in PARTS.iter().flat_map(|it| it.files.iter().map(move |file| (it, file))) {
                prop_assert_eq!(answer(&format!("{folder}{file}{minor}")), Some((part.family, file)));
            }
        }
    }
}
