/* fp_plan_flower for a workload that has been built already. */
#ifndef FEDPLAN_FLOWER_SETTLE_H
#define FEDPLAN_FLOWER_SETTLE_H

#include <fedplan/flower.h>

/* Of the spec, these read only the hardware, its reserve, and how Ray and Flower are started. */
fp_status fp_settle_flower(fp_flower_plan *plan, const fp_flower_spec *spec,
                           const fp_workload *workload, fp_context *context);
/* It makes no warning or note, and so skips the searches that those take. */
fp_status fp_settle_flower_quietly(fp_flower_plan *plan, const fp_flower_spec *spec,
                                   const fp_workload *workload, fp_context *context);

#endif
