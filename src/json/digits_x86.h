/* read_digits() for the x86 kernels, with no branch: how many digits a number has cannot be predicted. */
#pragma once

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
