#include "faults.cuh"

int risky_sees();
int risky_faults();

int main() {
  const int risky = risky_sees();
  printf("risky=%d faults=%d\n", risky, risky_faults());
}
