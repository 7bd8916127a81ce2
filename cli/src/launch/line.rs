//! Splits a command line into our own options, and each program with its launcher options.

use super::table::{Meaning, look_up};
use anyhow::{Context, Result, bail, ensure};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub struct Given {
    /// As it was typed, with its dashes.
    pub spelling: String,
    pub meaning: Meaning,
    pub values: Vec<OsString>,
}

#[derive(Debug, Default)]
pub struct Section {
    pub options: Vec<Given>,
    pub words: Vec<OsString>,
}

#[derive(Debug, Default)]
pub struct Line {
    pub ours: Vec<OsString>,
    pub sections: Vec<Section>,
}

impl Given {
    pub fn name(&self) -> &str {
        self.spelling.trim_start_matches('-')
    }

    pub fn text(&self) -> String {
        self.values.last().map(|it| it.to_string_lossy().trim().into()).unwrap_or_default()
    }

    /// Takes an option with its values from the front of `words`.
    pub fn read(words: &mut VecDeque<OsString>) -> Result<Self> {
        let word = words.pop_front().context("an option is missing")?;
        let (spelling, attached) = match crate::program::split_assignment(&word) {
            Some((name, value)) => (name.to_string_lossy().into_owned(), Some(value.to_owned())),
            None => (word.to_string_lossy().into_owned(), None),
        };
        let name = spelling.trim_start_matches('-');
        let count = name.strip_prefix('n').filter(|it| it.parse::<u32>().is_ok());
        let (count, meaning, attached) = match (look_up(name), count) {
            (Some((count, meaning)), _) => (count, meaning, attached),
            (None, Some(ranks)) => (1, Meaning::Ranks, Some(ranks.into())),
            // Only so is it clear where an option ends that we do not know.
            (None, _) if attached.is_some() => (1, Meaning::Verbatim, Some(word)),
            (None, _) => bail!(
                "{spelling} is no option that anympi knows. To give it to the launcher as it is, write \
                 --launcher-option={spelling}, and the same for each of its values"
            ),
        };
        ensure!(count > 0 || attached.is_none(), "{spelling} takes no value");
        let mut values = Vec::from_iter(attached);
        let is_assignment = |values: &[OsString]| {
            matches!(meaning, Meaning::Variable { .. })
                && values.first().is_some_and(|it| it.as_bytes().contains(&b'='))
        };
        while values.len() < count && !is_assignment(&values) {
            values.push(words.pop_front().with_context(|| format!("{spelling} lacks a value"))?);
        }
        Ok(Self { spelling, meaning, values })
    }
}

impl std::fmt::Display for Given {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.spelling)?;
        self.values.iter().try_for_each(|value| write!(out, " {}", value.display()))
    }
}

/// The lines of a file that people write, without their comments' lines and with their numbers.
pub fn lines_of(file: &Path) -> Result<Vec<(usize, String)>> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(|line| line.trim().to_owned()));
    Ok(lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect())
}

/// A file with a program and its options on each line, as one command line.
fn programs_in(file: &Path) -> Result<Vec<OsString>> {
    let (mut words, mut is_open) = (Vec::new(), false);
    for (number, line) in lines_of(file)? {
        let (is_continued, line) = (line.ends_with('\\'), line.trim_end_matches('\\'));
        let place = || format!("line {number} of {} has an open quote", file.display());
        words.extend((!words.is_empty() && !is_open).then(|| ":".into()));
        words.extend(shlex::split(line).with_context(place)?.into_iter().map(OsString::from));
        // Intel MPI takes a first line with nothing but options for the whole job.
        let mut rest = VecDeque::from(words.clone());
        while rest.front().is_some_and(|it| is_option(it)) && Given::read(&mut rest).is_ok() {}
        is_open = is_continued || rest.is_empty();
    }
    Ok(words)
}

fn is_option(word: &OsStr) -> bool {
    word.as_bytes().starts_with(b"-") && word != "--"
}

impl Line {
    /// Unless `always_launches`, a line without launcher options is one program with its arguments.
    pub fn read(words: impl IntoIterator<Item = OsString>, always_launches: bool) -> Result<Self> {
        let (mut words, mut line) = (VecDeque::from_iter(words), Self::default());
        let mut has_read_file = false;
        loop {
            let mut section = Section::default();
            while words.front().is_some_and(|word| is_option(word)) {
                let given = Given::read(&mut words)?;
                match given.meaning {
                    Meaning::Ours => {
                        let dashes = if given.name().len() > 1 { "--" } else { "-" };
                        let name = OsString::from(format!("{dashes}{}", given.name()));
                        line.ours.push([vec![name], given.values].concat().join(OsStr::new("=")));
                    }
                    Meaning::Programs => {
                        let mut rest = words.clone();
                        while rest.front().is_some_and(|it| is_option(it)) {
                            Given::read(&mut rest)?;
                        }
                        ensure!(
                            !has_read_file && rest.is_empty(),
                            "{given} must name all the programs"
                        );
                        has_read_file = true;
                        words.extend(programs_in(given.values[0].as_ref())?);
                    }
                    _ => section.options.push(given),
                }
            }
            let is_alone = line.sections.is_empty() && section.options.is_empty();
            let is_last = words.pop_front_if(|word| word == "--").is_some()
                || (is_alone && !always_launches && !has_read_file);
            let end = if is_last { None } else { end_of_program(words.make_contiguous()) };
            section.words = words.drain(..end.unwrap_or(words.len())).collect();
            ensure!(
                !section.words.is_empty() || (end.is_none() && line.sections.is_empty()),
                "a program is missing beside `:`. If the colon is an argument, put -- before the program"
            );
            line.sections.push(section);
            if words.pop_front().is_none() {
                return Ok(line);
            }
        }
    }
}

/// Where the colon is that ends a program's words. One that follows a `--` among the arguments is an
/// argument too, unless a count shows that another program comes.
fn end_of_program(words: &[OsString]) -> Option<usize> {
    let is_count = |word: &OsString| word == "-n" || word == "-np";
    (0..words.len()).find(|&at| {
        words[at] == ":"
            && (words[..at].iter().all(|it| it != "--") || words.get(at + 1).is_some_and(is_count))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(text: &str, always_launches: bool) -> Result<Vec<String>> {
        let line = Line::read(text.split(' ').map(OsString::from), always_launches)?;
        let words = |it: &Section| it.words.join(OsStr::new(" ")).into_string().unwrap();
        Ok(line.sections.iter().map(words).collect())
    }

    #[test]
    fn a_colon_starts_a_program_only_where_a_launcher_would_see_it() {
        assert_eq!(programs("-n 1 a -n : -np=2 b", false).unwrap(), ["a -n", "b"]);
        assert_eq!(programs("-n2 a : -n 1 -- b : -n 1", false).unwrap(), ["a", "b : -n 1"]);
        assert_eq!(programs("--mpi x a : b", false).unwrap(), ["a : b"]);
        assert_eq!(programs("a : b", true).unwrap(), ["a", "b"]);
        assert_eq!(programs("-n 1 a -- : x : -n 1 b", false).unwrap(), ["a -- : x", "b"]);
        assert_eq!(programs("-genv A : -env B=: a", true).unwrap(), ["a"]);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "# all\r\n-l\r\n-n 1 a 'x y' # one\r\n\r\n-n 2 \\\n b\n").unwrap();
        let from_file = format!("-configfile {} -ppn 2", file.path().display());
        assert_eq!(programs(&from_file, true).unwrap(), ["a x y", "b"]);
        assert!(programs(&format!("{from_file} c"), true).is_err());
        for bad in ["-n 1 a :", "-n 1 : a", "-n", "-genv A", "--bogus a", "--oversubscribe=1 a"] {
            assert!(programs(bad, true).is_err(), "{bad}");
        }
    }
}
