fn main() {
    anympi_generator::build(|spec| vec![("quirks.rs", anympi_generator::emit::quirks(spec))]);
}
