#include <stdio.h>

void set_host(int value);
void set_device(int value);
int host_sees();
int device_sees();

int main() {
  set_host(7);
  set_device(21);
  const int host = host_sees();
  printf("host=%d device=%d\n", host, device_sees());
}
