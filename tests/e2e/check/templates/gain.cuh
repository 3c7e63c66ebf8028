#pragma once

static __constant__ int gain;

int process(int* data, int count);
