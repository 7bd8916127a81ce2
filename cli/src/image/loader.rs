//! Finds libraries as the dynamic loader would, without running it, and writes its cache.

use anympi_backends::elf::Elf;
use anympi_backends::{arch, settings};
use object::read::elf::{Dyn, FileHeader};
use object::{NativeEndian, ReadCache, elf};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::path::{Path, PathBuf};

pub const CACHE: &str = "/etc/ld.so.cache";
const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_BYTES: usize = 48;
const ENTRY_BYTES: usize = 24;
/// What marks a cache's entry as a 64-bit library of this processor.
const NATIVE: u32 = if cfg!(target_arch = "aarch64") { 0xa03 } else { 0x303 };

/// What a file says about the libraries that it needs, and about its own versions.
#[derive(Default)]
pub struct Links {
    pub needed: Vec<String>,
    /// Each is a library and one of its versions.
    pub needed_versions: Vec<(String, String)>,
    pub versions: BTreeSet<String>,
    rpath: Vec<PathBuf>,
    runpath: Vec<PathBuf>,
}

impl Links {
    /// A script has none.
    pub fn of(path: &Path) -> Self {
        Self::read(path).unwrap_or_default()
    }

    fn read(path: &Path) -> Option<Self> {
        let (data, endian) =
            (&ReadCache::new(std::fs::File::open(path).ok()?), NativeEndian::default());
        let header = elf::FileHeader64::<NativeEndian>::parse(data).ok()?;
        let sections = header.sections(endian, data).ok()?;
        let (entries, strings) = sections.dynamic(endian, data).ok()??;
        let strings = sections.strings(endian, data, strings).ok()?;
        let text =
            |at: u32| String::from_utf8_lossy(strings.get(at).unwrap_or_default()).into_owned();
        let tagged = |tag| {
            let entries = entries.iter().filter(move |entry| entry.tag32(endian) == Some(tag));
            entries.filter_map(|entry| entry.val32(endian)).map(text)
        };
        let origin = path.parent()?.to_string_lossy();
        let folders = |tag| {
            let lists =
                tagged(tag).map(|it| it.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin));
            lists.flat_map(|list| Vec::from_iter(std::env::split_paths(&list))).collect()
        };
        let (rpath, runpath) = (folders(elf::DT_RPATH), folders(elf::DT_RUNPATH));
        let mut links =
            Self { needed: tagged(elf::DT_NEEDED).collect(), rpath, runpath, ..Self::default() };
        for (need, names) in sections
            .gnu_verneed(endian, data)
            .ok()?
            .into_iter()
            .flat_map(|it| it.0)
            .map_while(Result::ok)
        {
            let file = text(need.vn_file.get(endian));
            let versions = names.map_while(Result::ok).map(|it| text(it.vna_name.get(endian)));
            links.needed_versions.extend(versions.map(|version| (file.clone(), version)));
        }
        for (_, mut names) in sections
            .gnu_verdef(endian, data)
            .ok()?
            .into_iter()
            .flat_map(|it| it.0)
            .map_while(Result::ok)
        {
            links
                .versions
                .extend(names.next().ok().flatten().map(|it| text(it.vda_name.get(endian))));
        }
        Some(links)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    flags: u32,
    pub name: String,
    pub path: String,
}

impl Entry {
    pub fn new(name: &str, path: &Path) -> Self {
        Self { flags: NATIVE, name: name.into(), path: path.display().to_string() }
    }

    pub fn is_native(&self) -> bool {
        self.flags == NATIVE
    }
}

/// Leaves out the variants for newer processors, whose entries refer to a further table.
fn read_cache(file: &[u8]) -> Vec<Entry> {
    let start = file.windows(MAGIC.len()).position(|window| window == MAGIC);
    let cache = &file[start.unwrap_or(file.len())..];
    let number = |at: usize| Some(u32::from_ne_bytes(*cache.get(at..)?.first_chunk()?));
    let text = |at| {
        Some(CStr::from_bytes_until_nul(cache.get(number(at)? as usize..)?).ok()?.to_string_lossy())
    };
    let places =
        (0..number(MAGIC.len()).unwrap_or(0) as usize).map(|it| HEADER_BYTES + it * ENTRY_BYTES);
    let entries = places.map_while(|at| {
        let entry =
            Entry { flags: number(at)?, name: text(at + 4)?.into(), path: text(at + 8)?.into() };
        Some((number(at + 16)? | number(at + 20)? == 0).then_some(entry))
    });
    entries.flatten().collect()
}

/// The order of the loader's binary search: numbers count as such, and come after other characters.
fn compare(one: &str, other: &str) -> Ordering {
    let keys = |name: &str| {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let key = |run: &[u8]| {
            String::from_utf8_lossy(run)
                .parse::<u64>()
                .map_or((false, run[0].into()), |it| (true, it))
        };
        Vec::from_iter(runs.map(key))
    };
    keys(one).cmp(&keys(other))
}

pub fn write_cache(mut entries: Vec<Entry>) -> Vec<u8> {
    entries.sort_by(|one, other| compare(&other.name, &one.name));
    let (start, mut strings) = (HEADER_BYTES + entries.len() * ENTRY_BYTES, Vec::new());
    let mut table = Vec::new();
    for Entry { flags, name, path } in &entries {
        let [name, path] = [name, path].map(|text| {
            let at = start + strings.len();
            strings.extend(text.bytes().chain([0]));
            at as u32
        });
        table.extend([*flags, name, path, 0, 0, 0]);
    }
    let header = [entries.len() as u32, strings.len() as u32, 0, 0, 0, 0, 0];
    let numbers = header.into_iter().chain(table).flat_map(u32::to_ne_bytes);
    MAGIC.iter().copied().chain(numbers).chain(strings).collect()
}

/// The dynamic loader of the file system that this process sees.
pub struct Loader {
    pub library_path: Vec<PathBuf>,
    /// Those of its cache, and then the rest of the usual folders.
    pub entries: Vec<Entry>,
}

impl Loader {
    pub fn here() -> Self {
        let mut entries = read_cache(&std::fs::read(CACHE).unwrap_or_default());
        entries.retain(|entry| Path::new(&entry.path).exists());
        let native = entries.iter().filter(|entry| entry.is_native());
        let mut known = BTreeSet::from_iter(native.map(|entry| entry.name.clone()));
        let multiarch = format!("lib/{}", arch::MULTIARCH);
        let folders = [&multiarch, "lib64", "lib"]
            .into_iter()
            .flat_map(|it| [format!("/{it}"), format!("/usr/{it}")]);
        for file in
            folders.flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten())
        {
            let name = file.file_name().to_string_lossy().into_owned();
            if name.contains(".so") && known.insert(name.clone()) {
                entries.push(Entry::new(&name, &file.path()));
            }
        }
        Self { library_path: settings::paths("LD_LIBRARY_PATH"), entries }
    }

    /// `inherited` are the RPATHs of the libraries that have led to the asker.
    pub fn find(&self, name: &str, asker: &Links, inherited: &[PathBuf]) -> Option<PathBuf> {
        let rpath = asker.rpath.iter().chain(inherited).filter(|_| asker.runpath.is_empty());
        let listed = rpath.chain(&self.library_path).chain(&asker.runpath).map(|it| it.join(name));
        let cached = self
            .entries
            .iter()
            .filter(|entry| entry.name == name)
            .map(|it| PathBuf::from(&it.path));
        listed.chain(cached).find(|path| Elf::open_backend(path).is_ok())
    }

    /// Adds all that `file` needs, directly or not, to `found`, but for the names that are `left_out`.
    pub fn follow(
        &self,
        file: &Path,
        inherited: &[PathBuf],
        left_out: fn(&str) -> bool,
        found: &mut BTreeMap<String, PathBuf>,
    ) {
        let links = Links::of(file);
        let new = links.needed.iter().filter(|name| !found.contains_key(*name) && !left_out(name));
        let new = Vec::from_iter(
            new.filter_map(|it| Some((it.clone(), self.find(it, &links, inherited)?))),
        );
        found.extend(new.clone());
        let inherited = [&links.rpath, inherited].concat();
        new.iter().for_each(|(_, path)| self.follow(path, &inherited, left_out, found));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_written_in_ldconfigs_order() {
        let entries = read_cache(&std::fs::read(CACHE).unwrap());
        assert!(entries.len() > 10);
        let mut shuffled = entries.clone();
        shuffled.sort_by_key(|entry| entry.name.chars().rev().collect::<String>());
        assert_eq!(read_cache(&write_cache(shuffled)), entries);
    }

    #[test]
    fn versions_are_read() {
        let libc = Loader::here().find("libc.so.6", &Links::default(), &[]).unwrap();
        let (own, versions) =
            (Links::of(&std::env::current_exe().unwrap()), Links::of(&libc).versions);
        let needed =
            Vec::from_iter(own.needed_versions.iter().filter(|(file, _)| file == "libc.so.6"));
        assert!(needed.len() > 3 && needed.iter().all(|(_, version)| versions.contains(version)));
    }
}
