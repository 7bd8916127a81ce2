//! Cray MPICH's installation, as its module describes it.

use crate::loader_path::{expand, loader_folders};
use crate::settings;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(crate) const TRANSPORT_START: &str = "libmpi_gtl_";

/// Each GPU transport, with the start of `CRAY_ACCEL_TARGET` and the device for which it is the one.
const TRANSPORTS: [(&str, &str, &str); 3] =
    [("cuda", "nvidia", "/dev/nvidiactl"), ("hsa", "amd", "/dev/kfd"), ("ze", "pontevecchio", "")];

/// Such as `/opt/cray/pe/mpich/8.1.31/ofi/gnu/12.3`.
pub fn module_prefix() -> Option<PathBuf> {
    settings::value("CRAY_MPICH_DIR").map(PathBuf::from)
}

/// Where a library's GPU transports may be. Its own release has them in `gtl/lib`, a few folders up.
pub(crate) fn transport_folders(library: &Path) -> Vec<PathBuf> {
    let real = library.canonicalize().unwrap_or(library.into());
    let roots = real.ancestors().skip(1).take(5).map(PathBuf::from);
    let roots = roots.chain(settings::value("CRAY_MPICH_ROOTDIR").map(PathBuf::from));
    let options =
        std::env::vars_os().filter(|it| it.0.as_bytes().starts_with(b"PE_MPICH_GTL_DIR_"));
    let told = options.filter_map(|it| Some(it.1.to_str()?.trim().strip_prefix("-L")?.into()));
    let folders = roots.map(|root| root.join("gtl/lib")).chain(told);
    folders.chain(real.parent().map(PathBuf::from)).chain(loader_folders()).collect()
}

/// The transports in the first folder that has any, the likeliest first. Each links its GPU's runtime, and
/// so loads only where that is installed.
pub(crate) fn transports_in(folders: &[PathBuf]) -> Vec<PathBuf> {
    let target = settings::words("CRAY_ACCEL_TARGET").concat();
    let mut kinds = TRANSPORTS;
    kinds.sort_by_key(|(_, start, device)| {
        (!target.starts_with(start), !Path::new(device).exists())
    });
    let files_in = |folder: &PathBuf| {
        let file =
            |kind: &(&str, _, _)| expand(folder, &format!("{TRANSPORT_START}{}.so*", kind.0));
        Vec::from_iter(kinds.iter().filter_map(|kind| file(kind).into_iter().next()))
    };
    folders.iter().map(files_in).find(|files| !files.is_empty()).unwrap_or_default()
}
