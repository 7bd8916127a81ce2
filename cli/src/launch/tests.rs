//! What each launcher is told, on hosts that the tests with real launchers do not have.

use super::placement::Topology;
use super::table::{Elsewhere, Meaning, OPTIONS};
use super::*;
use Kind::*;

const KINDS: [Kind; 7] = [Hydra, Intel, OpenMpi4, OpenMpi5, Slurm, Flux, Pals];

/// In a scheduler's job, on hosts with two sockets of four cores with two threads. Files show as their lines.
fn told(kind: Kind, options: &str) -> Result<(String, Vec<String>)> {
    let words = options.split(' ').chain(["app"]).map(OsString::from);
    let mut job = Job::read(Line::read(words, true)?.sections, kind)?;
    let site = Site { topology: Topology { sockets: 2, cores: 8, threads: 16 }, has_hosts: true };
    let command =
        job.command(&Launcher { kind, path: "launcher".into(), protocol: None }, site, &[])?;
    let shown = |word: &OsStr| {
        let lines = word.to_str().filter(|it| it.contains("/hosts-")).map(std::fs::read_to_string);
        lines.map_or(word.display().to_string(), |it| {
            format!("<{}>", it.unwrap().trim().replace('\n', "|"))
        })
    };
    let variables =
        command.get_envs().filter(|(name, _)| !name.to_string_lossy().contains("_MCA_"));
    let variables =
        variables.map(|(name, value)| format!("{}={}", name.display(), shown(value.unwrap())));
    let text = Vec::from_iter(variables.chain(command.get_args().map(shown))).join(" ");
    Ok((
        text.replace("--export=ALL --kill-on-bad-exit=1 --input=0 ", "").replace(" +app", ""),
        job.skipped,
    ))
}

#[test]
fn either_spelling_gives_the_same_command() {
    let pairs = [
        ("-n 8 -ppn 4", "--np 8 --map-by ppr:4:node"),
        ("-n 8 -perhost 4", "-c 8 -N 4"),
        ("-n 4 -hosts a:2,b:2", "-np 4 -H a,a,b,b"),
        ("-n 2 -genv A 1 -gwdir /w -l", "-n 2 -x A=1 --wd /w --tag-output"),
        ("-n 2 -bind-to core:4", "-n 2 --map-by :PE=4"),
        ("-n 2 -bind-to core:4", "-n 2 --cpus-per-rank 4 --bind-to CORE"),
        ("-n 2 -bind-to socket", "-n 2 --bind-to=package:overload-allowed"),
        ("-n 2 -l", "-n 2 -prepend-rank --tag-output"),
        ("-n 4 -rr", "-n 4 --bynode"),
        ("-n 4", "-n 5 -soft 2:8:2"),
    ];
    for (one, other) in pairs {
        for kind in &KINDS[..5] {
            assert_eq!(told(*kind, one).unwrap(), told(*kind, other).unwrap(), "{kind:?}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn each_launcher_is_told_in_its_own_words() {
    let cases = [
        (Hydra, "-n 6 --host a:4,b:2 --map-by node", "-hosts a:1,b:1,a:1,b:1,a:2 -n 6"),
        (Hydra, "-n 6 --map-by node --rank-by node", "-ppn 1 -n 6"),
        (Hydra, "-n 1 -host a x : -n 2 -host b", "-hosts a:1,b:2 -n 1 +x : -n 2"),
        (Hydra, "--map-by ppr:1:socket", "-ppn 2 -bind-to socket -map-by socket"),
        (Hydra, "--map-by ppr:2:socket:pe=2", "-ppn 4 -bind-to core:2"),
        (Hydra, "-n 4 --mca rmaps_base_mapping_policy numa", "-bind-to numa -map-by numa -n 4"),
        (Hydra, "-n 2 -bind-to user:0,2 --timeout 9", "MPIEXEC_TIMEOUT=9 -bind-to user:0,2 -n 2"),
        (Intel, "--host a:4,b:2", "-machinefile <a:4|b:2> -n 6"),
        (Intel, "--host a,b -N 3", "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 -hosts a,b -ppn 3 -n 6"),
        (Intel, "-n 4 --map-by socket:PE=2", "I_MPI_PIN=1 I_MPI_PIN_DOMAIN=4 I_MPI_PIN_ORDER=scatter -n 4"),
        (OpenMpi4, "-n 8 -ppn 4", "--map-by ppr:4:node -n 8"),
        (OpenMpi4, "-n 4 -hosts a,b", "--map-by node --host a:2,b:2 -n 4"),
        (OpenMpi5, "-n 9 -hosts a:2,b:2", "--oversubscribe --map-by slot --host a:2,b:2 -n 9"),
        (OpenMpi5, "-genv A 1 -n 1 x : -env B 2", "-x A=1 -n 1 +x : -x A=1 -n 1 --set=B=2"),
        (OpenMpi5, "-n 2 -mca a b --map-by l3cache:span", "--mca a b --map-by l3cache:span -n 2"),
        (OpenMpi5, "-n 2 -genv I_MPI_PIN 0", "--bind-to none -x I_MPI_PIN=0 -n 2"),
        (Slurm, "-n 8 -ppn 4 -bind-to core:2 -l", "--ntasks=8 --ntasks-per-node=4 --cpu-bind=cores --cpus-per-task=2 --label"),
        (Slurm, "--host a:2,b:1 --gpus=3", "SLURM_HOSTFILE=<a|a|b> --ntasks=3 --distribution=arbitrary --gpus=3"),
        (Slurm, "-n 1 x : -n 2", "--ntasks=3 +x --ranks=1 --ranks=2"),
        (Flux, "-n 8 -ppn 4 --timeout 9", "run --ntasks=8 --nodes=2 --time-limit=9s"),
        (Pals, "-n 8 -ppn 4 --bind-to numa", "-n 8 --ppn=4 --cpu-bind=numa"),
    ];
    for (kind, options, wanted) in cases {
        assert_eq!(told(kind, options).unwrap(), (wanted.into(), vec![]), "{kind:?} {options}");
    }
}

#[test]
fn a_placement_that_cannot_be_honoured_is_refused() {
    let cases = [
        (Hydra, "--map-by ppr:2:socket"),
        (Hydra, "--map-by socket:span"),
        (Hydra, "--map-by socket --rank-by core"),
        (Hydra, "--bind-to cpu-list:ordered"),
        (Hydra, "--mca rmaps seq"),
        (Hydra, "-n 3 --host a:2 --nooversubscribe"),
        (Intel, "-bind-to user:0,2"),
        (OpenMpi4, "-bind-to socket:2"),
        (OpenMpi5, "-bind-to gpu"),
        (OpenMpi5, "-genv I_MPI_PIN_PROCESSOR_LIST 0,2"),
        (OpenMpi5, "-n 1 x : -n 1 -bind-to core"),
        (Slurm, "-bind-to l3cache"),
    ];
    for (kind, options) in cases {
        assert!(told(kind, options).is_err(), "{kind:?} {options}");
    }
}

#[test]
fn a_vendors_option_passes_to_its_own_launcher_and_to_no_other() {
    for (names, values, meaning) in OPTIONS {
        let Meaning::Own(owners, elsewhere) = meaning else { continue };
        for (name, kind) in names.split(' ').flat_map(|name| KINDS.map(|kind| (name, kind))) {
            let option = format!("-{name}{}", " value".repeat(*values));
            match (told(kind, &format!("-n 2 {option}")), owners.contains(&kind)) {
                (Ok((line, skipped)), true) => {
                    assert!(line.contains(&option) && skipped.is_empty())
                }
                (Ok((line, skipped)), false) => {
                    assert!(
                        *elsewhere != Elsewhere::Refuse && line == told(kind, "-n 2").unwrap().0
                    );
                    assert_eq!(skipped.len(), usize::from(*elsewhere == Elsewhere::Skip));
                }
                (Err(_), is_own) => assert!(!is_own && *elsewhere == Elsewhere::Refuse),
            }
        }
    }
}
