#include <stdio.h>

void set_near(int value);
void set_far(int value);
int near_sees();
int far_sees();

int main() {
  set_near(3);
  set_far(3);
  const int near = near_sees();
  printf("near=%d far=%d\n", near, far_sees());
}
