#include <stdio.h>

void set_direct(int value);
void set_chosen(int value);
int direct_sees();
int chosen_sees();

int main() {
  set_direct(2);
  set_chosen(9);
  const int direct = direct_sees();
  printf("direct=%d chosen=%d\n", direct, chosen_sees());
}
