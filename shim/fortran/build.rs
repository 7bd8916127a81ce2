fn main() {
    anympi_generator::build(anympi_generator::emit::fortran);
}
