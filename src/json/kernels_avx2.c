#include "json/pattern.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2,bmi,bmi2")))
#define VECTOR_BYTES 32

KERNEL ALWAYS_INLINE __m256i load_vector(const char *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

KERNEL ALWAYS_INLINE unsigned first_difference(const char *a, const char *b)
{
    return _tzcnt_u32(~(unsigned)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_vector(a), load_vector(b))));
}

KERNEL ALWAYS_INLINE unsigned first_special(const char *at)
{
    __m256i bytes = load_vector(at);
    __m256i quote = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"'));
    __m256i escape = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
    __m256i control_or_high = _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes); /* the compare is signed */
    return _tzcnt_u32((unsigned)_mm256_movemask_epi8(_mm256_or_si256(_mm256_or_si256(quote, escape), control_or_high)));
}

#include "json/digits_x86.h"
#include "json/kernel_loops.h"
#endif

const struct json_kernels *json_kernels_avx2(void)
{
#ifdef __x86_64__
    static const struct json_kernels kernels = {"avx2", scan, match, match_run};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return &kernels;
#endif
    return NULL;
}
