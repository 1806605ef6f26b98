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

/* With no branch, since how many digits a number has cannot be predicted. */
KERNEL ALWAYS_INLINE unsigned read_digits(const char *at, int64_t *value)
{
    /* Sixteen bytes from here, starting at the count, move that many digits to the right and zero the rest. */
    static const int8_t shifts[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                      0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
    __m128i digits = _mm_sub_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8('0'));
    unsigned count = _tzcnt_u32((unsigned)_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x76))) | 1U << 16);
    digits = _mm_shuffle_epi8(digits, _mm_loadu_si128((const __m128i *)(shifts + count)));
    __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
    __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    uint64_t eights =
        (uint64_t)_mm_cvtsi128_si64(_mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000)));
    *value = (int64_t)((eights & UINT32_MAX) * 100000000 + (eights >> 32));
    return count;
}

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
