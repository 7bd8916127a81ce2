//! A launcher gives spawned processes its own environment, not their parent's. They would lose the
//! front and the settings, so they are started by way of `anympi spawned`.

use crate::objects::groups::is_rank;
use crate::objects::infos;
use crate::prelude::*;
use anympi_backends::{search, settings};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// A command with its arguments and hints, as a spawn takes them.
struct Line {
    command: *mut c_char,
    arguments: *mut *mut c_char,
    hints: Info,
    /// What the pointers lead to, if the three are ours.
    storage: Option<(Vec<CString>, Vec<*mut c_char>)>,
}

fn as_path(text: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(text.to_bytes()))
}

/// Looks where launchers look. What is not found here is left to the backend, to find or to refuse.
fn locate(command: &CStr, hints: Info) -> Option<PathBuf> {
    let hint = |key| infos::hint(hints, key).ok().flatten().unwrap_or_default();
    let working = std::env::current_dir().ok()?.join(as_path(&hint(c"wdir")));
    let listed = hint(c"path");
    let mut folders =
        Vec::from_iter(std::env::split_paths(as_path(&listed)).filter(|_| !listed.is_empty()));
    if !command.to_bytes().contains(&b'/') {
        folders.extend(settings::paths("PATH"));
    }
    folders.push(PathBuf::new());
    folders
        .iter()
        .map(|folder| working.join(folder).join(as_path(command)))
        .find(|file| search::is_program(file))
}

/// Our command, up to the program's arguments.
fn detour(front: &'static Front, command: &CStr, hints: Info) -> Option<Vec<CString>> {
    let anympi = search::prefix_of_front()?.join("bin/anympi");
    // A program for the standard ABI finds its front, and the launcher's MPI, by itself.
    if (front.abi.is_standard && settings::all().next().is_none()) || !search::is_program(&anympi) {
        return None;
    }
    let backend = ("ANYMPI_BACKEND".into(), library().path.clone().into());
    let variables = settings::all().filter(|it| it.0 != "ANYMPI_BACKEND").chain([backend]);
    let mut words = vec![anympi.into(), "spawned".into(), OsString::from(front.family.name())];
    words.extend(variables.map(|(name, value)| [name, value].join(OsStr::new("="))));
    words.extend(["--".into(), locate(command, hints)?.into()]);
    words.into_iter().map(|word| CString::new(word.into_vec()).ok()).collect()
}

impl Line {
    unsafe fn new(
        front: &'static Front,
        command: *mut c_char,
        arguments: *mut *mut c_char,
        hints: Info,
    ) -> Result<Self> {
        let Some(words) = command.as_ref().and_then(|it| detour(front, CStr::from_ptr(it), hints))
        else {
            return Ok(Self { command, arguments, hints, storage: None });
        };
        let given = (0..).take_while(|_| !arguments.is_null()).map(|index| *arguments.add(index));
        let mut pointers = Vec::from_iter(words.iter().map(|word| word.as_ptr().cast_mut()));
        pointers.extend(given.take_while(|word| !word.is_null()).chain([null_mut()]));
        let mut entries = if hints == MPI_INFO_NULL {
            Default::default()
        } else {
            infos::read(hints, Clone::clone)?
        };
        // Hydra would put this in front of our command.
        entries.shift_remove(c"path");
        let (command, arguments) = (pointers[0], pointers[1..].as_mut_ptr());
        Ok(Self {
            command,
            arguments,
            hints: infos::create(entries),
            storage: Some((words, pointers)),
        })
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if self.storage.is_some() {
            let _ = infos::free(self.hints);
        }
    }
}

pub unsafe fn comm_spawn(
    front: &'static Front,
    command: *const c_char,
    arguments: *mut *mut c_char,
    processes: c_int,
    hints: Info,
    root: Rank,
    comm: Comm,
    children: &mut Comm,
    codes: *mut Code,
) -> Result {
    let line = match is_rank(root, comm)? {
        true => Line::new(front, command.cast_mut(), arguments, hints)?,
        false => Line { command: command.cast_mut(), arguments, hints, storage: None },
    };
    let Line { command, arguments, hints, .. } = line;
    MPI.comm_spawn(command, arguments, processes, hints, root, comm, children, codes)
}

pub unsafe fn comm_spawn_multiple(
    front: &'static Front,
    count: c_int,
    mut commands: *mut *mut c_char,
    mut lists: *mut *mut *mut c_char,
    processes: *const c_int,
    mut hints: *const Info,
    root: Rank,
    comm: Comm,
    children: &mut Comm,
    codes: *mut Code,
) -> Result {
    let is_given = is_rank(root, comm)? && !commands.is_null() && !hints.is_null();
    let lines = (0..count.max(0) as usize).take_while(|_| is_given).map(|index| {
        let arguments = if lists.is_null() { null_mut() } else { *lists.add(index) };
        Line::new(front, *commands.add(index), arguments, *hints.add(index))
    });
    let lines = lines.collect::<Result<Vec<_>>>()?;
    let mut ours: (Vec<_>, Vec<_>, Vec<_>) =
        lines.iter().map(|line| (line.command, line.arguments, line.hints)).collect();
    if is_given {
        (commands, lists, hints) = (ours.0.as_mut_ptr(), ours.1.as_mut_ptr(), ours.2.as_ptr());
    }
    MPI.comm_spawn_multiple(count, commands, lists, processes, hints, root, comm, children, codes)
}
