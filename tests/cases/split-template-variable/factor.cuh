#pragma once
template <class T>
static __constant__ T factor;
