fn main() {
    // A second C library would cost every process time and static TLS. `slow_calls` needs a lazy PLT.
    println!("cargo::rustc-cdylib-link-arg=-nostdlib");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,lazy,-z,norelro");
}
