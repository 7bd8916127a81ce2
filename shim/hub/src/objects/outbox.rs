//! Copies of messages that the backend has not finished sending.

use super::copies::Packed;
use super::requests::has_ended;
use crate::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whoever asks the backend about a message holds a reference, and no lock.
struct Message {
    request: Request,
    comm: Comm,
    copy: Packed,
    has_left: AtomicBool,
}

impl Message {
    fn test(&self) -> bool {
        let has_left = self.has_left.load(Relaxed) || has_ended(self.request);
        self.has_left.fetch_or(has_left, Relaxed) | has_left
    }
}

impl Drop for Message {
    fn drop(&mut self) {
        let _ = MPI.request_free(&mut self.request);
    }
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Arc<Message>>,
    bytes: Count,
    /// How many messages were left after the last look at all of them.
    left_over: usize,
}

#[derive(Default)]
pub struct Outbox(Lock<Queue>);

/// For the fill-ins that need no attached buffer.
pub static COMMON: Outbox =
    Outbox(Lock::new(Queue { messages: VecDeque::new(), bytes: 0, left_over: 0 }));

impl Outbox {
    pub fn bytes(&self) -> Count {
        self.0.lock().bytes
    }

    fn all(&self) -> Vec<Arc<Message>> {
        self.0.lock().messages.iter().cloned().collect()
    }

    fn reap_oldest(&self) {
        while let Some(oldest) = { self.0.lock().messages.front().cloned() }
            && oldest.test()
        {
            let mut queue = self.0.lock();
            if queue.messages.pop_front_if(|first| Arc::ptr_eq(first, &oldest)).is_some() {
                queue.bytes -= oldest.copy.length;
            }
        }
    }

    pub fn reap_all(&self) {
        self.all().iter().for_each(|message| _ = message.test());
        let mut queue = self.0.lock();
        let (gone, kept) = queue.messages.drain(..).partition(|it| it.has_left.load(Relaxed));
        queue.messages = kept;
        queue.bytes = queue.messages.iter().map(|message| message.copy.length).sum();
        queue.left_over = queue.messages.len();
        drop(queue);
        drop::<VecDeque<_>>(gone);
    }

    /// Takes over the request that is sending `copy`.
    pub fn adopt(&self, request: Request, copy: Packed, comm: Comm) {
        let mut queue = self.0.lock();
        queue.bytes += copy.length;
        queue.messages.push_back(Arc::new(Message { request, comm, copy, has_left: false.into() }));
        // One slow message must not keep all later ones, nor each send look at all earlier ones.
        let is_long = queue.messages.len() > 2 * queue.left_over + 16;
        drop(queue);
        if is_long { self.reap_all() } else { self.reap_oldest() }
    }

    pub fn send(&self, copy: Packed, destination: Rank, tag: Tag, comm: Comm) -> Result {
        // SAFETY: the copy stays with the request.
        let request = unsafe { copy.send(destination, tag, comm)? };
        self.adopt(request, copy, comm);
        Ok(())
    }

    /// Says when all that was sent until now has left, on one communicator or on any.
    pub fn flushing(&self, only: Option<Comm>) -> impl Fn() -> bool + use<> {
        let all = self.all();
        let wanted = all.iter().filter(|message| only.is_none_or(|comm| comm == message.comm));
        let (wanted, next) = (Vec::from_iter(wanted.map(Arc::downgrade)), std::cell::Cell::new(0));
        move || {
            let rest = wanted[next.get()..].iter();
            let gone = rest.take_while(|it| it.upgrade().is_none_or(|message| message.test()));
            next.set(next.get() + gone.count());
            next.get() == wanted.len()
        }
    }

    pub fn flush(&self, only: Option<Comm>) {
        let is_flushed = self.flushing(only);
        while !is_flushed() {}
        self.reap_all();
    }
}
