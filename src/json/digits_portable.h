/* read_digits() in plain C, eight digits at a time. */
#pragma once

/* Of the next eight bytes: how many are digits, and in *digits each byte less '0'. */
KERNEL ALWAYS_INLINE unsigned leading_digits(const char *at, uint64_t *digits)
{
    memcpy(digits, at, sizeof *digits);
    *digits ^= 0x3030303030303030;
    uint64_t others = ((*digits + 0x7676767676767676) | *digits) & 0x8080808080808080;
    return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

/* The value of the first 1 to 8 digits: pairs, then fours, then all, by three multiplications. */
KERNEL ALWAYS_INLINE int64_t digits_value(uint64_t digits, unsigned count)
{
    digits <<= 8 * (8 - count) & 63;
    digits = (digits * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return (int64_t)(digits * (1 + (10000ULL << 32)) >> 32);
}

KERNEL ALWAYS_INLINE unsigned read_digits(const char *at, int64_t *value)
{
    static const int64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t digits;
    unsigned count = leading_digits(at, &digits);
    *value = digits_value(digits, count);
    if (count < 8)
        return count;
    count = leading_digits(at + 8, &digits);
    if (count)
        *value = *value * powers[count] + digits_value(digits, count);
    return 8 + count;
}
