#include <stdio.h>

void set_wind(int value);
void set_rain(int value);
int wind_sees();
int rain_sees();

int main() {
  set_wind(12);
  set_rain(30);
  const int wind = wind_sees();
  printf("wind=%d rain=%d\n", wind, rain_sees());
}
