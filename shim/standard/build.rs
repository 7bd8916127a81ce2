fn main() {
    anympi_generator::build_front("standard", "libmpi_abi.so.1");
}
