/* What the CPU can run, and its handling of subnormal numbers, which would slow the kernel tenfold. */

#if defined(GLOVE_X86) && defined(_MSC_VER)
#include <intrin.h>
/* The CPU must have the instructions, and the operating system must save their registers. */
static int glove_has(unsigned leaf7_ebx, unsigned saved_state) {
    const unsigned fma_and_osxsave = 1u << 12 | 1u << 27;
    int registers[4];
    __cpuid(registers, 0);
    if (registers[0] < 7) return 0;
    __cpuid(registers, 1);
    if (((unsigned)registers[2] & fma_and_osxsave) != fma_and_osxsave) return 0;
    if ((_xgetbv(0) & saved_state) != saved_state) return 0;
    __cpuidex(registers, 7, 0);
    return ((unsigned)registers[1] & leaf7_ebx) == leaf7_ebx;
}
static int glove_has_avx2(void) { return glove_has(1u << 5, 0x06); }
static int glove_has_avx512(void) { return glove_has(1u << 5 | 1u << 16 | 1u << 17 | 1u << 31, 0xE6); }
#elif defined(GLOVE_X86)
static int glove_has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
static int glove_has_avx512(void) {
    return glove_has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif

#if defined(GLOVE_X86)
static void glove_restore_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }
static uint64_t glove_flush_subnormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040); /* flush to zero, denormals are zero */
    return mode;
}
#else
/* 64-bit ARM computes with subnormals at full speed. */
static void glove_restore_mode(uint64_t mode) { (void)mode; }
static uint64_t glove_flush_subnormals(void) { return 0; }
#endif
