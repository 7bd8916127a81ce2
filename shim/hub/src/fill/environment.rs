//! Queries about the environment, Fortran and the tool interface's events.

use crate::own::info::{self, Entries};
use crate::prelude::*;

pub fn get_hw_resource_info(new: &mut Info) -> Result {
    *new = info::create(Entries::default());
    Ok(())
}

pub unsafe fn info_create_env(count: c_int, arguments: *mut *mut c_char, new: &mut Info) -> Result {
    let count = if arguments.is_null() { 0 } else { count };
    let words = crate::argument::slice(arguments, count, "argv")?.iter();
    let words: Vec<_> = words.map(|&word| CStr::from_ptr(word).to_bytes()).collect();
    let bytes =
        |(key, value): (&CString, &CString)| (key.as_bytes().to_vec(), value.as_bytes().to_vec());
    let mut entries: Vec<_> = info::read(MPI_INFO_ENV, |all| all.iter().map(bytes).collect())?;
    if let Some((command, rest)) = words.split_first() {
        entries.push((b"command".into(), command.to_vec()));
        entries.extend((!rest.is_empty()).then(|| (b"argv".into(), rest.join(&b' '))));
    }
    *new = info::from_texts(entries);
    Ok(())
}

/// gfortran's true is 1 and its false 0, in a little-endian integer of any size.
pub unsafe fn abi_get_fortran_booleans(
    size: c_int,
    truth: *mut c_void,
    falsity: *mut c_void,
    is_set: &mut c_int,
) -> Result {
    if ![1, 2, 4, 8, 16].contains(&size) {
        return Err(Error::new(MPI_ERR_ARG, format!("no logical has {size} bytes")));
    }
    for (place, value) in [(truth, 1u128), (falsity, 0)] {
        let bytes = crate::argument::slice_mut(place.cast::<u8>(), size, "a logical")?;
        bytes.copy_from_slice(&value.to_le_bytes()[..size as usize]);
    }
    *is_set = 1;
    Ok(())
}

fn fixed() -> Result {
    Err(Error::new(MPI_ERR_ABI, "Fortran's types are set already, as gfortran has them"))
}

pub fn abi_set_fortran_booleans(_: c_int, _: *mut c_void, _: *mut c_void) -> Result {
    fixed()
}

pub fn abi_set_fortran_info(_: Info) -> Result {
    fixed()
}

/// There are no events to offer. The backend still says whether the interface is initialised.
pub fn t_event_get_num(count: &mut c_int) -> Result {
    BACKEND.t_category_get_num(&mut 0).map(|()| *count = 0)
}

pub use t_event_get_num as t_source_get_num;

pub fn t_category_get_num_events(category: c_int, count: &mut c_int) -> Result {
    let categories = crate::argument::output(|count| BACKEND.t_category_get_num(count))?;
    *count = 0;
    crate::errors::raised(if (0..categories).contains(&category) {
        MPI_SUCCESS
    } else {
        MPI_T_ERR_INVALID_INDEX
    })
}

pub fn t_category_get_events(category: c_int, _: c_int, _: *mut c_int) -> Result {
    t_category_get_num_events(category, &mut 0)
}
