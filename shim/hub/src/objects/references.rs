//! Extra references to the program's objects. MPI lets a program free a handle that a request or a
//! datatype still uses, and the backend does not know of our uses.

use crate::prelude::*;
use std::collections::hash_map::Entry;

/// How many references an object has besides the program's first, and what frees it once that is gone.
type Extra = (usize, Option<Box<dyn FnOnce() + Send>>);

static EXTRA: Lock<Map<(HandleKind, usize), Extra>> = Lock::new(map());

pub fn retain<H: Handle>(handle: H) {
    if !handle.is_predefined() {
        Demand::References.make();
        EXTRA.lock().entry((H::KIND, handle.bits())).or_default().0 += 1;
    }
}

/// Gives up one of the program's references. `free` runs when the last reference goes.
pub fn release<H: Handle>(handle: &mut H, free: fn(&mut H) -> Result) -> Result {
    if !Demand::References.is_made() {
        return free(handle);
    }
    let (key, mut given) = ((H::KIND, handle.bits()), *handle);
    let mut all = EXTRA.lock();
    if let Some((count @ 1.., last)) = all.get_mut(&key) {
        *last = Some(Box::new(move || drop(free(&mut given))));
        (*count, *handle) = (*count - 1, H::NULL);
        return Ok(());
    }
    all.remove(&key);
    drop(all);
    free(handle)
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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Also gives a copy of the array.
    pub unsafe fn hold_array(
        &mut self,
        datatypes: *const Datatype,
        length: usize,
        significant: bool,
    ) -> Result<Vec<Datatype>> {
        let length = if significant { length as Count } else { 0 };
        let datatypes = arguments::slice(datatypes, length, "an array of datatypes")?;
        datatypes.iter().for_each(|&datatype| self.hold(datatype));
        Ok(datatypes.into())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        for &key in &self.0 {
            let free = match EXTRA.lock().entry(key) {
                Entry::Occupied(extra) if matches!(extra.get(), (0, _) | (1, None)) => {
                    extra.remove().1
                }
                Entry::Occupied(mut extra) => {
                    extra.get_mut().0 -= 1;
                    None
                }
                Entry::Vacant(_) => None,
            };
            free.into_iter().for_each(|free| free());
        }
    }
}
