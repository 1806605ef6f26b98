#include "json/pattern.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define KERNEL
#define VECTOR_BYTES 16

/* NEON has no mask instruction; a narrowing shift leaves four bits for each byte. */
ALWAYS_INLINE unsigned first_marked(uint8x16_t marks)
{
    uint64_t bits = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(marks), 4)), 0);
    return bits ? (unsigned)__builtin_ctzll(bits) / 4 : VECTOR_BYTES;
}

ALWAYS_INLINE unsigned first_difference(const char *a, const char *b)
{
    return first_marked(vmvnq_u8(vceqq_u8(vld1q_u8((const uint8_t *)a), vld1q_u8((const uint8_t *)b))));
}

ALWAYS_INLINE unsigned first_special(const char *at)
{
    uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
    uint8x16_t control_or_high = vcltq_s8(vreinterpretq_s8_u8(bytes), vdupq_n_s8(' '));
    return first_marked(
        vorrq_u8(vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\'))), control_or_high));
}

#include "json/digits_portable.h"
#include "json/kernel_loops.h"
#endif

const struct json_kernels *json_kernels_neon(void)
{
#ifdef __aarch64__
    static const struct json_kernels kernels = {"neon", scan, match, match_run};
    return &kernels;
#else
    return NULL;
#endif
}
