//! What a command line asks for, in no vendor's words.

use super::hosts::{self, Host, count};
use super::launcher::Kind;
use super::line::{Given, Section};
use super::placement::{self, Placement};
use super::table::{self, Elsewhere, Meaning};
use crate::program::{Program, split_assignment};
use anyhow::{Context, Result, bail, ensure};
use anympi_backends::settings;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// One program of a job.
#[derive(Default)]
pub struct App {
    pub program: Program,
    pub ranks: Option<u32>,
    /// Its own, in place of the job's.
    pub hosts: Vec<Host>,
    /// Options that are in the launcher's words already.
    pub passed: Vec<OsString>,
    soft_ranks: Option<String>,
}

pub struct Job {
    pub kind: Kind,
    pub apps: Vec<App>,
    pub hosts: Vec<Host>,
    /// Hosts without a count get a rank each in turn.
    pub hosts_take_turns: bool,
    /// Those of a file. A list picks from them.
    pub hosts_in_file: Vec<Host>,
    pub placement: Placement,
    /// The value of `--rank-by`, for a launcher that always numbers ranks as it maps them.
    ranking: Option<String>,
    /// A `--map-by` passes through, so there can be no other.
    pub has_own_mapping: bool,
    /// For all ranks.
    pub variables: BTreeMap<OsString, OsString>,
    /// The variables of ours that ranks on other hosts are to have too.
    pub exported: Vec<OsString>,
    pub launchers_variables: Vec<(OsString, OsString)>,
    /// A line for each option that is left out.
    pub skipped: Vec<String>,
    /// What holds for each program that does not say otherwise.
    defaults: Program,
}

impl Job {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            apps: Vec::new(),
            hosts: Vec::new(),
            hosts_take_turns: false,
            hosts_in_file: Vec::new(),
            placement: Placement::default(),
            ranking: None,
            has_own_mapping: false,
            variables: BTreeMap::new(),
            exported: Vec::new(),
            launchers_variables: Vec::new(),
            skipped: Vec::new(),
            defaults: Program::default(),
        }
    }

    pub fn read(sections: Vec<Section>, kind: Kind) -> Result<Self> {
        let mut job = Self::new(kind);
        for section in sections {
            let mut app = App::default();
            app.program.words = section.words;
            for given in &section.options {
                job.take(given, &mut app).with_context(|| given.to_string())?;
            }
            if let Some(allowed) = &app.soft_ranks {
                let most = largest_in(allowed, app.ranks.unwrap_or(u32::MAX));
                app.ranks = Some(most.with_context(|| format!("-soft {allowed}"))?);
            }
            job.apps.push(app);
        }
        if let Some(ranking) = job.ranking.as_ref().filter(|it| !job.placement.is_ranked_by(it)) {
            bail!("--rank-by {ranking}: {} cannot honour this with that mapping", kind.title());
        }
        for App { program, .. } in &mut job.apps {
            program.folder = program.folder.take().or(job.defaults.folder.clone());
            program.path = program.path.take().or(job.defaults.path.clone());
        }
        Ok(job)
    }

    /// `None` leaves it to the launcher.
    pub fn ranks(&self) -> Option<u32> {
        self.apps.iter().try_fold(0, |sum: u32, app| Some(sum.saturating_add(app.ranks?)))
    }

    fn take(&mut self, given: &Given, app: &mut App) -> Result<()> {
        let (text, kind) = (given.text(), self.kind);
        let is_hydra = matches!(kind, Kind::Hydra | Kind::Intel);
        let value = || given.values[0].clone();
        match given.meaning {
            Meaning::Ours | Meaning::Programs => unreachable!("the line has taken these"),
            Meaning::Own(owners, _) if owners.contains(&kind) => self.pass(given, app),
            Meaning::Own(_, elsewhere) => self.leave_out(given, elsewhere)?,
            Meaning::Told(table, elsewhere) => match table.iter().find(|it| it.0.contains(&kind)) {
                Some((_, words)) => self.tell(words, &text, app),
                None => self.leave_out(given, elsewhere)?,
            },
            Meaning::Short(words) => self.take_as(words, &text, app)?,
            Meaning::Verbatim => app.passed.push(value()),
            Meaning::Ranks => app.ranks = Some(count(&text)?),
            Meaning::SoftRanks => app.soft_ranks = Some(text),
            Meaning::PerNode => self.placement.per_node = Some(count(&text)?),
            Meaning::Hosts { in_turn } => {
                app.hosts.extend(hosts::in_list(&text)?);
                self.hosts_take_turns |= in_turn;
            }
            Meaning::HostFile { in_turn } => {
                let place =
                    if self.apps.is_empty() { &mut self.hosts_in_file } else { &mut app.hosts };
                place.extend(hosts::in_file(value().as_ref())?);
                self.hosts_take_turns |= in_turn;
            }
            Meaning::Folder { for_all: true } => self.defaults.folder = Some(value().into()),
            Meaning::Folder { for_all: false } => app.program.folder = Some(value().into()),
            Meaning::Path { for_all: true } => self.defaults.path = Some(value()),
            Meaning::Path { for_all: false } => app.program.path = Some(value()),
            Meaning::Variable { for_all } => {
                self.set(&given.values.join(OsStr::new("=")), for_all, app)?;
            }
            Meaning::Export if text.contains('=') => {
                self.set(&value(), self.apps.is_empty(), app)?
            }
            Meaning::Export => self.export(&text),
            Meaning::ExportList | Meaning::ExportAll if is_hydra => self.pass(given, app),
            Meaning::ExportList => text.split(',').for_each(|name| self.export(name.trim())),
            Meaning::ExportAll => self.export("*"),
            Meaning::Bind | Meaning::Map => self.place(given, app)?,
            Meaning::Ranking if kind.is_open_mpi() => self.pass(given, app),
            Meaning::Ranking => self.ranking = Some(text.to_lowercase()),
            Meaning::CpusPerRank => self.placement.width = Some(count(&text)?),
            Meaning::HardwareThreads => self.placement.counts_threads = true,
            Meaning::Oversubscribe(may) => self.placement.may_oversubscribe = Some(may),
            Meaning::TimeLimit if text == "0" => {}
            Meaning::TimeLimit => {
                count(&text).context("it takes seconds")?;
                self.take(&Given { meaning: table::TIME_LIMIT, ..given.clone() }, app)?;
            }
            Meaning::Output if kind == Kind::OpenMpi5 => self.pass(given, app),
            Meaning::Output => {
                for directive in text.to_lowercase().split(',') {
                    let option = match directive.split(':').next().unwrap_or_default() {
                        "tag" | "tag-detailed" | "tag-fullname" | "rank" => "--tag-output",
                        "timestamp" => "--timestamp-output",
                        "merge" | "merge-stderr-to-stdout" => "--merge-stderr-to-stdout",
                        _ => return self.leave_out(given, Elsewhere::Refuse),
                    };
                    self.take_as(option, "", app)?;
                }
            }
            Meaning::Input if text == "0" => {}
            Meaning::Input if kind.is_open_mpi() => self.tell("--stdin {}", &text, app),
            Meaning::Input if kind == Kind::Intel => self.tell("-s {}", &text, app),
            Meaning::Input if text == "none" => app.program.has_no_input = true,
            Meaning::Input => self.leave_out(given, Elsewhere::Refuse)?,
            Meaning::Parameter(owners) if owners.contains(&kind) => {
                self.has_own_mapping |= value().as_bytes().starts_with(b"rmaps");
                self.pass(given, app);
            }
            Meaning::Parameter(_) => {
                if !self.place_as(&value().to_string_lossy(), &text, app)? {
                    self.leave_out(given, Elsewhere::Skip)?;
                }
            }
        }
        Ok(())
    }

    fn take_as(&mut self, words: &str, value: &str, app: &mut App) -> Result<()> {
        let mut words = words.split(' ').map(|word| word.replace("{}", value).into()).collect();
        self.take(&Given::read(&mut words)?, app)
    }

    /// Open MPI 5 wants two dashes, and Intel MPI one.
    fn pass(&self, given: &Given, app: &mut App) {
        let name = given.name();
        let has_one = name.len() == 1 || matches!(self.kind, Kind::Hydra | Kind::Intel);
        app.passed.push(format!("{}{name}", if has_one { "-" } else { "--" }).into());
        app.passed.extend(given.values.clone());
    }

    fn tell(&mut self, words: &str, value: &str, app: &mut App) {
        if !words.starts_with('-')
            && let Some((name, template)) = words.split_once('=')
        {
            self.launchers_variables.push((name.into(), template.replace("{}", value).into()));
        } else if !self
            .apps
            .iter()
            .chain([&*app])
            .any(|app| app.passed.iter().any(|it| it == words))
        {
            // Hydra refuses a flag that it has had already.
            app.passed.extend(words.split(' ').map(|word| word.replace("{}", value).into()));
        }
    }

    fn leave_out(&mut self, given: &Given, elsewhere: Elsewhere) -> Result<()> {
        let launcher = self.kind.title();
        match elsewhere {
            Elsewhere::Needless => {}
            Elsewhere::Skip => {
                self.skipped.push(format!("skipped {given}, which {launcher} lacks"))
            }
            Elsewhere::Refuse => bail!("{launcher} cannot honour this"),
        }
        Ok(())
    }

    fn set(&mut self, assignment: &OsStr, for_all: bool, app: &mut App) -> Result<()> {
        let (name, value) = split_assignment(assignment)
            .filter(|(name, _)| !name.is_empty())
            .context("the variable has no name")?;
        if self.kind != Kind::Intel {
            self.place_as(&name.to_string_lossy(), &value.to_string_lossy(), app)?;
        }
        let variables = if for_all { &mut self.variables } else { &mut app.program.variables };
        variables.insert(name.into(), value.into());
        Ok(())
    }

    /// A `*` at the end stands for any text.
    pub fn export(&mut self, pattern: &str) {
        let Some(start) = pattern.strip_suffix('*') else {
            return self.exported.push(pattern.into());
        };
        // These describe the host, the login or the shell, or are the launcher's to set.
        let local = "_ HOSTNAME HOST PWD OLDPWD SHLVL DISPLAY TMPDIR XDG_RUNTIME_DIR LD_AUDIT";
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let names = names.filter(|name| {
            name.starts_with(start)
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && local.split(' ').all(|it| it != name)
                && !["SSH_", "OMPI_", "PMI", "PRTE_"].iter().any(|it| name.starts_with(it))
        });
        self.exported.extend(names.map(OsString::from));
    }

    fn place(&mut self, given: &Given, app: &mut App) -> Result<()> {
        let (value, before) = (given.text().to_lowercase(), self.placement.clone());
        let is_mapping = given.meaning == Meaning::Map;
        let read = if is_mapping { Placement::with_mapping } else { Placement::with_binding };
        let is_own = match placement::is_hydras(&value) {
            true => self.kind == Kind::Hydra,
            false => self.kind.is_open_mpi(),
        };
        match read(before.clone(), &value) {
            Some(after) => {
                let differs = |one, other| one != other && !self.apps.is_empty();
                ensure!(!differs(&before, &after), "all programs of a job share one placement");
                self.placement = after;
            }
            None if is_own => {
                self.has_own_mapping |= is_mapping;
                self.pass(given, app);
            }
            None => self.leave_out(given, Elsewhere::Refuse)?,
        }
        Ok(())
    }

    /// Takes another vendor's parameter or variable as the option that it stands for, if it places ranks.
    fn place_as(&mut self, name: &str, value: &str, app: &mut App) -> Result<bool> {
        if !table::PLACING_STARTS.iter().any(|start| name.starts_with(start))
            && !name.ends_with("_binding_policy")
        {
            return Ok(false);
        }
        let option = table::PLACING.iter().find(|(known, _)| *known == name);
        let (_, option) =
            option.with_context(|| format!("{} cannot honour this", self.kind.title()))?;
        let value = value.to_lowercase();
        let is_off = ["0", "false", "no", "off", "disable"].contains(&value.as_str());
        match *option {
            "-bind-to-none" if !is_off => {}
            "-oversubscribe" | "-nooversubscribe" if is_off => {}
            "-bind-to" if value == "node" => self.take_as("-bind-to none", "", app)?,
            "-bind-to" if value == "omp" || count(&value).is_ok() => {
                let name = OsStr::new("OMP_NUM_THREADS");
                let given = app.program.variables.get(name).or(self.variables.get(name)).cloned();
                let threads = given.or(settings::value("OMP_NUM_THREADS")).unwrap_or_default();
                let width = if value == "omp" { threads.to_string_lossy() } else { value.into() };
                ensure!(!width.is_empty(), "set OMP_NUM_THREADS before it");
                self.take_as("-bind-to hwthread:{}", &width, app)?;
            }
            _ => self.take_as(&format!("{option} {{}}"), &value, app)?,
        }
        Ok(true)
    }
}

/// The largest count up to `limit` that the standard's `A,B:C,D:E:STEP` allows.
fn largest_in(triplets: &str, limit: u32) -> Result<u32> {
    let mut allowed = Vec::new();
    for triplet in triplets.split(',') {
        let numbers = triplet.split(':').map(|it| it.trim().parse().map(|it: i32| i64::from(it)));
        let (first, last, step) = match numbers.collect::<Result<Vec<_>, _>>()?[..] {
            [only] => (only, only, 1),
            [first, last] => (first, last, 1),
            [first, last, step] if step != 0 => (first, last, step),
            _ => bail!("\"{triplet}\" is not FIRST[:LAST[:STEP]]"),
        };
        let top = first.max(last).min(limit.into());
        allowed
            .extend(Some(top - (top - first).rem_euclid(step)).filter(|&it| it >= first.min(last)));
    }
    let largest = allowed.into_iter().max().filter(|&count| count > 0);
    Ok(largest.context("it allows no count of ranks")? as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn soft_counts_take_the_largest_that_fits() {
        let found = [("2:10:2,7", 9), ("2:10:2,7", 7), ("10:1:-3", 9), ("1:4", u32::MAX), ("5", 4)];
        let found = found.map(|(triplets, limit)| largest_in(triplets, limit).ok());
        assert_eq!(found, [Some(8), Some(7), Some(7), Some(4), None]);
    }
}
