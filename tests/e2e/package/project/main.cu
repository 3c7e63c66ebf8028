#include <cstdio>

#include "experiment.hpp"

int main() { std::printf("%g\n", gravity_after_writing(9.5f)); }
