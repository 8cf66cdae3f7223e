/* The step of svm_step.h at the width of each instruction set, and for a single class. */
#include <stdint.h>

typedef struct {
    float *table, *bias, *violations;
    const int32_t *classes;
    const float *inside_damping, *outside_damping;
} sf_svm_problem;

typedef struct {
    const int32_t *terms;
    const uint8_t *emphasis;
    int64_t size;
    int32_t label;
    float factor, weight;
    float *dual;
} sf_svm_row;

typedef void (*sf_svm_step)(const sf_svm_problem *, const sf_svm_row *);

#define SF_SOURCE "svm_step.h"
#include "dispatch.h"

#undef SF_NAME
#undef SF_TARGET
#undef LANES
#define SF_NAME(name) name##_single
#define SF_TARGET
#define LANES 1
typedef float vec; /* GCC would keep a vector of one lane in memory */
typedef int32_t ivec;
#include SF_SOURCE

static inline sf_svm_step sf_choose_svm_step(int lanes) {
    return lanes == 1 ? svm_step_single : SF_CHOOSE(lanes / 8, svm_step); /* 4, 8 and 16 lanes are sets 0, 1 and 2 */
}
