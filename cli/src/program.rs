//! A program with its arguments, its folder and its variables, and how that gets through a launcher.

use anyhow::{Context, Result, bail};
use anympi_backends::elf::Elf;
use anympi_backends::search::is_program;
use anympi_backends::settings;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, Hash, PartialEq)]
pub struct Program {
    pub words: Vec<OsString>,
    pub folder: Option<PathBuf>,
    /// Where to look for it before `PATH`.
    pub path: Option<OsString>,
    pub variables: BTreeMap<OsString, OsString>,
    pub has_no_input: bool,
}

pub fn split_assignment(word: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    parts.next().zip(parts.next())
}

/// Whether a variable decides which programs and libraries a process gets.
pub fn is_loaders(name: &OsStr) -> bool {
    name == "PATH" || name.as_bytes().starts_with(b"LD_")
}

pub fn set_variable(name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
    // SAFETY: this command has one thread.
    unsafe { std::env::set_var(name, value) }
}

pub fn unset_variable(name: impl AsRef<OsStr>) {
    // SAFETY: this command has one thread.
    unsafe { std::env::remove_var(name) }
}

pub fn on_path(name: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    settings::paths("PATH")
        .into_iter()
        .map(move |folder| folder.join(&name))
        .filter(|it| is_program(it))
}

/// Finds a program as a shell does, and then in the current folder as launchers do.
pub fn locate(name: &OsStr) -> Result<PathBuf> {
    Program { words: vec![name.into()], ..Program::default() }.locate()
}

pub fn refuse_static_mpi(program: &Path) -> Result<()> {
    if Elf::open(program).is_ok_and(|file| file.has_mpi_inside()) {
        bail!("{} has its MPI linked statically, so that cannot be replaced", program.display());
    }
    Ok(())
}

impl Program {
    /// Looks from its folder, and last from the current one.
    pub fn locate(&self) -> Result<PathBuf> {
        let name = self.words.first().context("no program is given")?;
        let path = self.variables.get(OsStr::new("PATH")).cloned().or(settings::value("PATH"));
        let lists =
            [&self.path, &path].into_iter().flatten().filter(|_| !name.as_bytes().contains(&b'/'));
        let own = self.folder.as_deref().unwrap_or(".".as_ref());
        let listed =
            lists.flat_map(std::env::split_paths).map(|folder| own.join(folder).join(name));
        let plain = [own, ".".as_ref()].map(|folder| folder.join(name));
        let found = listed.filter(|path| is_program(path)).chain(plain).find(|path| path.is_file());
        found.with_context(|| format!("found no program {}", name.display()))
    }

    /// Gives this process the program's variables and folder, and finds its file.
    pub fn enter(&self) -> Result<PathBuf> {
        self.variables.iter().for_each(|(name, value)| set_variable(name, value));
        let Some(folder) = &self.folder else { return self.locate() };
        let file = self.locate().and_then(|file| Ok(std::path::absolute(file)?));
        std::env::set_current_dir(folder)
            .with_context(|| format!("cannot work in the folder {}", folder.display()))?;
        set_variable("PWD", std::env::current_dir()?);
        file
    }

    /// Launchers take `:`, and some options, for their own wherever they stand. So each of a program's
    /// words has a `+` in front. A count ends each of several programs.
    pub fn written(programs: &[(&Self, Option<u32>)]) -> Vec<OsString> {
        let mut words = Vec::new();
        let mut add = |parts: &[&OsStr]| words.push(OsString::from_iter(parts.iter().copied()));
        for (program, ranks) in programs {
            program.words.iter().for_each(|word| add(&["+".as_ref(), word]));
            program.folder.iter().for_each(|it| add(&["--wdir=".as_ref(), it.as_ref()]));
            program.path.iter().for_each(|it| add(&["--search=".as_ref(), it]));
            for (name, value) in &program.variables {
                add(&["--set=".as_ref(), name, "=".as_ref(), value]);
            }
            if program.has_no_input {
                add(&["--input=none".as_ref()]);
            }
            ranks.iter().for_each(|ranks| add(&[format!("--ranks={ranks}").as_ref()]));
        }
        words
    }

    /// The reverse of [`Self::written`].
    pub fn read(words: &[OsString]) -> Result<Vec<(Self, Option<u32>)>> {
        let (mut programs, mut program) = (Vec::new(), Self::default());
        for word in words {
            if let Some(word) = word.as_bytes().strip_prefix(b"+") {
                program.words.push(OsStr::from_bytes(word).into());
                continue;
            }
            let (option, value) = split_assignment(word).unwrap_or_default();
            match (option.as_bytes(), split_assignment(value)) {
                (b"--wdir", _) => program.folder = Some(value.into()),
                (b"--search", _) => program.path = Some(value.into()),
                (b"--set", Some((name, value))) => {
                    drop(program.variables.insert(name.into(), value.into()))
                }
                (b"--input", _) => program.has_no_input = true,
                (b"--ranks", _) => programs
                    .push((std::mem::take(&mut program), Some(value.to_string_lossy().parse()?))),
                _ => bail!("the launcher has changed an argument into {}", word.display()),
            }
        }
        programs.extend((!program.words.is_empty()).then_some((program, None)));
        Ok(programs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::os::unix::ffi::OsStringExt;

    fn word() -> impl Strategy<Value = OsString> + Clone {
        let tricky = prop::sample::select(vec!["", ":", "--", "+", "--ranks=1", "--mca", "a=b"]);
        let any = prop::collection::vec(1..=255u8, 0..6).prop_map(OsString::from_vec);
        prop_oneof![tricky.prop_map(OsString::from), any]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_words_get_through_and_none_is_a_launchers(
            words in prop::collection::vec(word(), 1..5),
            folder in prop::option::of(word().prop_map(PathBuf::from)),
            variables in prop::collection::btree_map("[A-Z]{1,3}".prop_map(OsString::from), word(), 0..3),
            has_no_input: bool,
        ) {
            let program = Program { words, folder, variables, has_no_input, path: None };
            let written = Program::written(&[(&program, Some(2)), (&program, None)]);
            prop_assert!(written.iter().all(|it| !["", ":", "--", "--mca"].map(OsString::from).contains(it)));
            prop_assert_eq!(Program::read(&written).unwrap(), [(program.clone(), Some(2)), (program, None)]);
        }
    }
}
