#pragma once
__constant__ int width;
__constant__ int height;
