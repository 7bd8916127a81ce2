//! Extra references to the program's objects. MPI lets a program free a handle that a request or a
//! datatype still uses, and the backend does not know of our uses.

use crate::prelude::*;
use crate::shared::{Map, map};
use std::collections::hash_map::Entry;

static EXTRA: Shared<Map<(HandleKind, usize), usize>> = Shared::new(map());

pub fn retain<H: Handle>(handle: H) {
    if !handle.is_predefined() {
        *EXTRA.lock().entry((H::KIND, handle.bits())).or_default() += 1;
    }
}

/// Gives up one reference, and calls `free` if that was the last.
pub fn release<H: Handle>(handle: &mut H, free: impl FnOnce(&mut H) -> Result) -> Result {
    let was_extra = match EXTRA.lock().entry((H::KIND, handle.bits())) {
        Entry::Occupied(extra) if *extra.get() == 1 => extra.remove() > 0,
        Entry::Occupied(mut extra) => {
            *extra.get_mut() -= 1;
            true
        }
        Entry::Vacant(_) => false,
    };
    if !was_extra {
        return free(handle);
    }
    *handle = H::NULL;
    Ok(())
}

/// Keeps datatypes, operations and communicators alive until it is dropped.
#[derive(Default)]
pub struct Held(Vec<(HandleKind, usize)>);

impl Held {
    pub fn hold<H: Handle>(&mut self, handle: H) {
        if !handle.is_predefined() && self.0.last() != Some(&(H::KIND, handle.bits())) {
            retain(handle);
            self.0.push((H::KIND, handle.bits()));
        }
    }

    /// Also gives a copy of the array.
    pub unsafe fn hold_array(
        &mut self,
        datatypes: *const Datatype,
        length: usize,
        significant: bool,
    ) -> Result<Vec<Datatype>> {
        let length = if significant { length as Count } else { 0 };
        let datatypes = crate::argument::slice(datatypes, length, "an array of datatypes")?;
        datatypes.iter().for_each(|&datatype| self.hold(datatype));
        Ok(datatypes.into())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        for &(kind, bits) in &self.0 {
            let _ = match kind {
                HandleKind::Datatype => HUB.type_free(&mut Datatype(bits)),
                HandleKind::Op => HUB.op_free(&mut Op(bits)),
                _ => HUB.comm_free(&mut Comm(bits)),
            };
        }
    }
}
