use crate::Backend;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// A command that runs in a folder of its own, and is ended if it takes too long.
#[must_use]
pub struct Job {
    command: Command,
    seconds: u32,
    input: String,
    is_exclusive: bool,
}

#[derive(Debug)]
pub struct Outcome {
    pub command: String,
    /// `None` after a signal.
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Job {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let command = Command::new(program.into());
        Self { command, seconds: 45, input: String::new(), is_exclusive: false }
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(words);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn within(self, seconds: u32) -> Self {
        Self { seconds, ..self }
    }

    pub fn input(self, text: &str) -> Self {
        Self { input: text.into(), ..self }
    }

    pub(crate) fn with_mpi_variables(mut self) -> Self {
        self.command.envs(crate::backend("mpich5").variables());
        self
    }

    /// Ranks wait by spinning, so such jobs take turns.
    pub fn for_mpi(self) -> Self {
        Self { is_exclusive: true, ..self.with_mpi_variables() }
    }

    pub fn run(self) -> Outcome {
        let outcome = self.run_or_hang();
        assert_ne!(outcome.code, Some(124), "timed out: {outcome}");
        outcome
    }

    pub fn run_or_hang(self) -> Outcome {
        static CORES: Mutex<()> = Mutex::new(());
        let _turn = self.is_exclusive.then(|| CORES.lock().unwrap_or_else(PoisonError::into_inner));
        let (folder, mut input) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
        input.write_all(self.input.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut timed = Command::new(crate::root().join("scripts/timed.sh"));
        timed.arg(self.seconds.to_string()).arg(self.command.get_program());
        timed.args(self.command.get_args()).current_dir(&folder).stdin(input);
        // Cargo sets the first, and the user may have set the second.
        timed.env_remove("LD_LIBRARY_PATH").env_remove("ANYMPI_BACKEND");
        timed.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let ended = timed.output().unwrap();
        let words = std::iter::once(self.command.get_program()).chain(self.command.get_args());
        Outcome {
            command: Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" "),
            code: ended.status.code(),
            output: String::from_utf8_lossy(&ended.stdout).into(),
            errors: String::from_utf8_lossy(&ended.stderr).into(),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Outcome {
        let outcome = self.run();
        assert_eq!(outcome.code, Some(0), "{outcome}");
        outcome
    }

    /// Asserts an orderly failure with a message of ours that holds all of `words`.
    #[track_caller]
    pub fn is_refused(self, words: &[&str]) -> Outcome {
        let outcome = self.run();
        let says_all = |line: &str| {
            line.starts_with("anympi: ") && words.iter().all(|word| line.contains(word))
        };
        assert!(outcome.errors.lines().any(says_all), "no message has {words:?}: {outcome}");
        assert!(
            matches!(outcome.code, Some(1..124)) && !outcome.output.contains("ran on"),
            "{outcome}"
        );
        outcome
    }

    /// Asserts that the program ran on 2 ranks, through a front, on this backend, and that anympi
    /// was silent. Gives the output without the line that says so.
    #[track_caller]
    pub fn passes_on(self, backend: &Backend) -> String {
        self.passes(backend, true)
    }

    /// The same with no front in between.
    #[track_caller]
    pub fn passes_natively_on(self, backend: &Backend) -> String {
        self.passes(backend, false)
    }

    #[track_caller]
    fn passes(self, backend: &Backend, is_translated: bool) -> String {
        let outcome = self.succeeds();
        let Some((rest, version)) = outcome.output.split_once("ran on 2 ranks: ") else {
            panic!("the world did not have 2 ranks: {outcome}");
        };
        // A vendor front starts with its own vendor's name.
        let own = version.split_once("anympi").filter(|(_, after)| after.contains(" over "));
        let real = own.map_or(version, |(_, after)| after);
        assert!(real.contains(backend.fact("release")), "{} did not run: {outcome}", backend.name);
        assert_eq!(version.contains("anympi 0."), is_translated, "{outcome}");
        assert!(!outcome.errors.contains("anympi: "), "{outcome}");
        rest.into()
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let end = |text: &str| {
            let lines: Vec<_> = text.lines().collect();
            lines[lines.len().saturating_sub(20)..].join("\n")
        };
        let Self { command, code, output, errors } = self;
        write!(out, "{command}\nended with {code:?}\n{}\n{}", end(output), end(errors))
    }
}
