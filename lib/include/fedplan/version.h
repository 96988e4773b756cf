/* The version of these headers. The build reads it from here. */
#ifndef FEDPLAN_VERSION_H
#define FEDPLAN_VERSION_H

#define FP_VERSION_MAJOR 0
#define FP_VERSION_MINOR 3
#define FP_VERSION_PATCH 0

/* For `#if FP_VERSION >= FP_VERSION_OF(0, 2, 0)`. */
#define FP_VERSION_OF(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))
#define FP_VERSION FP_VERSION_OF(FP_VERSION_MAJOR, FP_VERSION_MINOR, FP_VERSION_PATCH)

#endif
