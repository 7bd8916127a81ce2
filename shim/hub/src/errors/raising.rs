//! Raises the errors of hand-written code.

use super::{codes, handlers};
use crate::dispatch::ErrorsGo;
use crate::prelude::*;

impl Error {
    /// For an error on one of our hidden objects, which no handler of the program's has seen.
    #[cold]
    pub fn unseen(self) -> Self {
        let Self::Raised(code) = self else { return self };
        let code = Code(code as c_int);
        Self::new(codes::class_of(code).unwrap_or(MPI_ERR_OTHER), codes::text(code))
    }

    /// Calls the handler if that is still to do, and gives the code to return.
    #[cold]
    pub fn raise(self, function: Function, object: usize) -> Code {
        match self {
            Self::Raised(code) => Code(code as c_int),
            Self::New(new) if function.facts().errors == ErrorsGo::Nowhere => {
                if codes::is_tool_class(new.0) {
                    new.0
                } else {
                    MPI_T_ERR_INVALID
                }
            }
            Self::New(new) => {
                let (class, cause) = *new;
                let message = format!("{} over {}: {cause}", function.name(), library().title());
                let code = codes::with_message(class, message);
                handlers::raise(code, function, object);
                code
            }
        }
    }
}

/// Runs hand-written code as the MPI function `function`.
#[inline(always)]
pub fn report(function: Function, object: usize, body: impl FnOnce() -> Result) -> Code {
    body().map_or_else(|error| error.raise(function, object), |()| MPI_SUCCESS)
}

#[cold]
pub fn unsupported() -> Result {
    Err(Error::new(MPI_ERR_UNSUPPORTED_OPERATION, "the backend lacks this function"))
}

/// For a missing function that has no way to return an error.
pub fn indispensable(function: Function) -> ! {
    stop(format!("the backend {} lacks {}", library(), function.name()))
}
