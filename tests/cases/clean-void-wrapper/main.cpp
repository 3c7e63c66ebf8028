#include <stdio.h>

void set_direct(int value);
void set_wrapped(int value);
int direct_sees();
int wrapped_sees();

int main() {
  set_direct(5);
  set_wrapped(9);
  const int direct = direct_sees();
  printf("direct=%d wrapped=%d\n", direct, wrapped_sees());
}
