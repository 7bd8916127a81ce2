//! The one-rank patterns, natively and through the standard front, on the backend that
//! `BENCH_BACKEND` names. The default is `mpich4`.

use anympi_tests::{backend, compile};
use criterion::Criterion;
use libloading::os::unix::{Library, RTLD_NOW};
use std::ffi::{CString, c_char, c_int, c_long, c_void};
use std::time::Instant;

type Find = unsafe extern "C" fn(*const c_char) -> unsafe extern "C" fn(c_long) -> c_int;

fn main() {
    let backend = backend(&std::env::var("BENCH_BACKEND").unwrap_or("mpich4".into()));
    // A front that saw the second build arrive would refuse it as another ABI.
    let open_unseen =
        std::hint::black_box(libc::dlopen as unsafe extern "C" fn(_, _) -> *mut c_void);
    // SAFETY: there is no other thread yet, and the signatures are those of `patterns.h`.
    let builds = unsafe {
        backend.variables().for_each(|(name, value)| std::env::set_var(name, value));
        std::env::set_var("ANYMPI_BACKEND", backend.path("library"));
        [("translated", "standard", 0), ("native", &backend.name, libc::RTLD_DEEPBIND)].map(
            |(title, builder, flags)| {
                let options = ["-O2", "-shared", "-fPIC"];
                let file = compile(builder, "../../benches/patterns.c", "patterns.so", &options);
                let file = CString::new(file.as_os_str().as_encoded_bytes()).unwrap();
                let library = open_unseen(file.as_ptr(), RTLD_NOW | libc::RTLD_NODELETE | flags);
                assert!(!library.is_null(), "cannot open {file:?}");
                let library = Library::from_raw(library);
                library.get::<unsafe extern "C" fn(c_int)>("begin_patterns").unwrap()(0);
                (title, library)
            },
        )
    };
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["rank", "send", "send_user", "recv", "allreduce", "isend_wait", "window"] {
        let mut group = criterion.benchmark_group(name);
        for (title, library) in &builds {
            // SAFETY: as above.
            let pattern = unsafe {
                library.get::<Find>("find_pattern").unwrap()(CString::new(name).unwrap().as_ptr())
            };
            group.bench_function(*title, |bencher| {
                bencher.iter_custom(|iterations| {
                    let start = Instant::now();
                    // SAFETY: as above.
                    assert_ne!(unsafe { pattern(iterations as c_long) }, 0, "the result is wrong");
                    start.elapsed()
                });
            });
        }
    }
    // SAFETY: as above.
    unsafe { builds[0].1.get::<unsafe extern "C" fn()>("end_patterns").unwrap()() };
}
