//! x86-64. The comments here also hold for the other processors.

use object::elf;

pub const ELF_MACHINE: u16 = elf::EM_X86_64;
/// Debian's folder for libraries, under `lib`.
pub const MULTIARCH: &str = "x86_64-linux-gnu";
pub const CALL_RELOCATION: u32 = elf::R_X86_64_JUMP_SLOT;
/// The relocations that store a symbol's address.
pub const ADDRESS_RELOCATIONS: [u32; 3] =
    [CALL_RELOCATION, elf::R_X86_64_GLOB_DAT, elf::R_X86_64_64];

pub const TRAMPOLINE_BYTES: usize = 16;

/// Code that loads the word `distance` bytes past its own start as a fifth argument, and jumps to
/// the address in the word after that.
pub fn trampoline(distance: usize) -> [u8; TRAMPOLINE_BYTES] {
    let [a, b, c, d] = (distance as u32 - 7).to_le_bytes();
    let [e, f, g, h] = (distance as u32 + 8 - 13).to_le_bytes();
    // mov r8, [rip + ..]; jmp [rip + ..]; int3
    [0x4c, 0x8b, 0x05, a, b, c, d, 0xff, 0x25, e, f, g, h, 0xcc, 0xcc, 0xcc]
}

/// The body of a naked function that is another function.
#[macro_export]
macro_rules! jump_to {
    ($function:path) => {
        ::core::arch::naked_asm!("jmp {}", sym $function)
    };
}

/// The body of a naked function that jumps through one slot of a table. If the load `$acquires`, a thread sees the
/// tables that another has filled before the slot.
#[macro_export]
macro_rules! jump_through {
    ($table:path, $slot:expr, $acquires:literal) => {
        ::core::arch::naked_asm!("jmp [rip + {} + 8 * {}]", sym $table, const $slot)
    };
}

/// The body of a naked function that goes to the [`resolve_and_jump`] function with a slot's number.
#[macro_export]
macro_rules! jump_with_slot {
    ($resolver:path, $slot:expr) => {
        ::core::arch::naked_asm!("mov r11d, {}", "jmp {}", const $slot, sym $resolver)
    };
}

/// The body of a naked function that calls `extern "C" fn(slot: usize) -> address` and then goes
/// to that address with the original arguments. No MPI function takes a floating-point argument.
#[macro_export]
macro_rules! resolve_and_jump {
    ($resolve:path) => {
        ::core::arch::naked_asm!(
            ".cfi_startproc",
            "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push rax",
            ".cfi_adjust_cfa_offset 56",
            "mov edi, r11d",
            "call {}",
            "mov r11, rax",
            "pop rax; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
            ".cfi_adjust_cfa_offset -56",
            "jmp r11",
            ".cfi_endproc",
            sym $resolve
        )
    };
}

/// The body of a naked function of two arguments that calls `$first` with them and then is `$function`,
/// which so sees the original caller.
macro_rules! call_and_jump {
    ($first:path, $function:path) => {
        ::core::arch::naked_asm!(
            ".cfi_startproc",
            "push rdi; push rsi; push rax",
            ".cfi_adjust_cfa_offset 24",
            "call {}",
            "pop rax; pop rsi; pop rdi",
            ".cfi_adjust_cfa_offset -24",
            "jmp [rip + {}@GOTPCREL]",
            ".cfi_endproc",
            sym $first,
            sym $function
        )
    };
}
pub(crate) use call_and_jump;

/// The body of a naked function of two arguments that passes on its return address as a third.
macro_rules! jump_with_caller {
    ($target:path) => {
        ::core::arch::naked_asm!("mov rdx, [rsp]", "jmp {}", sym $target)
    };
}
pub(crate) use jump_with_caller;

/// The body of a naked function of two arguments. It calls `$answer` with them and with its return
/// address, and returns the result. If that is 0 it is `$function`, with the same caller and with the
/// second result as first argument.
macro_rules! answer_or_jump {
    ($answer:path, $function:path) => {
        ::core::arch::naked_asm!(
            ".cfi_startproc",
            "mov rdx, [rsp]",
            "push rsi",
            ".cfi_adjust_cfa_offset 8",
            "call {}",
            "pop rsi",
            ".cfi_adjust_cfa_offset -8",
            "test rax, rax; jz 2f; ret",
            "2: mov rdi, rdx",
            "jmp [rip + {}@GOTPCREL]",
            ".cfi_endproc",
            sym $answer,
            sym $function
        )
    };
}
pub(crate) use answer_or_jump;

pub(crate) const THUNK_BYTES: usize = 11;

/// The body of a naked function that is a row of thunks. Each goes to the [`resolve_and_jump`] function with
/// its number.
macro_rules! thunks {
    ($resolver:path, $count:expr) => {
        ::core::arch::naked_asm!(
            ".set .Lthunk, 0",
            ".rept {}",
            // The jump is spelt out, so that the assembler cannot shorten some.
            "mov r11d, offset .Lthunk; .byte 0xe9; .long {} - . - 4; .set .Lthunk, .Lthunk + 1",
            ".endr",
            const $count,
            sym $resolver
        )
    };
}
pub(crate) use thunks;
