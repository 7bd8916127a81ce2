use anympi_generator::{build, build_front, emit};

fn main() {
    build_front("standard");
    build(|spec| vec![("introspection.rs", emit::introspection(spec))]);
}
