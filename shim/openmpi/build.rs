fn main() {
    anympi_generator::build_front("openmpi", "libmpi.so.40");
}
