//! The vendors' queries for GPU support. Every front has them all, and asks whichever the backend has.

use crate::errors::codes;
use crate::prelude::*;

/// In the order of the `MPIX_GPU_SUPPORT_` constants.
#[derive(Clone, Copy, PartialEq)]
pub enum Gpu {
    Cuda,
    LevelZero,
    Amd,
    /// Intel MPI's calls from a kernel.
    DeviceInitiated,
}

impl Gpu {
    const ALL: [Self; 4] = [Self::Cuda, Self::LevelZero, Self::Amd, Self::DeviceInitiated];

    fn queries(self) -> &'static [&'static CStr] {
        match self {
            Self::Cuda => &[c"MPIX_Query_cuda_support"],
            Self::LevelZero => &[c"MPIX_Query_ze_support"],
            Self::Amd => &[c"MPIX_Query_hip_support", c"MPIX_Query_rocm_support"],
            Self::DeviceInitiated => &[],
        }
    }

    /// Intel MPI's library with the standard ABI has numbers of its own.
    fn number_in_standard_abi(self) -> Option<c_int> {
        [Some(16385), Some(16386), None, Some(16387)][self as usize]
    }

    fn ask_by_number(self) -> Option<bool> {
        let number = match self {
            Self::Amd if has_quirk(Quirk::LacksHipKind) => None,
            Self::DeviceInitiated if !has_quirk(Quirk::HasDeviceInitiatedKind) => None,
            _ if backend().abi().is_standard => self.number_in_standard_abi(),
            _ => Some(self as c_int),
        }?;
        type Query = unsafe extern "C" fn(c_int, *mut c_int) -> c_int;
        let (query, mut answer) = (query(c"MPIX_GPU_query_support")?, 0);
        // SAFETY: every vendor declares it so.
        (unsafe { transmute::<*mut c_void, Query>(query)(number, &mut answer) } == 0)
            .then_some(answer != 0)
    }

    fn ask_by_any_name(self) -> Option<bool> {
        self.queries().iter().find_map(|name| ask_by_name(name))
    }

    /// `None` where the backend cannot say.
    pub fn is_supported(self) -> Option<bool> {
        self.ask_by_any_name().or_else(|| self.ask_by_number())
    }
}

fn query(name: &CStr) -> Option<*mut c_void> {
    let may_ask = has_started() || !has_quirk(Quirk::RefusesEarlyGpuQueries);
    Some(library().symbol(name).filter(|_| may_ask)?.as_ptr())
}

fn ask_by_name(name: &CStr) -> Option<bool> {
    // SAFETY: every vendor declares these as `int f(void)`.
    Some(unsafe { transmute::<*mut c_void, unsafe extern "C" fn() -> c_int>(query(name)?)() } != 0)
}

/// Such as `MPIX_Query_cuda_support`.
pub fn by_name(name: &CStr) -> c_int {
    let gpu = Gpu::ALL.into_iter().find(|gpu| gpu.queries().contains(&name));
    ask_by_name(name).or_else(|| gpu?.is_supported()).unwrap_or(false).into()
}

/// `MPIX_GPU_query_support`.
pub unsafe fn by_number(front: &Front, number: c_int, is_supported: *mut c_int) -> c_int {
    let is_meant = |gpu: &Gpu| {
        *gpu as c_int == number
            || (front.abi.is_standard && gpu.number_in_standard_abi() == Some(number))
    };
    let Some((gpu, answer)) = Gpu::ALL.into_iter().find(is_meant).zip(is_supported.as_mut()) else {
        return codes::to_front(front.abi, MPI_ERR_ARG);
    };
    *answer = gpu.ask_by_number().or_else(|| gpu.ask_by_any_name()).unwrap_or(false).into();
    0
}
