// The version of these headers. The build takes its own from here.
#pragma once

#define CUCONST_VERSION_MAJOR 0
#define CUCONST_VERSION_MINOR 3
#define CUCONST_VERSION_PATCH 0

// One number to compare: 0.3.0 is 300, and 1.2.3 would be 10203.
#define CUCONST_VERSION (CUCONST_VERSION_MAJOR * 10000 + CUCONST_VERSION_MINOR * 100 + CUCONST_VERSION_PATCH)
