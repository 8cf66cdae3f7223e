/* Compiles the header named by SF_SOURCE once for each instruction set.
 *
 * That header marks its functions SF_FUNCTION or SF_INLINE and wraps their names in SF_NAME(). It sees LANES, the
 * number of floats in a register, and the vector types `vec` and `ivec`, which may sit at any address.
 * SF_CHOOSE(isa, name) is the variant for an index into runtime.INSTRUCTION_SETS. */
#include <stddef.h>
#include <stdint.h>

#define SF_FUNCTION static SF_TARGET __attribute__((unused))
#define SF_INLINE static inline SF_TARGET __attribute__((always_inline))
#define SF_VECTOR __attribute__((vector_size(4 * LANES), aligned(4), may_alias))
#define vec SF_NAME(vec)
#define ivec SF_NAME(ivec)

#define SF_NAME(name) name##_baseline
#define SF_TARGET
#define LANES 4
typedef float vec SF_VECTOR;
typedef int32_t ivec SF_VECTOR;
#include SF_SOURCE

#ifdef __x86_64__
#undef SF_NAME
#undef SF_TARGET
#undef LANES
#define SF_NAME(name) name##_avx2
#define SF_TARGET __attribute__((target("avx2,fma,f16c")))
#define LANES 8
typedef float vec SF_VECTOR;
typedef int32_t ivec SF_VECTOR;
#include SF_SOURCE

#undef SF_NAME
#undef SF_TARGET
#undef LANES
#define SF_NAME(name) name##_avx512
#define SF_TARGET __attribute__((target("avx512f,avx2,fma,f16c")))
#define LANES 16
typedef float vec SF_VECTOR;
typedef int32_t ivec SF_VECTOR;
#include SF_SOURCE

#define SF_CHOOSE(isa, name) ((isa) == 2 ? name##_avx512 : (isa) == 1 ? name##_avx2 : name##_baseline)
#else
#define SF_CHOOSE(isa, name) name##_baseline
#endif
