#pragma once
__constant__ int frame;
