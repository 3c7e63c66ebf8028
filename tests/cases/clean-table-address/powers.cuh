#pragma once
__constant__ int powers[4] = {1, 2, 4, 8};
