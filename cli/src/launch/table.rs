//! Every launcher option, and what each launcher is told for it.

use super::launcher::Kind::{self, *};

type Kinds = &'static [Kind];
const MPICH: Kinds = &[Hydra];
const INTEL: Kinds = &[Intel];
const HYDRAS: Kinds = &[Hydra, Intel];
const OPEN_MPI: Kinds = &[OpenMpi4, OpenMpi5];
const OPEN_MPI_4: Kinds = &[OpenMpi4];
const OPEN_MPI_5: Kinds = &[OpenMpi5];

/// What becomes of an option on a launcher that has nothing for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Elsewhere {
    /// That launcher behaves so anyway.
    Needless,
    Skip,
    Refuse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// One of `anympi run`'s own.
    Ours,
    /// It passes through to these launchers.
    Own(Kinds, Elsewhere),
    /// What each launcher is told. `{}` is the value, and `NAME=VALUE` a variable for the launcher.
    Told(&'static [(Kinds, &'static str)], Elsewhere),
    /// The same as these words, with `{}` for the value.
    Short(&'static str),
    Verbatim,
    Programs,
    Ranks,
    SoftRanks,
    PerNode,
    /// With `in_turn`, hosts without a count get one rank each in turn, as from Hydra.
    Hosts {
        in_turn: bool,
    },
    HostFile {
        in_turn: bool,
    },
    Folder {
        for_all: bool,
    },
    Path {
        for_all: bool,
    },
    Variable {
        for_all: bool,
    },
    Export,
    /// Hydra's own, and the names of variables to pass on for the others.
    ExportList,
    ExportAll,
    Bind,
    Map,
    Ranking,
    CpusPerRank,
    HardwareThreads,
    Oversubscribe(bool),
    TimeLimit,
    Output,
    Input,
    Parameter(Kinds),
}

use Elsewhere::*;
use Meaning::*;

pub const LABEL: Meaning = Told(
    &[
        (HYDRAS, "-prepend-rank"),
        (OPEN_MPI, "--tag-output"),
        (&[Slurm, Pals], "--label"),
        (&[Flux], "--label-io"),
    ],
    Skip,
);

pub const TIME_LIMIT: Meaning = Told(
    &[
        (HYDRAS, "MPIEXEC_TIMEOUT={}"),
        (&[OpenMpi4, OpenMpi5, Pals], "--timeout {}"),
        (&[Slurm], "--time=0:{}"),
        (&[Flux], "--time-limit={}s"),
    ],
    Refuse,
);

/// Spellings without their dashes, how many values follow, and the meaning.
#[rustfmt::skip]
pub const OPTIONS: &[(&str, usize, Meaning)] = &[
    ("mpi abi image engine bind", 1, Ours),
    ("direct dry-run h help", 0, Ours),
    ("launcher-option", 1, Verbatim),

    ("n np c", 1, Ranks),
    ("soft", 1, SoftRanks),
    ("configfile app", 1, Programs),
    ("ppn perhost grr N npernode", 1, PerNode),
    ("pernode", 0, Short("-ppn 1")),
    ("npersocket", 1, Short("-map-by ppr:{}:socket")),
    ("ppr", 1, Short("-map-by ppr:{}")),
    ("host H", 1, Hosts { in_turn: false }),
    ("hosts hostlist machine machines machinelist", 1, Hosts { in_turn: true }),
    ("hostfile machinefile default-hostfile", 1, HostFile { in_turn: false }),
    ("f", 1, HostFile { in_turn: true }),
    ("wdir wd", 1, Folder { for_all: false }),
    ("gwdir", 1, Folder { for_all: true }),
    ("path", 1, Path { for_all: false }),
    ("gpath", 1, Path { for_all: true }),

    ("env", 2, Variable { for_all: false }),
    ("genv", 2, Variable { for_all: true }),
    ("x set-env", 1, Export),
    ("genvlist envlist", 1, ExportList),
    ("genvall envall", 0, ExportAll),
    ("genvnone envnone", 0, Own(HYDRAS, Skip)),
    ("genvexcl envexcl", 1, Own(INTEL, Skip)),
    ("unset-env", 1, Own(OPEN_MPI_5, Refuse)),
    ("append-env prepend-env", 2, Own(OPEN_MPI_5, Refuse)),

    ("bind-to", 1, Bind),
    ("map-by", 1, Map),
    ("rank-by", 1, Ranking),
    ("bind-to-core", 0, Short("-bind-to core")),
    ("bind-to-socket", 0, Short("-bind-to socket")),
    ("bind-to-none", 0, Short("-bind-to none")),
    ("bynode rr", 0, Short("-map-by node")),
    ("byslot", 0, Short("-map-by slot")),
    ("bycore", 0, Short("-map-by core")),
    ("bysocket", 0, Short("-map-by socket")),
    ("cpus-per-proc cpus-per-rank", 1, CpusPerRank),
    ("use-hwthread-cpus", 0, HardwareThreads),
    ("oversubscribe", 0, Oversubscribe(true)),
    ("nooversubscribe", 0, Oversubscribe(false)),
    ("nolocal skip-launch-node", 0, Told(&[(MPICH, "-skip-launch-node"), (INTEL, "-nolocal"), (OPEN_MPI, "--nolocal")], Refuse)),
    ("rankmap membind order-nodes gpus-per-proc g gpu-subdevs-per-proc", 1, Own(MPICH, Refuse)),
    ("binding", 1, Own(HYDRAS, Refuse)),
    ("hosts-group", 1, Own(INTEL, Refuse)),
    ("cpu-bind", 1, Own(&[Intel, Slurm, Pals], Refuse)),
    ("rf rankfile cpu-list cpu-set max-vm-size add-host add-hostfile", 1, Own(OPEN_MPI, Refuse)),
    ("cf cartofile", 1, Own(OPEN_MPI_4, Refuse)),
    ("depth", 1, Own(&[Pals], Refuse)),
    ("arch file", 1, Own(&[Pals], Refuse)),

    ("l prepend-rank tag-output label", 0, LABEL),
    ("prepend-pattern", 1, Told(&[(HYDRAS, "-prepend-pattern {}"), (OPEN_MPI, "--tag-output"), (&[Slurm, Pals], "--label")], Skip)),
    ("timestamp-output prepend-timestamp", 0, Told(&[(INTEL, "-prepend-timestamp"), (OPEN_MPI, "--timestamp-output")], Skip)),
    ("report-bindings", 0, Told(&[(MPICH, "HYDRA_TOPO_DEBUG=1"), (INTEL, "I_MPI_DEBUG=4"), (OPEN_MPI, "--report-bindings")], Skip)),
    ("output", 1, Output),
    ("stdin s", 1, Input),
    ("timeout maxtime", 1, TimeLimit),
    ("outfile-pattern errfile-pattern outfile errfile", 1, Own(HYDRAS, Refuse)),
    ("output-from", 1, Own(MPICH, Skip)),
    ("output-filename xml-file xterm", 1, Own(OPEN_MPI, Refuse)),
    ("output-directory", 1, Own(OPEN_MPI_5, Refuse)),
    ("xml merge-stderr-to-stdout", 0, Own(OPEN_MPI, Skip)),

    ("V version", 0, Told(&[(&[Hydra, Intel, OpenMpi4, OpenMpi5, Slurm, Flux, Pals], "--version")], Skip)),
    ("info", 0, Told(&[(HYDRAS, "-info"), (OPEN_MPI, "--version")], Skip)),
    ("v verbose", 0, Told(&[(HYDRAS, "-verbose"), (&[OpenMpi4, OpenMpi5, Slurm, Flux, Pals], "--verbose")], Skip)),
    ("allow-run-as-root q quiet", 0, Own(OPEN_MPI, Needless)),
    ("initial-errhandler mpi-initial-errhandler", 1, Told(&[(OPEN_MPI_5, "--initial-errhandler {}")], Refuse)),
    ("memory-alloc-kinds mpi-memory-alloc-kinds", 1, Told(&[(MPICH, "-memory-alloc-kinds {}")], Skip)),

    // These change what runs, so the job would be another without them.
    ("gdb ilp64", 0, Own(INTEL, Refuse)),
    ("gdba gdb-args gtool gtoolfile", 1, Own(INTEL, Refuse)),
    ("do-not-launch set-cwd-to-session-dir preload-binary", 0, Own(OPEN_MPI, Refuse)),
    ("preload-files", 1, Own(OPEN_MPI, Refuse)),
    ("with-ft runtime-options pset", 1, Own(OPEN_MPI_5, Refuse)),
    ("stop-on-exec stop-in-init stop-in-app", 0, Own(OPEN_MPI_5, Refuse)),

    // Tuning, diagnostics, and how the launcher reaches other hosts.
    ("mca gmca", 2, Parameter(OPEN_MPI)),
    ("prtemca pmixmca gpmixmca omca gomca", 2, Parameter(OPEN_MPI_5)),
    ("launcher launcher-exec bootstrap bootstrap-exec rmk demux iface localhost nameserver usize", 1, Own(HYDRAS, Skip)),
    ("enable-x disable-x print-all-exitcodes disable-auto-cleanup enable-auto-cleanup", 0, Own(HYDRAS, Skip)),
    ("disable-hostname-propagation profile", 0, Own(HYDRAS, Skip)),
    ("topolib", 1, Own(MPICH, Skip)),
    ("pmi-port hybrid-hosts enable-hostname-propagation", 0, Own(MPICH, Skip)),
    ("bootstrap-exec-args branch-count pmi-connect use-app-topology", 1, Own(INTEL, Skip)),
    ("aps mps trace trace-pt2pt trace-collectives trace-imbalance check_mpi check-mpi prot", 0, Own(INTEL, Skip)),
    ("print-rank-map silent-abort ordered-output pmi-aggregate pmi-noaggregate prefork", 0, Own(INTEL, Skip)),
    ("tune", 1, Own(&[Intel, OpenMpi4, OpenMpi5], Skip)),
    ("tmpdir", 1, Own(&[Intel, OpenMpi5], Skip)),
    ("tv", 0, Own(&[Intel, OpenMpi4], Skip)),
    ("am prefix launch-agent personality report-pid report-uri report-events max-restarts", 1, Own(OPEN_MPI, Skip)),
    ("noprefix leave-session-attached debug-daemons debug-daemons-file show-progress", 0, Own(OPEN_MPI, Skip)),
    ("display-map display-devel-map display-allocation display-devel-allocation display-topo", 0, Own(OPEN_MPI, Skip)),
    ("get-stack-traces report-state-on-timeout report-child-jobs-separately output-proctable", 0, Own(OPEN_MPI, Skip)),
    ("enable-recovery disable-recovery continuous hetero-nodes index-argv-by-rank", 0, Own(OPEN_MPI, Skip)),
    ("debugger hnp ompi-server", 1, Own(OPEN_MPI_4, Skip)),
    ("d debug debug-devel display-diffable-map do-not-resolve fwd-mpirun-port novm use-regexp", 0, Own(OPEN_MPI_4, Skip)),
    ("display dvm forward-signals spawn-timeout pmix-prefix app-pmix-prefix exec-agent", 1, Own(OPEN_MPI_5, Skip)),
    ("no-app-prefix set-sid", 0, Own(OPEN_MPI_5, Skip)),
];

/// Parameters and variables that place ranks, with the option that does the same on any launcher. Others
/// that start as these do are refused on another vendor's.
pub const PLACING: [(&str, &str); 9] = [
    ("hwloc_base_binding_policy", "-bind-to"),
    ("hwloc_default_binding_policy", "-bind-to"),
    ("rmaps_base_mapping_policy", "-map-by"),
    ("rmaps_default_mapping_policy", "-map-by"),
    ("rmaps_base_oversubscribe", "-oversubscribe"),
    ("rmaps_base_no_oversubscribe", "-nooversubscribe"),
    ("I_MPI_PIN_DOMAIN", "-bind-to"),
    ("I_MPI_PIN", "-bind-to-none"),
    ("I_MPI_PERHOST", "-ppn"),
];
pub const PLACING_STARTS: [&str; 4] = ["rmaps", "hwloc_base_cpu", "I_MPI_PIN", "I_MPI_PERHOST"];

/// How many values follow an option, and its meaning.
pub fn look_up(name: &str) -> Option<(usize, Meaning)> {
    let row = OPTIONS.iter().find(|(names, ..)| names.split(' ').any(|it| it == name));
    row.map(|&(_, values, meaning)| (values, meaning))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_one_meaning() {
        let mut names = Vec::from_iter(OPTIONS.iter().flat_map(|(names, ..)| names.split(' ')));
        names.sort();
        assert_eq!(Vec::from_iter(names.windows(2).filter(|it| it[0] == it[1])), [[""; 2]; 0]);
    }
}
