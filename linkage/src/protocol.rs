//! What the command, the auditor and the fronts tell each other.

use core::ffi::CStr;

/// Exported by the libraries that lend their sonames to a front.
pub const COMPANION_MARK: &str = "anympi_companion";

/// Below `lib/anympi`. The loader expands `$PLATFORM`, and so gives a 32-bit process a file of its own.
pub const AUDITOR: &str = "auditor/$PLATFORM/libanympi_auditor.so";
/// In each front's folder: a companion whose soname is no vendor's.
pub const FORWARDER: &str = "libanympi_forwarder.so";
/// Below `lib/anympi`: a library with nothing in it.
pub const PLACEHOLDER: &str = "auditor/libanympi_placeholder.so";
/// Below `lib/anympi`: what a preloaded tool gets in place of its MPI.
pub const TOOL_HOST: &str = "auditor/libanympi_tool_host.so";
/// Its function that lists the libraries which it has loaded.
pub const OPENED_FOR_TOOLS: &CStr = c"anympi_opened_for_tools";

/// An absolute path with this in front asks the auditor for the real library. The caller's address
/// cannot tell, since sanitizers wrap `dlopen`.
pub const REAL: &str = "/.//.";

pub const BACKEND_VARIABLE: &str = "ANYMPI_BACKEND";
pub const ABI_VARIABLE: &str = "ANYMPI_ABI";

/// Says when programs get the backend itself. Besides the next two values, it may be the id of the one
/// process that was found to need that.
pub const DIRECT_VARIABLE: &str = "ANYMPI_DIRECT";
pub const ALWAYS: &str = "always";
pub const IF_NEEDED: &str = "if-needed";

/// With an auditor, glibc sets the size of static TLS before it has seen the program's libraries. This
/// tunable leaves room for them.
pub const TLS_TUNABLE: &str = "glibc.rtld.optional_static_tls=";
/// Enough for jemalloc. The room is taken from the stack of every thread, however small.
pub const USUAL_TLS_BYTES: usize = 4096;
