#pragma once
__constant__ int front;
__constant__ int back;
