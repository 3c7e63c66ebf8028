#include <stdio.h>

void set_friction(int value);
int slide_sees();

int main() {
  set_friction(15);
  printf("slide=%d\n", slide_sees());
}
