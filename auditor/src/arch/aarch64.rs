//! aarch64. `hint 34` is `bti c`, which whatever is reached through a pointer starts with.

use anympi_linkage::Image;
use anympi_linkage::image::{DynamicEntry, tag};
use core::arch::{asm, global_asm};

pub const ELF_MACHINE: u16 = libc::EM_AARCH64;
/// `R_AARCH64_TLS_TPREL64`, which needs its variable in static TLS.
pub const STATIC_TLS_RELOCATION: u32 = 1030;

/// # Safety
/// As for that system call.
pub unsafe fn system_call(number: i64, arguments: [usize; 6]) -> isize {
    let ([a, b, c, d, e, f], result) = (arguments, &mut 0);
    // SAFETY: this is the kernel's convention.
    unsafe {
        asm!(
            "svc 0", in("x8") number, inlateout("x0") a as isize => *result,
            in("x1") b, in("x2") c, in("x3") d, in("x4") e, in("x5") f, options(nostack)
        );
    }
    *result
}

/// What the loader has put into our own PLT for binding calls, or 0 if it binds nothing lazily.
pub fn lazy_binder() -> usize {
    let (base, dynamic): (usize, *const DynamicEntry);
    // SAFETY: the third word of the PLT's table is the loader's. The call is skipped, and only makes the
    // linker give us a PLT.
    unsafe {
        asm!(
            ".weak anympi_never_defined", "b 2f", "bl anympi_never_defined",
            "2: adrp {0}, __ehdr_start", "adrp {1}, _DYNAMIC", "add {1}, {1}, :lo12:_DYNAMIC",
            out(reg) base, out(reg) dynamic, options(nostack, readonly)
        );
        Image::loaded(base, dynamic)
            .address::<usize>(tag::PLTGOT)
            .map_or(0, |table| table.add(2).read_volatile())
    }
}

macro_rules! jump_with_index {
    () => {
        "hint 34; movz w0, .Lindex; b {target}"
    };
}
pub(crate) use jump_with_index;

global_asm!(
    ".macro function name",
    ".globl \\name; .hidden \\name; .type \\name, %function; .balign 16; \\name: hint 34",
    ".endm",
    // The compiler calls these by itself.
    "function memmove",
    "cmp x0, x1; b.ls memcpy",
    "2: cbz x2, 3f; sub x2, x2, 1; ldrb w3, [x1, x2]; strb w3, [x0, x2]; b 2b",
    "3: ret",
    "function memcpy",
    "mov x4, x0",
    "2: cbz x2, 3f; sub x2, x2, 1; ldrb w3, [x1], 1; strb w3, [x4], 1; b 2b",
    "3: ret",
    "function memset",
    "2: cbz x2, 3f; sub x2, x2, 1; strb w1, [x0, x2]; b 2b",
    "3: ret",
    "function bcmp",
    "function memcmp",
    "mov x4, x0; mov w0, 0",
    "2: cbz x2, 3f; sub x2, x2, 1; ldrb w0, [x4], 1; ldrb w3, [x1], 1; subs w0, w0, w3; b.eq 2b",
    "3: ret",
    "function strlen",
    "mov x1, x0; mov x0, -1",
    "2: add x0, x0, 1; ldrb w2, [x1, x0]; cbnz w2, 2b; ret",
    // Without an answer, the compiler's atomics take the instructions that every such processor has.
    "function getauxval",
    "mov x0, 0; ret",
    // The standard library's own code refers to these, although nothing unwinds.
    "function _Unwind_Resume",
    "function rust_eh_personality",
    "udf 0",
);
