fn main() {
    anympi_generator::build_front("mpich");
}
