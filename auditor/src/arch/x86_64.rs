//! x86-64.

use core::arch::{asm, global_asm};

pub const ELF_MACHINE: u16 = libc::EM_X86_64;
/// `R_X86_64_TPOFF64`, which needs its variable in static TLS.
pub const STATIC_TLS_RELOCATION: u32 = 18;

/// # Safety
/// As for that system call.
pub unsafe fn system_call(number: i64, arguments: [usize; 6]) -> isize {
    let ([a, b, c, d, e, f], result) = (arguments, &mut 0);
    // SAFETY: this is the kernel's convention.
    unsafe {
        asm!(
            "syscall", inlateout("rax") number as isize => *result,
            in("rdi") a, in("rsi") b, in("rdx") c, in("r10") d, in("r8") e, in("r9") f,
            lateout("rcx") _, lateout("r11") _, options(nostack)
        );
    }
    *result
}

/// What the loader has put into our own PLT for binding calls, or 0 if it binds nothing lazily.
pub fn lazy_binder() -> usize {
    let binder;
    // SAFETY: the third word of the table is the loader's. The call is skipped, and only makes the
    // linker give us a PLT.
    unsafe {
        asm!(
            ".weak anympi_never_defined", "jmp 2f", "call anympi_never_defined@PLT",
            "2: lea {0}, [rip + _GLOBAL_OFFSET_TABLE_]", "mov {0}, [{0} + 16]",
            out(reg) binder, options(nostack, readonly)
        );
    }
    binder
}

macro_rules! jump_with_index {
    () => {
        "mov edi, offset .Lindex; jmp {target}"
    };
}
pub(crate) use jump_with_index;

global_asm!(
    ".macro function name",
    ".globl \\name; .hidden \\name; .type \\name, @function; .balign 16; \\name:",
    ".endm",
    // The compiler calls these by itself.
    "function memcpy",
    "mov rax, rdi; mov rcx, rdx; rep movsb; ret",
    "function memmove",
    "cmp rdi, rsi; jbe memcpy",
    "mov rax, rdi; mov rcx, rdx; lea rdi, [rdi + rcx - 1]; lea rsi, [rsi + rcx - 1]",
    "std; rep movsb; cld; ret",
    "function memset",
    "mov r8, rdi; mov eax, esi; mov rcx, rdx; rep stosb; mov rax, r8; ret",
    "function bcmp",
    "function memcmp",
    "xor eax, eax",
    "2: sub rdx, 1; jb 3f",
    "movzx eax, byte ptr [rdi]; movzx ecx, byte ptr [rsi]; inc rdi; inc rsi; sub eax, ecx; jz 2b",
    "3: ret",
    "function strlen",
    "mov rax, -1",
    "2: inc rax; cmp byte ptr [rdi + rax], 0; jne 2b; ret",
    // The standard library's own code refers to these, although nothing unwinds.
    "function _Unwind_Resume",
    "function rust_eh_personality",
    "ud2",
);
