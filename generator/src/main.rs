//! Writes the standard ABI's `mpi.h` into the folder that it is given, and what Fortran needs into `fortran`
//! there. It prints the names of each front's files.

use anympi_generator::{Spec, emit};
use std::path::PathBuf;
use std::process::ExitCode;

fn write() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: anympi-generator FOLDER")?);
    let spec = Spec::load(&Spec::directory())?;
    std::fs::write(folder.join("mpi.h"), emit::header(&spec))?;
    std::fs::create_dir_all(folder.join("fortran"))?;
    for (name, text) in emit::fortran_files(&spec) {
        std::fs::write(folder.join("fortran").join(name), text)?;
    }
    print!("{}", emit::library_files(&spec));
    Ok(())
}

fn main() -> ExitCode {
    write()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
