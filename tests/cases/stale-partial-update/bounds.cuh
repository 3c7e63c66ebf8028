#pragma once
static __constant__ int bounds[2];

void upload_for_span(const int *values);
