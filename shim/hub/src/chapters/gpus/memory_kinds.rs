//! `mpi_memory_alloc_kinds`, in which an object's hints say what memory it takes. A backend from before
//! MPI 4.1 leaves the key out, or gives back whatever it was given.

use super::queries::Gpu;
use crate::objects::{infos, lineage};
use crate::prelude::*;

const KEY: &CStr = c"mpi_memory_alloc_kinds";

/// Each kind, its restrictors and its GPU, from the standard and its side document.
const KINDS: [(&str, &[&str], Option<Gpu>); 5] = [
    ("mpi", &["alloc_mem", "win_allocate", "win_allocate_shared"], None),
    ("system", &[], None),
    ("cuda", &["host", "device", "managed"], Some(Gpu::Cuda)),
    ("rocm", &["host", "device", "managed"], Some(Gpu::Amd)),
    ("level_zero", &["host", "device", "shared"], Some(Gpu::LevelZero)),
];

/// What each session has asked for. An entry stays until the backend gives its handle out again.
static REQUESTS: Lock<Map<Session, Option<CString>>> = Lock::new(map());

pub fn note_request(session: Session, hints: Info) -> Result {
    let request = infos::hint(hints, KEY)?;
    REQUESTS.lock().insert(session, request);
    Ok(())
}

/// Whether the backend supports such an entry as `cuda:device`. `None` if it cannot say.
fn is_supported(entry: &str, ask: impl Fn(Gpu) -> Option<bool>) -> Option<bool> {
    let entry = entry.to_lowercase();
    let mut words = entry.split(':');
    let name = words.next().unwrap_or_default();
    match KINDS.iter().find(|kind| kind.0 == name) {
        Some((_, known, gpu)) if words.all(|it| known.contains(&it)) => gpu.map_or(Some(true), ask),
        _ => Some(false),
    }
}

/// The standard has a supported request answered in its own words. `given` is the backend's own answer,
/// which counts where it cannot be asked otherwise.
fn supported(
    whole_kinds: bool,
    given: &str,
    request: &str,
    ask: impl Fn(Gpu) -> Option<bool>,
) -> String {
    let usual = KINDS.iter().filter(|_| whole_kinds).map(|kind| (kind.0, false));
    let given = given.split(',').map(|entry| (entry, true));
    let mut kept: Vec<&str> = Vec::new();
    for (entry, is_trusted) in usual.chain(given).chain(request.split(',').map(|it| (it, false))) {
        let entry = entry.trim();
        if is_supported(entry, &ask).unwrap_or(is_trusted) && !kept.contains(&entry) {
            kept.push(entry);
        }
    }
    kept.join(",")
}

fn complete(hints: Info, session: Option<Session>) -> Result {
    let text = |value: Option<CString>| value.unwrap_or_default().to_string_lossy().into_owned();
    let knows_key = has(Function::GetHwResourceInfo);
    let given = text(infos::hint(hints, KEY)?.filter(|_| knows_key));
    // A backend may take the program at its word, and support no more than that.
    let is_narrowed =
        !given.is_empty() && infos::hint(hints, c"mpi_assert_memory_alloc_kinds")?.is_some();
    let request = session.filter(|_| !is_narrowed).and_then(|it| REQUESTS.lock().get(&it)?.clone());
    let kinds = supported(!is_narrowed, &given, &text(request), Gpu::is_supported);
    infos::change(hints, |all| all.insert(KEY.into(), CString::new(kinds).unwrap_or_default()))
        .map(drop)
}

pub fn comm_get_info(comm: Comm, hints: &mut Info) -> Result {
    MPI.comm_get_info(comm, hints)?;
    complete(*hints, lineage::session_of(comm))
}

pub fn win_get_info(window: Win, hints: &mut Info) -> Result {
    MPI.win_get_info(window, hints)?;
    complete(*hints, None)
}

pub fn file_get_info(file: File, hints: &mut Info) -> Result {
    MPI.file_get_info(file, hints)?;
    complete(*hints, None)
}

pub fn session_get_info(session: Session, hints: &mut Info) -> Result {
    MPI.session_get_info(session, hints)?;
    complete(*hints, Some(session))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    const ENTRIES: &str =
        "( ?(mpi|system|CUDA|cuda|rocm|level_zero|x)(:(device|alloc_mem|y)){0,2},){0,6}";

    #[test]
    fn a_backend_that_cannot_be_asked_is_believed() {
        assert_eq!(supported(true, "level_zero", "rocm", |_| None), "mpi,system,level_zero");
        assert_eq!(supported(false, "cuda:device", "", |_| Some(true)), "cuda:device");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_what_is_supported_is_given_back(given in ENTRIES, request in ENTRIES) {
            let answer = supported(true, &given, &request, |gpu| Some(gpu == Gpu::Cuda));
            prop_assert!(answer.starts_with("mpi,system,cuda"));
            for wrong in ["rocm", "level_zero", "x", ":y", "system:", "mpi:device", "cuda:alloc_mem", " "] {
                prop_assert!(!answer.contains(wrong), "{answer}");
            }
            let has_entry = |list: &str| list.split(',').any(|it| it.trim() == "CUDA:device");
            prop_assert_eq!(has_entry(&answer), has_entry(&given) || has_entry(&request));
        }
    }
}
