fn main() {
    anympi_generator::build(|spec| vec![("names.rs", anympi_generator::emit::library_names(spec))]);
}
