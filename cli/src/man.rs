//! The man pages, which the installer writes. They come from the command's help and from the manual.

use anyhow::Result;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use std::path::Path;

const REFERENCE: &str = include_str!("../../docs/reference.md");
const WRAPPERS: [(&str, &str); 3] =
    [("anympi-cc", "C"), ("anympi-c++", "C++"), ("anympi-fort", "Fortran")];

/// Markdown without its marks for code and links.
fn plain(markdown: &str) -> String {
    let mut parts = markdown.split("](");
    let first = parts.next().into_iter();
    let rest = parts.map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    String::from_iter(first.chain(rest)).replace(['`', '['], "")
}

fn environment() -> Roff {
    let mut section = Roff::new();
    section.control("SH", ["ENVIRONMENT"]);
    for row in REFERENCE.lines().filter(|line| line.starts_with("| `ANYMPI_")) {
        let mut cells = row.split('|').skip(1).map(|cell| plain(cell.trim()));
        let (name, meaning) = (cells.next().unwrap_or_default(), cells.next().unwrap_or_default());
        section.control("TP", []).text([bold(name)]).text([roman(meaning)]);
    }
    section
}

fn wrapper(name: &'static str, language: &str) -> clap::Command {
    let show = clap::Arg::new("-show").help("Print the command, and do not run it");
    let arguments = clap::Arg::new("ARGUMENT").num_args(1..).help("As for the compiler");
    clap::Command::new(name)
        .about(format!("Compile and link a {language} program for the MPI 5.0 standard ABI"))
        .after_help("The program runs on any MPI library, which is chosen as anympi(1) describes.")
        .disable_help_flag(true)
        .args([show, arguments])
}

pub fn write_pages(command: clap::Command, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut main = std::fs::File::options();
    clap_mangen::generate_to(command, folder)?;
    environment().to_writer(&mut main.append(true).open(folder.join("anympi.1"))?)?;
    for (name, language) in WRAPPERS {
        Man::new(wrapper(name, language)).generate_to(folder)?;
    }
    Ok(())
}
