use anympi_generator::{build, build_front, emit};

fn main() {
    build_front("standard", "libmpi_abi.so.1");
    build(|spec| vec![("introspection.rs", emit::introspection(spec))]);
}
