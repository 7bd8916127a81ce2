fn main() {
    anympi_generator::build(|spec| {
        vec![("descriptions.rs", anympi_generator::emit::descriptions(spec))]
    });
}
