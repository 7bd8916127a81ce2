//! The info object.

use crate::dispatch::arguments::write_text;
use crate::objects::infos::{self, Entries};
use crate::prelude::*;

fn checked<'a>(front: &Front, key: &'a CStr) -> Result<&'a CStr> {
    let longest = front.abi.info.longest_key;
    if (1..=longest).contains(&key.count_bytes()) {
        return Ok(key);
    }
    Err(Error::new(MPI_ERR_INFO_KEY, format!("a key must have 1 to {longest} characters")))
}

/// Sets `flag`, and shows the value if there is one.
#[inline(always)]
fn look_up(
    front: &Front,
    handle: Info,
    key: &CStr,
    flag: &mut c_int,
    look: impl FnOnce(&CString) -> Result,
) -> Result {
    let key = checked(front, key)?;
    let looked = read(front, handle, |entries| entries.get(key).map(look))?;
    *flag = looked.is_some().into();
    looked.unwrap_or(Ok(()))
}

/// `MPI_INFO_ENV` is the backend's, which may hold more than the front allows.
fn read<T>(front: &Front, handle: Info, look: impl FnOnce(&Entries) -> T) -> Result<T> {
    if handle != MPI_INFO_ENV {
        return infos::read(handle, look);
    }
    let mut entries = infos::read(handle, Entries::clone)?;
    infos::keep_what_fits(&mut entries, front.abi);
    Ok(look(&entries))
}

fn room(length: c_int) -> Result<usize> {
    length.try_into().map_err(|_| Error::new(MPI_ERR_ARG, "the buffer's length is negative"))
}

pub fn info_create(new: &mut Info) -> Result {
    *new = infos::create(Entries::default());
    Ok(())
}

pub unsafe fn info_create_env(
    front: &'static Front,
    count: c_int,
    arguments: *mut *mut c_char,
    new: &mut Info,
) -> Result {
    *new = infos::take_from_backend(output(|new| MPI.info_create_env(count, arguments, new))?);
    infos::change(*new, |entries| infos::keep_what_fits(entries, front.abi))
}

pub fn info_dup(front: &'static Front, handle: Info, new: &mut Info) -> Result {
    read(front, handle, Entries::clone).map(|entries| *new = infos::create(entries))
}

pub fn info_free(handle: &mut Info) -> Result {
    infos::free(*handle).map(|()| *handle = MPI_INFO_NULL)
}

pub fn info_set(front: &'static Front, handle: Info, key: &CStr, value: &CStr) -> Result {
    let (key, longest) = (checked(front, key)?, front.abi.info.longest_value);
    if value.count_bytes() > longest {
        let cause = format!("the value of {key:?} has more than {longest} characters");
        return Err(Error::new(MPI_ERR_INFO_VALUE, cause));
    }
    infos::change(handle, |entries| entries.insert(key.into(), value.into())).map(drop)
}

pub fn info_delete(front: &'static Front, handle: Info, key: &CStr) -> Result {
    let key = checked(front, key)?;
    let removed = infos::change(handle, |entries| entries.shift_remove(key))?;
    removed.map(drop).ok_or_else(|| Error::new(MPI_ERR_INFO_NOKEY, format!("{key:?} is not set")))
}

pub fn info_get_nkeys(front: &'static Front, handle: Info, count: &mut c_int) -> Result {
    read(front, handle, |entries| *count = entries.len() as c_int)
}

pub unsafe fn info_get_nthkey(
    front: &'static Front,
    handle: Info,
    index: c_int,
    key: *mut c_char,
) -> Result {
    let found = read(front, handle, |entries| Some(entries.get_index(index as usize)?.0.clone()))?;
    let found = found.ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no key {index}")))?;
    write_text(found.as_bytes(), non_null(key, "key")?, usize::MAX);
    Ok(())
}

pub unsafe fn info_get(
    front: &'static Front,
    handle: Info,
    key: &CStr,
    longest: c_int,
    value: *mut c_char,
    flag: &mut c_int,
) -> Result {
    non_null(value, "value")?;
    info_get_string(
        front,
        handle,
        key,
        &mut (room(longest)? as c_int).saturating_add(1),
        value,
        flag,
    )
}

pub fn info_get_valuelen(
    front: &'static Front,
    handle: Info,
    key: &CStr,
    length: &mut c_int,
    flag: &mut c_int,
) -> Result {
    look_up(front, handle, key, flag, |found| {
        *length = found.count_bytes() as c_int;
        Ok(())
    })
}

#[inline(always)]
pub unsafe fn info_get_string(
    front: &'static Front,
    handle: Info,
    key: &CStr,
    length: &mut c_int,
    value: *mut c_char,
    flag: &mut c_int,
) -> Result {
    let room = room(*length)?;
    look_up(front, handle, key, flag, |found| {
        if room > 0 {
            write_text(found.as_bytes(), non_null(value, "value")?, room);
        }
        *length = found.as_bytes_with_nul().len() as c_int;
        Ok(())
    })
}

pub unsafe fn fill_in_info_create_env(
    count: c_int,
    arguments: *mut *mut c_char,
    new: &mut Info,
) -> Result {
    let count = if arguments.is_null() { 0 } else { count };
    let words = arguments::slice(arguments, count, "argv")?.iter();
    let words: Vec<_> = words.map(|&word| CStr::from_ptr(word).to_bytes()).collect();
    let bytes =
        |(key, value): (&CString, &CString)| (key.as_bytes().to_vec(), value.as_bytes().to_vec());
    let mut entries: Vec<_> = infos::read(MPI_INFO_ENV, |all| all.iter().map(bytes).collect())?;
    if let Some((command, rest)) = words.split_first() {
        entries.push((b"command".into(), command.to_vec()));
        entries.extend((!rest.is_empty()).then(|| (b"argv".into(), rest.join(&b' '))));
    }
    *new = infos::from_texts(entries);
    Ok(())
}
