#pragma once
__constant__ int tile_size;
