// What the two files of the program have in common. Each variable is named for the rule that it breaks.
#pragma once

static __constant__ int unread_gain;
static __constant__ int clean_own_gain;

void set_defaults();
void launch_readers(int* out);
