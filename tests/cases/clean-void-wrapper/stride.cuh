#pragma once
#include <stddef.h>

void upload(const char *label, const void *from, size_t bytes, const void *symbol);

__constant__ int stride;
