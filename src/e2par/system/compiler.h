/* What gcc, clang, clang-cl and MSVC spell differently, and which vector instructions this CPU has.
 *
 * MSVC has no operators, casts or subscripts on vectors, so vector code uses intrinsics alone. Code for an
 * instruction set goes in a file of its own, whose name ends in avx2.c or avx512.c, with each function marked
 * TARGET_AVX2 or TARGET_AVX512. The mark serves gcc and clang. setup.py gives the others a flag by the name.
 * TARGET_VBMI2 adds to AVX-512 the byte permutes and compresses of Ice Lake and Zen 4. */
#ifndef E2PAR_COMPILER_H
#define E2PAR_COMPILER_H

#define STRING_OF(token) #token
#define STRING(macro) STRING_OF(macro)

#if defined(__clang__)
#define COMPILER_NAME "clang " __clang_version__
#elif defined(__GNUC__)
#define COMPILER_NAME "gcc " __VERSION__
#elif defined(_MSC_VER)
#define COMPILER_NAME "MSVC " STRING(_MSC_FULL_VER)
#else
#define COMPILER_NAME "unknown"
#endif

#ifdef _MSC_VER
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE __declspec(noinline)
#define ALIGNED(bytes) __declspec(align(bytes))
#define RESTRICT __restrict
#define TARGET_AVX2
#define TARGET_AVX512
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define RESTRICT restrict
#ifndef TARGET_AVX2 /* an emulation of the intrinsics needs no instructions */
#define TARGET_AVX2 __attribute__((target("avx2,popcnt")))
#define TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))
#endif
#endif

#if defined(_MSC_VER) && !defined(__clang__) /* it lets any intrinsic through; clang-cl needs the mark */
#define TARGET_VBMI2
#elif !defined(TARGET_VBMI2)
#define TARGET_VBMI2 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,popcnt")))
#endif

#if defined(__GNUC__) || defined(__clang__)
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define RARELY(condition) (condition)
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define HAVE_X86_KERNELS
#elif defined(__AARCH64EL__) || defined(_M_ARM64)
#define HAVE_NEON_KERNEL
#endif

/* Whether code marked TARGET_AVX2, TARGET_AVX512 or TARGET_VBMI2 can run here. */
#if !defined(HAVE_X86_KERNELS)
static inline int cpu_has_avx2(void) { return 0; }
static inline int cpu_has_avx512(void) { return 0; }
static inline int cpu_has_vbmi2(void) { return 0; }
#elif !defined(_MSC_VER) && !defined(ASK_CPUID) /* Zig's runtime lacks what this builtin reads */
#define CPU_HAS __builtin_cpu_supports
static inline int cpu_has_avx2(void) { return CPU_HAS("avx2") && CPU_HAS("popcnt"); }
static inline int cpu_has_avx512(void) {
    return cpu_has_avx2() && CPU_HAS("avx512f") && CPU_HAS("avx512bw") && CPU_HAS("avx512dq") && CPU_HAS("avx512vl");
}
static inline int cpu_has_vbmi2(void) { return cpu_has_avx512() && CPU_HAS("avx512vbmi") && CPU_HAS("avx512vbmi2"); }
#else
#ifdef _MSC_VER
#include <intrin.h>
#define CPUID(leaf, number) __cpuidex(leaf, number, 0)
static inline unsigned saved_registers(void) { return (unsigned)_xgetbv(0); }
#else
#define CPUID(leaf, number) \
    __asm__("cpuid" : "=a"(leaf[0]), "=b"(leaf[1]), "=c"(leaf[2]), "=d"(leaf[3]) : "a"(number), "c"(0))
static inline unsigned saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

/* The CPU must have the `features` of CPUID's leaf 7, and the system must save the `registers` of XCR0. */
static inline int cpu_has(unsigned features, unsigned registers) {
    enum { EAX, EBX, ECX, POPCNT_OSXSAVE_AVX = 1 << 23 | 1 << 27 | 1 << 28 };
    int leaf[4];
    CPUID(leaf, 0);
    if (leaf[EAX] < 7) return 0;
    CPUID(leaf, 1);
    if ((leaf[ECX] & POPCNT_OSXSAVE_AVX) != POPCNT_OSXSAVE_AVX) return 0;
    CPUID(leaf, 7);
    return (leaf[EBX] & features) == features && (saved_registers() & registers) == registers;
}

/* /arch:AVX2 lets the compiler use BMI1 and BMI2 too. Then come AVX-512 F, DQ, CD, BW and VL. */
static inline int cpu_has_avx2(void) { return cpu_has(1 << 5 | 1 << 3 | 1 << 8, 0x06); }
static inline int cpu_has_avx512(void) {
    return cpu_has_avx2() && cpu_has(1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1u << 31, 0xe6);
}
static inline int cpu_has_vbmi2(void) {
    enum { ECX = 2, VBMI_VBMI2 = 1 << 1 | 1 << 6 };
    int leaf[4];
    if (!cpu_has_avx512()) return 0;
    CPUID(leaf, 7);
    return (leaf[ECX] & VBMI_VBMI2) == VBMI_VBMI2;
}
#endif

#endif
