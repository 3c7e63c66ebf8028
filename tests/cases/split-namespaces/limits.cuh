#pragma once
namespace sim {
static __constant__ int bottom;
namespace limits {
__constant__ int ceiling;
}
}
