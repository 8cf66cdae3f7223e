/* Looks up a block of n-grams, compiled once for each instruction set by dispatch.h. */

/* The n-gram in the first four places of a bucket, or else what the bucket says to do. */
SF_INLINE int32_t SF_NAME(first_answer)(const sf_bucket *bucket, const uint64_t *pair) {
#if LANES >= 8
    __m256i hits = _mm256_cmpeq_epi64(_mm256_load_si256((const __m256i *)bucket), _mm256_set1_epi64x(*pair));
    size_t place = __builtin_ctzll(_mm256_movemask_pd((__m256d)hits) | 1 << SF_PLACES);
#else
    size_t place = SF_PLACES;
    for (size_t i = 0; i < 4; i++) place = bucket->pairs[i] == *pair ? i : place;
#endif
    return ((const int32_t *)((const char *)bucket + offsetof(sf_bucket, grams)))[place]; /* `otherwise` comes last */
}

/* grams[i] is the n-gram of prefixes[i] and words[i], or -1. It is known only if its other part, suffixes[i], is too.
 * Buckets are requested well before they are read, so that their cache misses overlap. */
SF_FUNCTION void SF_NAME(find_block)(sf_links links, const int32_t *prefixes, const int32_t *words,
                                     const int32_t *suffixes, ptrdiff_t size, int32_t *grams) {
    uint32_t homes[SF_SEARCH_BLOCK + SF_SEARCH_AHEAD];
    uint64_t pairs[SF_SEARCH_BLOCK];
    size &= -8; /* it is a multiple of 8, and knowing so spares each loop its remainder */
    for (ptrdiff_t i = 0; i < size; i++) {
        homes[i] = sf_home(links.size, prefixes[i], words[i]) & ~((prefixes[i] | suffixes[i]) >> 31);
        pairs[i] = sf_pair(prefixes[i], words[i]);
    }
    memset(homes + size, 0, SF_SEARCH_AHEAD * sizeof *homes);
    for (ptrdiff_t i = 0; i < SF_SEARCH_AHEAD; i++) __builtin_prefetch(links.buckets + homes[i]);
    for (ptrdiff_t i = 0; i < size; i++) {
        __builtin_prefetch(links.buckets + homes[i + SF_SEARCH_AHEAD]);
        int32_t gram = SF_NAME(first_answer)(links.buckets + homes[i], pairs + i);
        grams[i] = __builtin_expect(gram >= SF_ABSENT, 1) ? gram : sf_search(links, homes[i], pairs[i]);
    }
}
