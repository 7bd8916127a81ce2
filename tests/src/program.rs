use crate::{Job, backend, installed, root, target};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

/// Builds a file or folder of `tests/programs` with the wrappers of a backend, or with ours for
/// "standard".
pub fn program(builder: &str, source: &str) -> PathBuf {
    compile(builder, source, source.split('.').next().unwrap(), &[])
}

/// The same with more options, under a name of its own. The builder "plain" has no MPI.
pub fn compile(builder: &str, source: &str, name: &str, options: &[&str]) -> PathBuf {
    static BUILT: Mutex<BTreeMap<PathBuf, Arc<OnceLock<()>>>> = Mutex::new(BTreeMap::new());
    let product = target().join("programs").join(builder).join(name);
    let once = BUILT.lock().unwrap().entry(product.clone()).or_default().clone();
    once.get_or_init(|| {
        let (ours, theirs) = match source.rsplit('.').next() {
            Some("cc") => ("anympi-c++", "mpicxx"),
            Some("F90" | "f") => ("anympi-fort", "mpifort"),
            _ => ("anympi-cc", "mpicc"),
        };
        let compiler = match builder {
            "plain" => "cc".into(),
            "standard" => installed("bin").join(ours),
            _ => backend(builder).path(theirs),
        };
        let source = root().join("tests/programs").join(source);
        let mut sources = match source.read_dir() {
            Ok(folder) => folder.map(|entry| entry.unwrap().path()).collect(),
            Err(_) => vec![source],
        };
        sources.retain(|file| file.extension().is_some_and(|ending| ending != "h"));
        sources.sort();
        std::fs::create_dir_all(product.parent().unwrap()).unwrap();
        let job = Job::new(compiler).with_mpi_variables().args(["-O1", "-g", "-pthread"]);
        // A program with `mpif.h` cannot avoid warnings about the types of its buffers.
        let job = job.args(if theirs == "mpifort" {
            ["-w", "-fallow-argument-mismatch"]
        } else {
            ["-Wall", "-Werror"]
        });
        let intel = (builder == "intel").then(|| backend(builder).path("include").join(".."));
        let job = job.env("I_MPI_ROOT", intel.unwrap_or_default());
        // GCC takes the vendors' MPI_STATUSES_IGNORE for an array that is too short.
        let job = job.args(
            (theirs != "mpifort" && builder != "standard").then_some("-Wno-stringop-overflow"),
        );
        job.args(sources).arg("-o").arg(&product).args(options).within(600).succeeds();
    });
    product
}

/// A copy of a program or library that `patchelf` has changed.
pub fn patched(original: &Path, name: &str, options: &[&str]) -> PathBuf {
    let product = original.with_file_name(name);
    Job::new("patchelf").args(options).arg("--output").arg(&product).arg(original).succeeds();
    product
}
