fn main() {
    anympi_generator::build_front("mpich", "libmpi.so.12");
}
