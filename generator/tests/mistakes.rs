//! A mistake in the spec is an error that names the file and the entry.

use anympi_generator::Spec;
use std::process::Command;

#[track_caller]
fn assert_refused(file: &str, right: &str, wrong: &str, words: &[&str]) {
    let copy = tempfile::tempdir().unwrap();
    let copied =
        Command::new("cp").arg("-R").arg(Spec::directory().join(".")).arg(copy.path()).status();
    assert!(copied.unwrap().success());
    let path = copy.path().join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(right), "{file} has no {right}");
    std::fs::write(path, text.replacen(right, wrong, 1)).unwrap();
    let message = Spec::load(copy.path()).err().expect("the mistake was not found").to_string();
    assert!(words.iter().chain([&file]).all(|word| message.contains(word)), "{message}");
}

#[test]
fn mistakes_in_functions() {
    let refused = |entry: &str, words: &[&str]| {
        let words = [&["MPI_Wrong"], words].concat();
        assert_refused(
            "functions/info.mpi",
            "\nMPI_",
            &format!("\nMPI_Wrong{entry}\nMPI_"),
            &words,
        );
    };
    refused("(a: communicator)", &["`communicator` is not a kind"]);
    refused("(comm", &["expected `)`"]);
    refused("(comm, comm)", &["listed twice"]);
    refused("(ranks: rank[])", &["needs a length"]);
    refused("(ranks: rank[n])", &["`n` is not a parameter"]);
    refused("(comm, ranks: rank[friends(comm)])", &["no `friends`"]);
    refused("(name: out string[MPI_MAX_NOTHING])", &["not a limit"]);
    refused("(..MPI_Wrong)", &["includes itself"]);
    refused("(comm) [fast]", &["not a trait"]);
    refused("(comm) [large]", &["has no count"]);
    refused("(comm) [as MPI_Send]", &["other parameters"]);
    refused("(comm) [fill, as MPI_Barrier]", &["two traits"]);
}

#[test]
fn mistakes_in_an_abi() {
    let (file, right) = ("abi/openmpi.toml", "MPI_ROOT = -4");
    assert_refused(file, right, "", &["MPI_ROOT", "missing"]);
    assert_refused(file, right, "MPI_ROOT = -2", &["MPI_ROOT", "value of MPI_PROC_NULL"]);
    assert_refused(file, right, "MPI_ROOT = \"four\"", &["MPI_ROOT", "expected a number"]);
    assert_refused(
        file,
        right,
        "MPI_ROOT = -4\nMPI_LEAF = -5",
        &["MPI_LEAF", "not in the standard"],
    );
}

#[test]
fn mistakes_in_library_names() {
    for wrong in ["libmp*.so.12", "libmpi*_*.so.12", "libmpi.so.12.1", "libmpi.a"] {
        assert_refused("libraries.toml", "libmpi_mt.so.12", wrong, &[wrong, "one number"]);
    }
}

#[test]
fn mistakes_in_quirks() {
    let file = "quirks.toml";
    assert_refused(file, "\"MPI_Pready\"", "\"MPI_Ready\"", &["MPI_Ready", "not a function"]);
    assert_refused(file, "evidence =", "# evidence =", &["swallows_errors", "evidence"]);
}
