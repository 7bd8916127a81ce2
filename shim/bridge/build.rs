fn main() {
    anympi_generator::build(|spec| {
        vec![("blocks.rs", anympi_generator::emit::fortran_blocks(spec))]
    });
}
