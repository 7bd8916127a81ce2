fn main() {
    anympi_generator::build_texts(|spec| vec![("abi.json", anympi_generator::emit::json(spec))]);
}
