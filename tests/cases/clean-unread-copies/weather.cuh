#pragma once
__constant__ int wind_speed[2];
__constant__ int rainfall[2];
