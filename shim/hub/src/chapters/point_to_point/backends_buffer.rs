//! The process's buffer in the hands of a backend from before MPI 4.1, which serves until more is asked for.

use crate::objects::copies::Memory;
use crate::prelude::*;

/// With any memory that stands in for the program's.
static ATTACHED: Lock<Option<Option<Memory>>> = Lock::new(None);

/// Says whether the backend has taken it. The program has sized it by the overhead of `front`.
pub unsafe fn attach(front: &Front, buffer: AttachedBuffer, size: Count) -> Result<bool> {
    let [ours, theirs] = [front.abi, backend().abi()].map(|it| it.limits.bsend_overhead as Count);
    let needed = size.saturating_add(size / ours * (theirs - ours).max(0));
    let Some(room) = c_int::fitted(needed).filter(|_| needed >= theirs && buffer.0 != 0) else {
        return Ok(false);
    };
    let larger = (needed > size).then(|| Memory::new(needed)).transpose()?;
    let buffer = larger.as_ref().map_or(buffer, |it| AttachedBuffer(it.start().addr()));
    MPI.buffer_attach(buffer, room)?;
    *ATTACHED.lock() = Some(larger);
    Ok(true)
}

pub fn detach() -> Result {
    let attached = ATTACHED.lock().take();
    attached.as_ref().map_or(Ok(()), |_| MPI.buffer_detach(&mut AttachedBuffer(0), &mut 0))
}

/// Delivers what it holds, unless another thread could be about to add to that.
pub fn flush() -> Result {
    let is_attached = ATTACHED.lock().is_some();
    let is_alone = || Ok(has_world() && output(|it| MPI.query_thread(it))? != MPI_THREAD_MULTIPLE);
    if is_attached && is_alone()? { detach() } else { Ok(()) }
}
