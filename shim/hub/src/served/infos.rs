//! The info object.

use crate::argument::reference_mut;
use crate::crossing::write_text;
use crate::own::info::{self, Entries};
use crate::prelude::*;

fn checked(key: &CStr) -> Result<&CStr> {
    let longest = front().description().info.longest_key;
    if (1..=longest).contains(&key.count_bytes()) {
        return Ok(key);
    }
    Err(Error::new(MPI_ERR_INFO_KEY, format!("a key must have 1 to {longest} characters")))
}

fn value_of(handle: Info, key: &CStr) -> Result<Option<CString>> {
    let key = checked(key)?;
    info::read(handle, |entries| entries.get(key).cloned())
}

fn room(length: c_int) -> Result<usize> {
    length.try_into().map_err(|_| Error::new(MPI_ERR_ARG, "the buffer's length is negative"))
}

pub fn info_create(new: &mut Info) -> Result {
    *new = info::create(Entries::default());
    Ok(())
}

pub unsafe fn info_create_env(count: c_int, arguments: *mut *mut c_char, new: &mut Info) -> Result {
    BACKEND.info_create_env(count, arguments, new).map(|()| *new = info::take_from_backend(*new))
}

pub fn info_dup(handle: Info, new: &mut Info) -> Result {
    info::read(handle, Entries::clone).map(|entries| *new = info::create(entries))
}

pub fn info_free(handle: &mut Info) -> Result {
    info::free(*handle).map(|()| *handle = MPI_INFO_NULL)
}

pub fn info_set(handle: Info, key: &CStr, value: &CStr) -> Result {
    let (key, longest) = (checked(key)?, front().description().info.longest_value);
    if value.count_bytes() > longest {
        let cause = format!("the value of {key:?} has more than {longest} characters");
        return Err(Error::new(MPI_ERR_INFO_VALUE, cause));
    }
    info::change(handle, |entries| entries.insert(key.into(), value.into())).map(drop)
}

pub fn info_delete(handle: Info, key: &CStr) -> Result {
    let key = checked(key)?;
    let removed = info::change(handle, |entries| entries.shift_remove(key))?;
    removed.map(drop).ok_or_else(|| Error::new(MPI_ERR_INFO_NOKEY, format!("{key:?} is not set")))
}

pub fn info_get_nkeys(handle: Info, count: &mut c_int) -> Result {
    info::read(handle, |entries| *count = entries.len() as c_int)
}

pub unsafe fn info_get_nthkey(handle: Info, index: c_int, key: *mut c_char) -> Result {
    let found = info::read(handle, |entries| Some(entries.get_index(index as usize)?.0.clone()))?;
    let found = found.ok_or_else(|| Error::new(MPI_ERR_ARG, format!("there is no key {index}")))?;
    write_text(found.as_bytes(), reference_mut(key, "key")?, usize::MAX);
    Ok(())
}

pub unsafe fn info_get(
    handle: Info,
    key: &CStr,
    longest: c_int,
    value: *mut c_char,
    flag: &mut c_int,
) -> Result {
    reference_mut(value, "value")?;
    info_get_string(handle, key, &mut (room(longest)? as c_int).saturating_add(1), value, flag)
}

pub fn info_get_valuelen(handle: Info, key: &CStr, length: &mut c_int, flag: &mut c_int) -> Result {
    let found = value_of(handle, key)?;
    *flag = found.is_some().into();
    found.into_iter().for_each(|found| *length = found.count_bytes() as c_int);
    Ok(())
}

pub unsafe fn info_get_string(
    handle: Info,
    key: &CStr,
    length: &mut c_int,
    value: *mut c_char,
    flag: &mut c_int,
) -> Result {
    let (room, found) = (room(*length)?, value_of(handle, key)?);
    *flag = found.is_some().into();
    let Some(found) = found else { return Ok(()) };
    if room > 0 {
        write_text(found.as_bytes(), reference_mut(value, "value")?, room);
    }
    *length = found.as_bytes_with_nul().len() as c_int;
    Ok(())
}
