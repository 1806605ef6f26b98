/* Most literal runs and strings fit 64 bytes, so this mostly saves the branch that ends a loop. */
#include "json/pattern.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx512f,avx512bw,bmi,bmi2")))
#define VECTOR_BYTES 64

KERNEL ALWAYS_INLINE unsigned first_difference(const char *a, const char *b)
{
    return (unsigned)_tzcnt_u64(_mm512_cmpneq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b)));
}

KERNEL ALWAYS_INLINE unsigned first_special(const char *at)
{
    __m512i bytes = _mm512_loadu_si512(at);
    return (unsigned)_tzcnt_u64(_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
                                _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')) |
                                _mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8(' ')));
}

#include "json/digits_x86.h"
#include "json/kernel_loops.h"
#endif

const struct json_kernels *json_kernels_avx512(void)
{
#ifdef __x86_64__
    /* VBMI2 is not used. It tells apart the CPUs that run these vectors without lowering their clock. */
    static const struct json_kernels kernels = {"avx512", scan, match, match_run};
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
        return &kernels;
#endif
    return NULL;
}
