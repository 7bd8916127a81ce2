//! aarch64. Whatever is reached through a pointer starts with `bti c`, spelt as a hint for older assemblers.

use object::elf;

pub const ELF_MACHINE: u16 = elf::EM_AARCH64;
pub const MULTIARCH: &str = "aarch64-linux-gnu";
pub const CALL_RELOCATION: u32 = elf::R_AARCH64_JUMP_SLOT;
pub const ADDRESS_RELOCATIONS: [u32; 3] =
    [CALL_RELOCATION, elf::R_AARCH64_GLOB_DAT, elf::R_AARCH64_ABS64];

pub const TRAMPOLINE_BYTES: usize = 16;

/// The kernel brings the instruction cache up to date, since this code is only ever mapped from a file.
pub fn trampoline(distance: usize) -> [u8; TRAMPOLINE_BYTES] {
    let load = |register: u32, bytes: usize| 0x5800_0000 | (bytes as u32 / 4) << 5 | register;
    // bti c; ldr x4, ..; ldr x16, ..; br x16
    let words = [0xd503_245f, load(4, distance - 4), load(16, distance), 0xd61f_0200];
    std::array::from_fn(|index| words[index / 4].to_le_bytes()[index % 4])
}

#[macro_export]
macro_rules! jump_to {
    ($function:path) => {
        ::core::arch::naked_asm!("hint 34", "b {}", sym $function)
    };
}

#[macro_export]
macro_rules! jump_through {
    ($table:path, $slot:expr, $acquires:literal) => {
        ::core::arch::naked_asm!(
            "hint 34",
            "adrp x16, {0} + 8 * {1}",
            ".if {2}",
            "add x16, x16, :lo12:{0} + 8 * {1}",
            "ldar x16, [x16]",
            ".else",
            "ldr x16, [x16, :lo12:{0} + 8 * {1}]",
            ".endif",
            "br x16",
            sym $table,
            const $slot,
            const $acquires as u8
        )
    };
}

#[macro_export]
macro_rules! jump_with_slot {
    ($resolver:path, $slot:expr) => {
        ::core::arch::naked_asm!("hint 34", "mov w9, {}", "b {}", const $slot, sym $resolver)
    };
}

/// A naked function's body that runs `$call` with the arguments saved, and then `$then` with them restored.
#[macro_export]
macro_rules! keeping_arguments {
    ($call:literal, $then:literal, $($operands:tt)*) => {
        ::core::arch::naked_asm!(
            ".cfi_startproc",
            "hint 34",
            "stp x29, x30, [sp, -80]!",
            ".cfi_def_cfa_offset 80",
            ".cfi_offset x29, -80",
            ".cfi_offset x30, -72",
            "mov x29, sp",
            "stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]",
            $call,
            "ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]",
            "ldp x29, x30, [sp], 80",
            ".cfi_def_cfa_offset 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
            $then,
            ".cfi_endproc",
            $($operands)*
        )
    };
}

#[macro_export]
macro_rules! resolve_and_jump {
    ($resolve:path) => {
        $crate::keeping_arguments!("mov w0, w9; bl {}; mov x16, x0", "br x16", sym $resolve)
    };
}

macro_rules! call_and_jump {
    ($first:path, $function:path) => {
        $crate::keeping_arguments!(
            "bl {0}", "adrp x16, :got:{1}; ldr x16, [x16, :got_lo12:{1}]; br x16", sym $first, sym $function
        )
    };
}
pub(crate) use call_and_jump;

macro_rules! jump_with_caller {
    ($target:path) => {
        ::core::arch::naked_asm!("hint 34", "mov x2, x30", "b {}", sym $target)
    };
}
pub(crate) use jump_with_caller;

macro_rules! answer_or_jump {
    ($answer:path, $function:path) => {
        $crate::keeping_arguments!(
            "mov x2, x30; bl {0}; mov x9, x0; mov x10, x1",
            "cbz x9, 2f; mov x0, x9; ret; 2: mov x0, x10; adrp x16, :got:{1}; ldr x16, [x16, :got_lo12:{1}]; br x16",
            sym $answer,
            sym $function
        )
    };
}
pub(crate) use answer_or_jump;

pub(crate) const THUNK_BYTES: usize = 12;

macro_rules! thunks {
    ($resolver:path, $count:expr) => {
        ::core::arch::naked_asm!(
            ".set .Lthunk, 0",
            ".rept {}",
            "hint 34; movz w9, .Lthunk; b {}; .set .Lthunk, .Lthunk + 1",
            ".endr",
            const $count,
            sym $resolver
        )
    };
}
pub(crate) use thunks;
