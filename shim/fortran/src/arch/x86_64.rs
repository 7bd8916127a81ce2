//! x86-64.

use super::Rare;

/// Calls `function` without disturbing any general register, so that the usual way need not save one.
#[inline(always)]
pub unsafe fn rarely(function: Rare, argument: usize) -> usize {
    #[unsafe(naked)]
    unsafe extern "C" fn keeping_registers() {
        std::arch::naked_asm!(
            ".cfi_startproc",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            // The compiler may put this before the caller's frame is made.
            "and rsp, -16",
            "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push r10; push r10",
            "mov rdi, rax",
            "call r11",
            "pop r10; pop r10; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
            "leave",
            ".cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        )
    }
    let result;
    anympi_abi::cold_path();
    std::arch::asm!(
        "call {}", sym keeping_registers, inout("rax") argument => result, inout("r11") function => _,
        out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _, out("xmm4") _, out("xmm5") _,
        out("xmm6") _, out("xmm7") _, out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
        out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
    );
    result
}
