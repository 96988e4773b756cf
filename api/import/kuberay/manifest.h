/* The `kuberay` member of a request: a RayCluster, RayJob or RayService. */
#ifndef API_KUBERAY_MANIFEST_H
#define API_KUBERAY_MANIFEST_H

#include "import/importer.h"

extern const api_importer api_kuberay_importer;

#endif
