//! The hidden communicators on which fill-ins talk, apart from all of the program's messages.
//!
//! A letter tells a peer which tag to use for a subject. Letters and those who expect them are paired
//! in the order in which they were made.

use super::copies::Packed;
use super::groups::{members, rank_in};
use super::hidden::{self, Data, SURE_TAGS};
use super::{outbox, requests};
use crate::prelude::*;
use anympi_backends::settings;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const LETTER_TAG: Tag = Tag(0);

/// Where a letter's tag is found once that has come.
pub type Promise = Arc<OnceLock<Tag>>;

#[derive(Default)]
struct Mail {
    /// How many letters have gone to each peer, and how many of each one's have been paired.
    sent: Map<Rank, u64>,
    paired: Map<Rank, u64>,
    /// By sender and number: those that one thread has received while another had the one before.
    early: Map<(Rank, u64), (Vec<u8>, Tag)>,
    /// By sender and subject: letters that nobody expects yet, or promises without a letter.
    unmatched: Map<(Rank, Vec<u8>), VecDeque<Promise>>,
    tags_given: c_int,
    tags_in_use: Map<Tag, ()>,
}

impl Mail {
    fn pair(&mut self, key: (Rank, Vec<u8>), is_letter: bool) -> Promise {
        let queue = self.unmatched.entry(key.clone()).or_default();
        let Some(partner) = queue.pop_front_if(|first| first.get().is_some() != is_letter) else {
            queue.push_back(Promise::default());
            return queue[queue.len() - 1].clone();
        };
        if queue.is_empty() {
            self.unmatched.remove(&key);
        }
        partner
    }

    fn deliver(&mut self, sender: Rank, letter: &[u8]) {
        let Some((number, rest)) = letter.split_first_chunk() else { return };
        let Some((tag, subject)) = rest.split_first_chunk() else { return };
        let content = (subject.into(), Tag(c_int::from_le_bytes(*tag)));
        self.early.insert((sender, u64::from_le_bytes(*number)), content);
        let mut next = self.paired.get(&sender).copied().unwrap_or(0);
        while let Some((subject, tag)) = self.early.remove(&(sender, next)) {
            self.pair((sender, subject), true).get_or_init(|| tag);
            next += 1;
        }
        self.paired.insert(sender, next);
    }
}

pub struct Channel {
    pub comm: Comm,
    /// Half of the tags. The lower half is shared out among the ranks, and each has all of the upper.
    half: c_int,
    mail: Lock<Mail>,
}

static WORLD: OnceLock<Arc<Channel>> = OnceLock::new();

/// A rank without a front would never join in making the hidden world. So all meet
/// first, in messages, and whoever is kept waiting by the rank before says why.
fn meet_all() -> Result {
    let (world, tag) = (MPI_COMM_WORLD, Tag(SURE_TAGS));
    let (rank, size) = (rank_in(world)?, members(world)? as c_int);
    let mut patience = Some(Instant::now() + Duration::from_secs(10));
    for distance in (0..).map(|round| 1 << round).take_while(|&distance| distance < size) {
        let [before, after] = [size - distance, distance].map(|it| Rank((rank + it) % size));
        // SAFETY, for all three: there is no data, and no status.
        let mut arrival =
            output(|new| unsafe { MPI.irecv(null_mut(), 0, MPI_BYTE, before, tag, world, new) })?;
        unsafe { MPI.send(null(), 0, MPI_BYTE, after, tag, world)? };
        while !unsafe { requests::complete(&mut arrival, null_mut(), patience.is_none())? } {
            if patience.take_if(|end| Instant::now() > *end).is_some() {
                let advice =
                    format!("Over {}, every rank of the job must run through anympi.", library());
                settings::say(format_args!("MPI_Init is waiting for rank {}. {advice}", before.0));
            }
        }
        patience = None;
    }
    Ok(())
}

/// Runs at init, the only time at which all ranks are sure to take part.
pub fn open_world() -> Result<&'static Arc<Channel>> {
    meet_all()?;
    // Open MPI 4 numbers a communicator's nonblocking collectives, and `MPI_Dist_graph_create` can hang at some
    // numbers. A duplication would move a program that works natively onto those.
    let channel = Channel::new(hidden::with_members_of(MPI_COMM_WORLD, Tag(SURE_TAGS - 1))?)?;
    Ok(WORLD.get_or_init(|| channel))
}

pub fn world() -> Option<&'static Arc<Channel>> {
    WORLD.get()
}

impl Channel {
    pub fn new(comm: Comm) -> Result<Arc<Self>> {
        let (mut highest, mut is_known) = (null_mut(), 0);
        let asked = if has_world() { MPI_COMM_WORLD } else { comm };
        // SAFETY: this attribute points to an `int`.
        let tags = unsafe {
            MPI.comm_get_attr(asked, MPI_TAG_UB, &mut highest, &mut is_known)?;
            if is_known != 0 { *highest.cast() } else { SURE_TAGS }
        };
        Ok(Arc::new(Self { comm, half: (tags - 1) / 2, mail: Lock::default() }))
    }

    /// A tag that no other rank proposes, for one call that makes a communicator.
    pub fn tag_for_call(&self) -> Result<Tag> {
        let (share, rank) = (self.half / members(self.comm)? as c_int, rank_in(self.comm)?);
        require(share > 0, MPI_ERR_UNSUPPORTED_OPERATION, "there are more ranks than tags")?;
        Ok(Tag(1 + rank * share + self.count_tag() % share))
    }

    fn count_tag(&self) -> c_int {
        let given = &mut self.mail.lock().tags_given;
        *given = (*given + 1) % self.half;
        *given
    }

    /// A tag for this rank to send with. They go round, so that none comes back while its messages are under way.
    pub fn take_tag(&self) -> Result<Tag> {
        let mut tags = (0..self.half).map(|_| Tag(1 + self.half + self.count_tag()));
        let found = tags.find(|&tag| self.mail.lock().tags_in_use.insert(tag, ()).is_none());
        found.ok_or_else(|| Error::new(MPI_ERR_UNSUPPORTED_OPERATION, "all tags are in use"))
    }

    pub fn give_back(&self, tag: Tag) {
        self.mail.lock().tags_in_use.remove(&tag);
    }

    pub fn post(&self, peer: Rank, subject: &[u8], tag: Tag) -> Result {
        let number = *self.mail.lock().sent.entry(peer).and_modify(|it| *it += 1).or_default();
        let mut letter = [&number.to_le_bytes()[..], &tag.0.to_le_bytes(), subject].concat();
        let (start, count) = (letter.as_mut_ptr().cast(), letter.len() as Count);
        // SAFETY: the letter has this many bytes.
        let copy = unsafe { Packed::new(Data { start, count, datatype: MPI_BYTE }, self.comm) };
        outbox::COMMON.send(copy?, peer, LETTER_TAG, self.comm).map_err(Error::unseen)
    }

    pub fn expect(&self, sender: Rank, subject: Vec<u8>) -> Promise {
        self.mail.lock().pair((sender, subject), false)
    }

    /// Lets the backend get on with all that is under way.
    pub fn drive(&self) {
        // SAFETY: the status is ignored. No message has this tag, and a probe that finds one may do no more.
        let _ =
            unsafe { MPI.iprobe(Rank(0), Tag(2 * self.half + 1), self.comm, &mut 0, null_mut()) };
    }

    /// Reads one letter if any has come.
    fn read(&self) -> Result<bool> {
        let (mut status, mut message, comm) = (Status::EMPTY, MPI_MESSAGE_NULL, self.comm);
        // SAFETY: the status is a real one, and the buffer has the size that it gives.
        let mut receive = || unsafe {
            let (source, tag) = (MPI_ANY_SOURCE, LETTER_TAG);
            if output(|flag| MPI.improbe(source, tag, comm, flag, &mut message, &mut status))? == 0
            {
                return Ok(false);
            }
            let length = output(|length| MPI.get_count(&status, MPI_BYTE, length))?;
            let mut letter = vec![0; length as usize];
            MPI.mrecv(letter.as_mut_ptr().cast(), length, MPI_BYTE, &mut message, null_mut())?;
            self.mail.lock().deliver(status.source, &letter);
            Ok(true)
        };
        receive().map_err(Error::unseen)
    }

    /// A probe passes over the data of all the letters before, so reading ahead would take quadratic time.
    #[inline]
    pub fn look_for(&self, promise: &Promise) -> Result<Option<Tag>> {
        while promise.get().is_none() && self.read()? {}
        Ok(promise.get().copied())
    }

    pub fn wait_for(&self, sender: Rank, subject: &[u8]) -> Result<Tag> {
        let promise = self.expect(sender, subject.into());
        loop {
            if let Some(tag) = self.look_for(&promise)? {
                return Ok(tag);
            }
        }
    }

    /// A backend may complain of messages that are left at the end.
    pub fn read_all(&self) {
        while let Ok(true) = self.read() {}
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.read_all();
        let _ = MPI.comm_free(&mut self.comm);
    }
}
