//! Info objects. They work before init, and hold what the front allows whatever the backend does.

use super::emulated;
use crate::prelude::*;
use crate::support::Slab;

/// In the order in which keys were first set.
pub type Entries = indexmap::IndexMap<CString, CString, rustc_hash::FxBuildHasher>;

static INFOS: Lock<Slab<Entries>> = Lock::new(Slab::new());

pub fn create(entries: Entries) -> Info {
    emulated::handle(INFOS.lock().insert(entries))
}

pub fn from_texts<K: Into<Vec<u8>>, V: Into<Vec<u8>>>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Info {
    let entry = |(key, value)| CString::new(key).ok().zip(CString::new(value).ok());
    create(pairs.into_iter().filter_map(entry).collect())
}

fn invalid() -> Error {
    Error::new(MPI_ERR_INFO, "the info object is null, freed or not to be changed")
}

pub fn free(info: Info) -> Result {
    INFOS.lock().remove(emulated::index(info)).map(drop).ok_or_else(invalid)
}

pub fn change<T>(info: Info, edit: impl FnOnce(&mut Entries) -> T) -> Result<T> {
    INFOS.lock().get_mut(emulated::index(info)).map(edit).ok_or_else(invalid)
}

pub fn read<T>(info: Info, look: impl FnOnce(&Entries) -> T) -> Result<T> {
    match info {
        MPI_INFO_ENV if has_world() => Ok(look(&read_from_backend(info)?)),
        MPI_INFO_ENV => Ok(look(&Entries::default())),
        _ => change(info, |entries| look(entries)),
    }
}

/// A hint's value, if there is an info object and it has the key.
pub fn hint(info: Info, key: &CStr) -> Result<Option<CString>> {
    if info == MPI_INFO_NULL { Ok(None) } else { read(info, |entries| entries.get(key).cloned()) }
}

fn holds(abi: &Description, key: &CStr, value: &CStr) -> bool {
    key.count_bytes() <= abi.info.longest_key && value.count_bytes() <= abi.info.longest_value
}

/// The program's buffers are sized by its front's limits.
pub fn keep_what_fits(entries: &mut Entries, abi: &Description) {
    entries.retain(|key, value| holds(abi, key, value));
}

/// Gives a handle of the backend's, which the caller frees.
pub fn copy_to_backend(info: Info, strict: bool) -> Result<Info> {
    let abi = backend().abi();
    let mut entries = read(info, Entries::clone)?;
    let fits = |key: &CStr, value: &CStr| {
        holds(abi, key, value) && (abi.info.empty_values || !value.is_empty())
    };
    if strict && let Some((key, _)) = entries.iter().find(|(key, value)| !fits(key, value)) {
        return Err(Error::new(MPI_ERR_INFO_VALUE, format!("the backend cannot hold {key:?}")));
    }
    entries.retain(|key, value| fits(key, value));
    let copy = output(|copy| MPI.info_create(copy))?;
    entries.iter().try_for_each(|(key, value)| MPI.info_set(copy, key, value)).map(|()| copy)
}

fn read_from_backend(info: Info) -> Result<Entries> {
    let mut entries = Entries::default();
    for index in 0..output(|count| MPI.info_get_nkeys(info, count))? {
        let mut key = [0; STANDARD.limits.max_info_key + 1];
        let mut value = [0; STANDARD.limits.max_info_val + 1];
        // SAFETY: no ABI has longer keys or values than the standard's, and both end in a zero.
        let (key, value) = unsafe {
            MPI.info_get_nthkey(info, index, key.as_mut_ptr())?;
            let (key, room) = (CStr::from_ptr(key.as_ptr()), value.len() as c_int - 1);
            MPI.info_get(info, key, room, value.as_mut_ptr(), &mut 0)?;
            (key, CStr::from_ptr(value.as_ptr()))
        };
        entries.insert(key.into(), value.into());
    }
    Ok(entries)
}

/// Replaces an info object that the backend has made by one of ours.
pub fn take_from_backend(mut info: Info) -> Info {
    if info.is_predefined() || info.is_emulated() {
        return info;
    }
    let entries = read_from_backend(info).unwrap_or_default();
    let _ = MPI.info_free(&mut info);
    create(entries)
}
