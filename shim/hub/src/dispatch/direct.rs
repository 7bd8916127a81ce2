//! The backend as a front reaches it without the hub.

use super::{Backend, Codec, Entry, Function, StatusOn};
use anympi_abi::{Abi, Description, HandleKind, Payload};
use std::marker::PhantomData;

/// Without `CAN_FAIL`, each error ends the job before the call returns.
pub struct Direct<A, const CAN_FAIL: bool>(PhantomData<fn(A)>);

impl<A: Abi, const CAN_FAIL: bool> Codec for Direct<A, CAN_FAIL> {
    type Abi = A;
    const IS_BACKEND: bool = true;
    const IS_DIRECT: bool = true;
    const CAN_FAIL: bool = CAN_FAIL;

    fn description() -> &'static Description {
        Backend::<A>::description()
    }

    #[inline(always)]
    fn entry(function: Function) -> Entry {
        Backend::<A>::entry(function)
    }

    #[inline(always)]
    fn encode_handle(kind: HandleKind, canonical: usize) -> usize {
        Backend::<A>::encode_handle(kind, canonical)
    }

    #[inline(always)]
    fn decode_handle(kind: HandleKind, word: usize) -> usize {
        Backend::<A>::decode_handle(kind, word)
    }

    #[inline(always)]
    fn stored_sentinel(index: usize) -> usize {
        Backend::<A>::stored_sentinel(index)
    }

    #[inline(always)]
    unsafe fn payload(status: *const StatusOn<Self>) -> Payload {
        Backend::<A>::payload(status)
    }

    #[inline(always)]
    unsafe fn set_payload(status: *mut StatusOn<Self>, payload: Payload) {
        Backend::<A>::set_payload(status, payload);
    }
}
