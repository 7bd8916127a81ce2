//! The reader of dynamic sections against `object`, which goes by section headers.

use anympi_linkage::Image;
use object::{Object, ObjectSymbol};
use std::collections::BTreeSet;
use std::process::Command;

const SOURCE: &str = "int puts(const char *); int absent(void) __attribute__((weak));
    int data = 1; void *taken(void) { return puts; } int main(void) { return absent ? absent() : puts(\"\"); }";

fn compare(path: &std::path::Path) {
    let read = std::fs::read(path).unwrap();
    let mut words = vec![0u64; read.len().div_ceil(8)];
    // SAFETY: any bytes are words, and the file is a sound one.
    let (bytes, image) = unsafe {
        let bytes = &mut words.align_to_mut::<u8>().1[..read.len()];
        bytes.copy_from_slice(&read);
        (&*bytes, Image::of_file(bytes).unwrap())
    };
    let file = object::File::parse(bytes).unwrap();
    let (imports, exports): (Vec<_>, Vec<_>) =
        file.dynamic_symbols().partition(ObjectSymbol::is_undefined);
    let names = |symbols: &[object::Symbol<'_, '_>]| -> BTreeSet<Vec<u8>> {
        symbols
            .iter()
            .filter(|it| !it.is_local())
            .map(|it| it.name_bytes().unwrap().into())
            .collect()
    };
    let ours: BTreeSet<_> = image.imports().map(|it| it.name().to_bytes().to_vec()).collect();
    assert_eq!(ours, names(&imports), "{}", path.display());
    assert!(ours.len() > 1 && ours.iter().all(|name| image.export(name).is_none()));
    let defined = image.definitions().map(|it| it.name().to_bytes().to_vec());
    assert_eq!(BTreeSet::from_iter(defined.filter(|it| !it.is_empty())), names(&exports));
    for name in names(&exports) {
        assert_eq!(image.export(&name).unwrap().name().to_bytes(), name);
        assert!(image.export(&[&name[..], b"?"].concat()).is_none());
    }
    // SAFETY: the file is refused before any table is read.
    assert!(unsafe { Image::of_file(&bytes[..bytes.len() / 8]) }.is_none());
}

#[test]
fn imports_and_exports_are_found_however_a_file_is_linked() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (source, product) = (folder.join("image.c"), folder.join("image"));
    std::fs::write(&source, SOURCE).unwrap();
    let kinds = [
        "-shared -fPIC",
        "-shared -fPIC -fvisibility=hidden",
        "-pie -fPIE -rdynamic",
        "-no-pie -fno-pic",
    ];
    for (kind, hash) in kinds.iter().flat_map(|kind| ["gnu", "sysv", "both"].map(|it| (kind, it))) {
        let mut compiler = Command::new("cc");
        compiler.args(kind.split(' ')).arg(format!("-Wl,--hash-style={hash}")).arg(&source);
        assert!(compiler.arg("-o").arg(&product).status().unwrap().success());
        compare(&product);
    }
    let libc = Command::new("cc").arg("-print-file-name=libc.so.6").output().unwrap().stdout;
    compare(String::from_utf8(libc).unwrap().trim().as_ref());
}
