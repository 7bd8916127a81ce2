//! What language bindings and build systems get.

use anympi_tests::{Job, anympi, installed, root};
use std::fmt::Write;

#[test]
fn ctypes_alone_is_enough() {
    crate::on_each_backend(|backend| {
        let job =
            backend.run("--abi standard", "python3").arg(root().join("examples/with_ctypes.py"));
        let output = job.arg(installed("lib/anympi/standard/libmpi_abi.so.1")).succeeds().output;
        let (title, release) = (backend.fact("title"), backend.fact("release"));
        let is_older = backend.fact("family") == "openmpi" || backend.name == "mpich3";
        let service = if is_older { "filled in" } else { "native" };
        assert!(output.starts_with(&format!("2 ranks on {title} {release}")), "{output}");
        assert!(
            output.contains(&format!(": 1 came from 1\nMPI_Send_c is {service}; CUDA: ")),
            "{output}"
        );
        assert!(output.ends_with("MPI_INT is supported: 1\n"), "{output}");
    });
}

#[test]
fn the_command_the_library_and_the_header_agree_and_no_function_is_absent() {
    let abi: serde_json::Value =
        serde_json::from_str(&anympi("abi --json").succeeds().output).unwrap();
    let all = |list: &str| {
        abi[list].as_array().unwrap().iter().map(|one| (one["name"].as_str().unwrap(), one))
    };
    let mut code =
        format!("#include <anympi.h>\n#include \"{}/tests/programs/check.h\"\n", root().display());
    code += "int main(void) {\nintptr_t v; size_t s, a;\nCHECK(anympi_constant(\"MPI_NONE\", &v) == -1);\n";
    for (name, one) in all("constants") {
        let value = &one["value"];
        writeln!(
            code,
            "CHECK(!anympi_constant(\"{name}\", &v) && v == (intptr_t){name} && v == {value});"
        )
        .unwrap();
    }
    for (name, one) in all("types") {
        let (size, alignment) = (&one["size"], &one["alignment"]);
        writeln!(
            code,
            "CHECK(!anympi_type_layout(\"{name}\", &s, &a) && s == {size} && a == {alignment});"
        )
        .unwrap();
        writeln!(code, "CHECK(s == sizeof({name}) && a == _Alignof({name}));").unwrap();
    }
    for (name, one) in all("functions") {
        writeln!(code, "extern {};", one["prototype"].as_str().unwrap()).unwrap();
        writeln!(code, "CHECK(anympi_function(\"{name}\") != ANYMPI_ABSENT);").unwrap();
    }
    code += "CHECK(anympi_datatype_supported(MPI_INT) == -1 && !anympi_function(\"MPI_None\"));\n";
    code += "MPI_Init(0, 0); report(WORLD); return MPI_Finalize(); }\n";
    assert!(
        all("constants").count() > 350
            && all("types").count() > 20
            && all("functions").count() > 662
    );
    let folder = tempfile::tempdir().unwrap();
    let built = folder.path().join("agreement");
    Job::new(installed("bin/anympi-cc"))
        .args(["-Wall", "-Werror", "-xc", "-", "-xnone", "-o"])
        .arg(&built)
        .input(&code)
        .succeeds();
    crate::on_each_backend(|backend| {
        drop(backend.run("--abi standard", &built).passes_on(backend))
    });
}
