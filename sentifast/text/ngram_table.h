/* A hash table of n-grams, with the loops of ngram_search.h for the instruction set chosen at run time. */
#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { SF_PLACES = 5, SF_SEARCH_BLOCK = 512, SF_SEARCH_AHEAD = 24 };
/* What a bucket answers if none of its first four places matches. */
enum { SF_ABSENT = -1, SF_TRY_LAST_PLACE = -2, SF_TRY_NEXT_BUCKET = -3 };

typedef struct { /* one cache line; all ones is an empty bucket */
    uint64_t pairs[SF_PLACES];
    int32_t grams[SF_PLACES];
    int32_t otherwise;
} sf_bucket;

typedef struct {
    sf_bucket *buckets; /* `size` of them, after one that stays empty */
    uint32_t size;
    int isa;
} sf_links;

static inline uint64_t sf_pair(int32_t prefix, int32_t word) { return (uint64_t)(uint32_t)prefix << 32 | (uint32_t)word; }

static inline uint32_t sf_home(uint32_t size, int32_t prefix, int32_t word) {
    uint32_t mixed = (uint32_t)prefix * 0x9E3779B1u + (uint32_t)word * 0x85EBCA77u;
    mixed = (mixed ^ mixed >> 15) * 0xC2B2AE3Du;
    return 1 + (uint32_t)((uint64_t)mixed * size >> 32);
}

static inline uint32_t sf_following(sf_links links, uint32_t bucket) { return bucket < links.size ? bucket + 1 : 1; }

static __attribute__((noinline)) int32_t sf_search(sf_links links, uint32_t bucket, uint64_t pair) {
    for (;; bucket = sf_following(links, bucket)) {
        const sf_bucket *here = links.buckets + bucket;
        int32_t gram = SF_ABSENT;
        for (int place = 0; place < SF_PLACES; place++) gram &= here->grams[place] | -(here->pairs[place] != pair);
        if (gram != SF_ABSENT || here->otherwise != SF_TRY_NEXT_BUCKET) return gram;
    }
}

#define SF_SOURCE "ngram_search.h"
#include "dispatch.h"
#undef SF_SOURCE

#define sf_find_block(links, ...) SF_CHOOSE((links).isa, find_block)(links, __VA_ARGS__)
