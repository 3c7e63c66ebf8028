// Microsoft's headers deprecate these, and /sdl makes using one an error. Wine's headers do not.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C" {
__declspec(dllimport deprecated) decltype(getenv) getenv;
__declspec(dllimport deprecated) decltype(fopen) fopen;
__declspec(dllimport deprecated) decltype(strcpy) strcpy;
__declspec(dllimport deprecated) decltype(strerror) strerror;
}
