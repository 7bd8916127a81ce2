//! What MPI's libraries need besides what they link to.

pub struct Part {
    /// How its soname starts.
    library: &'static str,
    /// Folders beside the library.
    pub plugins: &'static [&'static str],
    /// Where the library has been moved, this variable tells it the first of those.
    pub plugins_variable: Option<&'static str>,
    /// And this one goes in front of all its paths.
    pub root_variable: Option<&'static str>,
    /// How its names in the system's `etc` and `share` start. They move with it.
    pub moved_data: Option<&'static str>,
    /// These keep their paths.
    pub data: &'static [&'static str],
}

const PLAIN: Part = Part {
    library: "",
    plugins: &[],
    plugins_variable: None,
    root_variable: None,
    moved_data: None,
    data: &[],
};

/// hwloc's plugins are left out. MPI needs none, and they would bring in half a desktop's libraries.
const PARTS: [Part; 7] = [
    Part {
        library: "libopen-pal",
        plugins: &["openmpi", "openmpi/lib/openmpi3"],
        root_variable: Some("OPAL_DESTDIR"),
        moved_data: Some("openmpi"),
        ..PLAIN
    },
    Part {
        library: "libpmix.",
        plugins: &["pmix"],
        // Debian names the folder in a file of settings.
        plugins_variable: Some("PMIX_MCA_mca_base_component_path"),
        root_variable: Some("PMIX_DESTDIR"),
        moved_data: Some("pmix"),
        ..PLAIN
    },
    // Cray's GPU transports.
    Part { library: "libmpi_", plugins: &["../../../../gtl/lib"], ..PLAIN },
    Part { library: "libucs.", plugins: &["ucx"], data: &["/etc/ucx"], ..PLAIN },
    Part {
        library: "libfabric.",
        plugins: &["libfabric"],
        plugins_variable: Some("FI_PROVIDER_PATH"),
        ..PLAIN
    },
    Part {
        library: "libibverbs.",
        plugins: &["libibverbs"],
        data: &["/etc/libibverbs.d"],
        ..PLAIN
    },
    Part { library: "libnl-3.", data: &["/etc/libnl-3", "/etc/libnl"], ..PLAIN },
];

pub fn part(soname: &str) -> Option<&'static Part> {
    PARTS.iter().find(|part| soname.starts_with(part.library))
}

/// Whether a library must fit the host's launcher, drivers or network, so that the image's will not do.
pub fn is_of_host(soname: &str) -> bool {
    let starts = "libmpi libopen- libopen_mpi libmca_ libpmi libpals libslurm libmunge libucp. libuct libucs \
        libucm libucc. libhcoll. libfabric. libibverbs. librdmacm. libmlx libefa. libpsm libcxi. libxpmem. \
        libgdrapi. libcuda. libnvidia-";
    starts.split(' ').any(|start| soname.starts_with(start))
}

/// Libraries that are opened by name where they exist.
pub const OPENED: [&str; 11] = [
    "libnuma.so.1",
    "libxpmem.so.0",
    "libpmi2.so.0",
    "libcuda.so.1",
    "libnvidia-ml.so.1",
    "libnvidia-nvvm.so.4",
    "libnvidia-ptxjitcompiler.so.1",
    "libgdrapi.so.2",
    "libamdhip64.so",
    "libhsa-runtime64.so.1",
    "libze_loader.so.1",
];

/// The parts of glibc, which must all be of one build. Its loader is one too.
pub const GLIBC: [&str; 14] = [
    "libc.so.6",
    "libm.so.6",
    "libmvec.so.1",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
    "libresolv.so.2",
    "libanl.so.1",
    "libnsl.so.1",
    "libnss_files.so.2",
    "libnss_dns.so.2",
    "libnss_compat.so.2",
    "libthread_db.so.1",
];

/// Variables that list libraries to load, or folders of them.
pub const LIBRARY_VARIABLES: [&str; 5] = [
    "ANYMPI_PRELOAD",
    "I_MPI_PMI_LIBRARY",
    "FI_PROVIDER_PATH",
    "UCX_MODULE_DIR",
    "OMPI_MCA_mca_base_component_path",
];
/// Variables that name an installation, and follow it where it is moved.
pub const ROOT_VARIABLES: [&str; 1] = ["I_MPI_ROOT"];
/// The same for those that [`Part::root_variable`] moves.
pub const PREFIX_VARIABLES: [&str; 2] = ["OPAL_PREFIX", "PMIX_PREFIX"];

/// Where schedulers and launchers keep their sockets and files for a job.
pub const SHARED: [&str; 7] = [
    "/tmp",
    "/run/munge",
    "/run/palsd",
    "/var/spool/pals",
    "/var/spool/slurm",
    "/var/spool/slurmd",
    "/var/lib/hugetlbfs",
];
pub const SHARED_VARIABLES: [&str; 3] = ["TMPDIR", "PMIX_SERVER_TMPDIR", "PMIX_SYSTEM_TMPDIR"];

/// How the names of networks' and GPUs' devices start.
pub const DEVICES: [&str; 11] = [
    "infiniband",
    "hfi1",
    "cxi",
    "kgni",
    "xpmem",
    "knem",
    "nvidia",
    "gdrdrv",
    "kfd",
    "dri",
    "accel",
];

/// One user namespace may not read another's memory or descriptors, so ranks copy through shared memory.
pub const WITHOUT_PEERS_MEMORY: [(&str, &str); 11] = [
    ("UCX_POSIX_USE_PROC_LINK", "n"),
    ("UCX_TLS", "^cma"),
    // Else large messages would go by TCP in place of CMA.
    ("UCX_TCP_PUT_ENABLE", "n"),
    ("UCX_WARN_UNUSED_ENV_VARS", "n"),
    ("MPIR_CVAR_CH4_CMA_ENABLE", "0"),
    ("FI_SHM_DISABLE_CMA", "1"),
    ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),
    ("OMPI_MCA_smsc", "^cma"),
    ("MV2_SMP_USE_CMA", "0"),
    ("MVP_SMP_USE_CMA", "0"),
    ("PSM2_KASSIST_MODE", "none"),
];
