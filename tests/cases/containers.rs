//! A root file system with a C library, a program and anympi, under the host's launcher.

use anympi_tests::{Job, backend, installed, program};

const FILL: &str = r#"mkdir -p "$0/lib64" "$0/lib/x86_64-linux-gnu" "$0/opt"
    cp -a "$1" "$0/opt/anympi"; cp "$2" "$0/app"; cp /lib64/ld-linux-x86-64.so.2 "$0/lib64"
    cd /lib/x86_64-linux-gnu
    cp libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1 libgcc_s.so.1 libstdc++.so.6 libz.so.1 \
        "$0/lib/x86_64-linux-gnu""#;

#[test]
#[cfg_attr(feature = "pypi-only", ignore = "needs Debian's packages")]
fn the_host_s_mpi_is_bound_in() {
    for (builder, name) in
        [("openmpi4", "mpich5"), ("mpich4", "openmpi5"), ("standard", "mpich5-abi")]
    {
        let (image, host) = (tempfile::tempdir().unwrap(), backend(name));
        let fill = Job::new("sh").args(["-ec", FILL]).arg(image.path());
        fill.arg(installed(".")).arg(program(builder, "hello.c")).succeeds();
        let (library, prefix) = (host.path("library"), host.path("include").with_file_name(""));
        let inside = format!("/host/lib/{}", library.file_name().unwrap().display());
        let job = host.launcher().args(["bwrap", "--bind"]).arg(image.path()).arg("/");
        let job = job.args(
            "--dev-bind /dev /dev --bind /proc /proc --ro-bind /sys /sys --bind /tmp /tmp"
                .split(' '),
        );
        let job =
            job.arg("--ro-bind").arg(prefix).args(["/host", "--setenv", "ANYMPI_BACKEND", &inside]);
        job.args(["/opt/anympi/bin/anympi", "run", "/app"]).passes_on(host);
    }
}
