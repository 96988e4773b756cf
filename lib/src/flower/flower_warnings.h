/* What the settings cannot do for the user. */
#ifndef FEDPLAN_FLOWER_WARNINGS_H
#define FEDPLAN_FLOWER_WARNINGS_H

#include "flower_shapes.h"

fp_status fp_warn_of_flower_plan(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                 fp_context *context);

#endif
