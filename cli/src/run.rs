//! `anympi run`, and `mpiexec`, which differs only in that it always starts a launcher.

pub use crate::program::{locate, refuse_static_mpi};

use crate::launch::{Job, Kind, Launcher, Line, Section, Site};
use crate::program::Program;
use crate::rank::Setup;
use anyhow::{Result, ensure};
use anympi_backends::settings;
use anympi_linkage::protocol::{ALWAYS, BACKEND_VARIABLE, DIRECT_VARIABLE};
use clap::Parser;
use std::ffi::OsString;
use std::process::Command;

const USAGE: &str = "anympi run [OPTIONS] [-n N [LAUNCHER OPTION...]] [--] PROGRAM [ARG...] [: ...]
       mpiexec [OPTIONS] [LAUNCHER OPTION...] [--] PROGRAM [ARG...] [: ...]";

const LAUNCHER_OPTIONS: &str = "\
With -n, the backend's own launcher starts the ranks. Without, `anympi run` becomes the program, and so
can stand under any launcher. Launcher options may be in Hydra's, Intel MPI's or Open MPI's spelling:
  -n N, -np N                          Ranks
  -ppn N, -N N, --map-by ppr:N:node    Ranks on each host
  -hosts LIST, -f FILE, --hostfile FILE
  -wdir FOLDER
  -genv NAME VALUE, -x NAME[=VALUE]    Variables; -env is for one program
  --bind-to PART, --map-by PART
  --oversubscribe, --nooversubscribe
  -l, --tag-output                     Label each line with its rank
  --timeout SECONDS
  --launcher-option WORD               Give the launcher this word as it is
  :                                    Another program follows, unless -- came before";

/// Run a program on the chosen MPI, whichever it was built for
#[derive(Parser)]
#[command(override_usage = USAGE, after_help = LAUNCHER_OPTIONS, args_override_self = true)]
pub struct Options {
    #[command(flatten)]
    setup: Setup,

    /// Only `Line` can tell launchers' options from a program
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    rest: Vec<OsString>,
}

/// `words` are those after the command's name.
pub fn run(words: Vec<OsString>, is_mpiexec: bool) -> Result<()> {
    if is_mpiexec && words.first().is_some_and(|word| word == "-pmi_args") {
        // A process of MPICH's that was started alone runs the mpiexec on PATH when it first spawns.
        let backend = Options::parse_from([""]).setup.backend.choose()?;
        return Err(crate::signals::become_program(
            Command::new(Launcher::of(&backend)?.path).args(words),
        ));
    }
    let Line { ours, mut sections } = Line::read(words, is_mpiexec)?;
    let mut options = Options::parse_from(["anympi run".into()].into_iter().chain(ours));
    let mut command = match &mut sections[..] {
        [Section { options: none, words }]
            if none.is_empty() && (!is_mpiexec || words.is_empty()) =>
        {
            ensure!(!words.is_empty(), "no program is given; see --help");
            let program = Program { words: std::mem::take(words), ..Program::default() };
            crate::aliases::add();
            options.setup.command(&program, None, false)?
        }
        _ => {
            // The job script may run under `anympi run --direct`.
            options.setup.direct |=
                is_mpiexec && settings::value(DIRECT_VARIABLE).is_some_and(|it| it == ALWAYS);
            launcher(&options.setup, sections, is_mpiexec)?
        }
    };
    if options.setup.dry_run {
        return crate::output::print_command("", &command);
    }
    Err(crate::signals::become_program(&mut command))
}

fn launcher(setup: &Setup, sections: Vec<Section>, is_mpiexec: bool) -> Result<Command> {
    crate::aliases::remove();
    setup.refuse_settings_for_fronts()?;
    let backend = setup.backend.choose()?;
    let launcher = Launcher::of(&backend)?;
    let mut job = Job::read(sections, launcher.kind)?;
    if job.apps[0].program.words.is_empty() {
        let passed = &job.apps[0].passed;
        ensure!(
            passed.iter().any(|it| it == "--version" || it == "-info"),
            "no program is given; see --help"
        );
        let mut question = Command::new(&launcher.path);
        question.args(passed);
        return Ok(question);
    }
    let has_hosts =
        !job.hosts_in_file.is_empty() || job.apps.iter().any(|app| !app.hosts.is_empty());
    let is_counted = has_hosts || job.placement.per_node.or(job.placement.per_socket).is_some();
    // Under another launcher, each rank would else start a job of its own.
    ensure!(is_mpiexec || is_counted || job.apps[0].ranks.is_some(), "launcher options need -n");

    let mut start =
        [vec![std::env::current_exe()?.into()], setup.words(job.apps.len() > 1)].concat();
    let mut variables = vec![(BACKEND_VARIABLE, backend.path.clone().into())];
    if let Some(container) = setup.container.resolve(setup.dry_run)? {
        job.put_over_image();
        let name =
            format!("{}-{}", std::process::id(), std::time::UNIX_EPOCH.elapsed()?.as_nanos());
        for app in &job.apps {
            // What stands in the way shows here, before any rank starts.
            let rank = setup.command(&app.program, Some(&name), job.apps.len() > 1)?;
            if setup.dry_run {
                crate::output::print_command("# Each rank runs: ", &rank)?;
            }
        }
        start.extend(container.words().into_iter().chain([format!("--job={name}").into()]));
        if launcher.kind == Kind::Hydra && !container.keeps_descriptors() {
            job.apps[0].passed.push("-pmi-port".into());
        }
    } else {
        // What a program without a front spawns gets these from the launcher alone.
        variables.extend(crate::audit::variables(setup.abi.abi)?);
        variables.extend(setup.direct.then(|| (DIRECT_VARIABLE, ALWAYS.into())));
        job.set_late(|name, _| name == "PATH");
        for app in &job.apps {
            match app.program.locate() {
                Ok(file) => refuse_static_mpi(&file)?,
                // It may be on those hosts alone.
                Err(_) if has_hosts => {}
                Err(error) => return Err(error),
            }
        }
    }
    job.add(&variables);
    let command = job.command(&launcher, Site::here(), &start)?;
    job.skipped.iter().for_each(settings::say);
    Ok(command)
}
