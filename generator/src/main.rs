//! Prints the `mpi.h` of the standard ABI.

use anympi_generator::{Spec, emit};
use std::process::ExitCode;

fn main() -> ExitCode {
    match Spec::load(&Spec::directory()) {
        Ok(spec) => {
            print!("{}", emit::header(&spec));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
