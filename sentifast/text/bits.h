/* What Cython cannot spell: sorting 16 bytes of text into classes at once, and a few builtins. */
#ifndef SF_BITS_H
#define SF_BITS_H
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "sentifast needs a little-endian processor"
#endif

#define sf_lowest_bit(bits) __builtin_ctzll(bits)
#define sf_prefetch(address) __builtin_prefetch(address)
#define sf_publish(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define sf_observe(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)

/* Makes the compiler load four values here. A processor may hold up each load until it knows where every earlier
 * store goes, so a loop that stores through loaded indices runs faster if it loads several first. */
#define sf_load_now(a, b, c, d) __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d) : "memory")

static inline uint64_t sf_load64(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, 8);
    return value;
}

/* A one-to-one scramble whose high bits depend on every bit of `value`. */
static inline uint64_t sf_mix(uint64_t value) {
    value *= 0x9E3779B97F4A7C15u;
    return (value ^ value >> 32) * 0xD6E8FEB86659FD93u;
}

/* Zeroed memory for a hash table. Huge pages spare it thousands of page faults, and its readers as many TLB misses. */
static inline void *sf_table_memory(size_t size) {
    size_t huge_page = (size_t)1 << 21;
    void *memory;
    if (posix_memalign(&memory, size < huge_page ? 16 : huge_page, size)) return NULL;
#ifdef MADV_HUGEPAGE
    if (size >= huge_page) madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memset(memory, 0, size);
}

typedef int8_t sf_bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint8_t sf_unsigned_bytes __attribute__((vector_size(16)));

/* One bit for each byte of a comparison's result. */
static inline uint64_t sf_gather_bits(sf_bytes mask) {
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)mask);
#else
    uint64_t halves[2], pick = 0x8040201008040201u, sum = 0x0101010101010101u;
    memcpy(halves, &mask, 16);
    return (halves[0] & pick) * sum >> 56 | (halves[1] & pick) * sum >> 56 << 8;
#endif
}

/* The shift moves `low` to -128, so that one signed comparison tests both ends. */
#define SF_BETWEEN(c, low, high) \
    ((sf_bytes)((sf_unsigned_bytes)(c) + (uint8_t)(128 - (low))) < (int8_t)((high) - (low) - 127))
#define SF_DIGIT(c) SF_BETWEEN(c, '0', '9')
#define SF_WORD(c) (SF_BETWEEN(c, 'a', 'z') | SF_DIGIT(c) | ((c) < 0))
#define SF_AT(offset) (*(const sf_bytes *)(text + i + (offset)))

/* Classifies 64 bytes of normalised text, reading 1 byte before them and 5 after. `words` marks the bytes of words,
 * with the joints of don't and 3.5. `signs` marks where anything else may start: a mark, emoticon, tag or URL. */
static inline void sf_classify(const uint8_t *text, int punctuation, uint64_t *words, uint64_t *signs) {
    uint64_t word_bits = 0, sign_bits = 0;
    for (int i = 0; i < 64; i += 16) {
        sf_bytes before = SF_AT(-1), c = SF_AT(0), after = SF_AT(1);
        sf_bytes word = SF_WORD(c) | ((c == '\'') & SF_WORD(before) & SF_WORD(after)) |
                        (((c == ',') | SF_BETWEEN(c, '.', '/')) & SF_DIGIT(before) & SF_DIGIT(after));
        sf_bytes sign = punctuation ? SF_BETWEEN(c, '!', '~') & ~word
                                    : SF_BETWEEN(c, ':', '@') | (c == '!') | (c == '^');
        sign |= ((c == 'h') & ((SF_AT(4) == ':') | (SF_AT(5) == ':'))) | ((c == 'w') & (after == 'w')) |
                (SF_BETWEEN(c, '!', '~') & (after == '_'));
        word_bits |= sf_gather_bits(word) << i;
        sign_bits |= sf_gather_bits(sign) << i;
    }
    *words = word_bits;
    *signs = sign_bits;
}

#endif
