//! Persistent collectives. Ranks may start several in different orders, so each runs the nonblocking form on
//! a communicator of its own. Backends have only so many of those, so the rest send messages by a plan.

use super::plans::Plan;
use super::sides::Arguments;
use crate::objects::hidden::{self, SURE_TAGS};
use crate::objects::keyvals::duplicate_bare;
use crate::objects::lineage;
use crate::objects::operations::{Repeated, end_with};
use crate::objects::references::Held;
use crate::objects::requests::{self, Operation, Parts, change};
use crate::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// A quarter of what MPICH has.
const MOST_COMMUNICATORS: i64 = 512;

static COMMUNICATORS: AtomicI64 = AtomicI64::new(0);
/// For each of the program's communicators, the one that its plans share, and the last tag on that.
static SHARED: Lock<Map<Comm, (Arc<Private>, c_int)>> = Lock::new(map());

struct Private(Comm);

impl Private {
    fn new(comm: Comm) -> Self {
        COMMUNICATORS.fetch_add(1, Relaxed);
        Self(comm)
    }

    /// A closure that named the field would not keep the whole.
    fn comm(&self) -> Comm {
        self.0
    }
}

impl Drop for Private {
    fn drop(&mut self) {
        COMMUNICATORS.fetch_sub(1, Relaxed);
        lineage::forget(self.0);
        let _ = MPI.comm_free(&mut self.0);
    }
}

pub fn forget(comm: Comm) {
    let _shared = SHARED.lock().remove(&comm);
}

/// All members make their requests in the same order, and so get the same tag.
fn share(comm: Comm) -> Result<(Arc<Private>, Tag)> {
    let known = SHARED.lock().remove(&comm).map(|(shared, tag)| (shared, tag + 1));
    let (shared, tag) = match known.filter(|known| known.1 <= SURE_TAGS) {
        Some(known) => known,
        None => (Arc::new(Private::new(hidden::copy_of(comm)?)), 0),
    };
    SHARED.lock().insert(comm, (shared.clone(), tag));
    Ok((shared, Tag(tag)))
}

struct Planned {
    plan: Plan,
    function: Function,
    comm: Comm,
    shared: Arc<Private>,
    tag: Tag,
    _held: Held,
}

// SAFETY, for both: the buffers are the program's for as long as the request lives.
impl Operation for Planned {
    fn start(&self, parts: &Parts) -> Result {
        unsafe { self.plan.post(parts, self.tag, self.shared.0).map_err(Error::unseen) }
    }

    fn finish(&self, status: &mut Status, _: bool) -> bool {
        let outcome = raised(status.error).map_err(Error::unseen);
        let outcome = outcome.and_then(|()| unsafe { self.plan.finish() });
        *status = Status::EMPTY;
        end_with(status, outcome, self.function, self.comm)
    }
}

pub unsafe fn repeat(
    function: Function,
    arguments: Arguments,
    mut held: Held,
    begin: impl Fn(Comm, &mut Request) -> Result + 'static,
) -> Result<Request> {
    let comm = arguments.comm;
    if hidden::agree_on_largest(comm, COMMUNICATORS.load(Relaxed))? < MOST_COMMUNICATORS {
        let private = Private::new(duplicate_bare(comm)?);
        let start = move |parts: &Parts| change(&parts[0], |new| begin(private.comm(), new));
        return Ok(requests::create(&[MPI_REQUEST_NULL], Repeated(held, start), true));
    }
    held.hold(comm);
    let ((shared, tag), plan) = (share(comm)?, Plan::new(function, &arguments)?);
    let parts = vec![MPI_REQUEST_NULL; plan.messages()];
    Ok(requests::create(&parts, Planned { plan, function, comm, shared, tag, _held: held }, true))
}
