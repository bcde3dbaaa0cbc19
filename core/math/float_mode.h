/* Games often flush denormals to zero, or round another way, for their whole thread. That would
 * change our bits, so each entry point switches to the IEEE default and back. */
#ifndef SINEW_CORE_MATH_FLOAT_MODE_H
#define SINEW_CORE_MATH_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t sinew_float_mode;

#if defined(__x86_64__) || defined(__i386__)

/* MXCSR, without its sticky exception flags. */
#define SINEW_IEEE_MODE 0x1f80U

static inline sinew_float_mode sinew_float_mode_get(void)
{
    return __builtin_ia32_stmxcsr() & ~0x3fU;
}

static inline void sinew_float_mode_set(sinew_float_mode mode)
{
    uint32_t word = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

#elif defined(__aarch64__)

#define SINEW_IEEE_MODE 0U

static inline sinew_float_mode sinew_float_mode_get(void)
{
    sinew_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void sinew_float_mode_set(sinew_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else

#define SINEW_IEEE_MODE 0U

static inline sinew_float_mode sinew_float_mode_get(void)
{
    return SINEW_IEEE_MODE;
}

static inline void sinew_float_mode_set(sinew_float_mode mode)
{
    (void)mode;
}

#endif

static inline sinew_float_mode sinew_float_mode_enter(void)
{
    sinew_float_mode host_mode = sinew_float_mode_get();
    if (host_mode != SINEW_IEEE_MODE) {
        sinew_float_mode_set(SINEW_IEEE_MODE);
    }
    return host_mode;
}

static inline void sinew_float_mode_leave(sinew_float_mode host_mode)
{
    if (host_mode != SINEW_IEEE_MODE) {
        sinew_float_mode_set(host_mode);
    }
}

#endif
