//! What the library says of itself and of the machine.

use crate::dispatch::arguments::write_text;
use crate::objects::infos::{self, Entries};
use crate::prelude::*;

pub fn get_version(front: &Front, version: &mut c_int, subversion: &mut c_int) -> Result {
    [*version, *subversion] = front.version;
    Ok(())
}

pub unsafe fn get_library_version(
    front: &Front,
    version: *mut c_char,
    length: &mut c_int,
) -> Result {
    let text = (front.library_version)(library());
    let room = front.abi.limits.max_library_version_string;
    *length = write_text(text.as_bytes(), non_null(version, "version")?, room);
    Ok(())
}

pub fn get_hw_resource_info(new: &mut Info) -> Result {
    *new = infos::create(Entries::default());
    Ok(())
}
