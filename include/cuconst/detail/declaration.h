/* The part of abi.h that the macros need. registration.hpp explains the underscores. */
#pragma once

#include <stddef.h>

/* The program may have changed the packing. */
#pragma pack(push, 8)

/* Asks one image's GPU runtime for the device address behind a placeholder, and returns its status. */
typedef int (*cuconst_locate)(const void*, void**);

/* Each executable or shared library has one. Its address stands for that image. */
struct cuconst_image {
  int has_started_; /* its static objects have been made; only the engine uses this */
};

enum {
  CUCONST_DEFINED_BY_MACRO = 1, /* CUCONST or CUCONST_DEVICE, as against CUCONST_SHARE */
  CUCONST_DEVICE_LINKED = 2,    /* built with -rdc */
  CUCONST_POINTS_TO_CODE = 4,   /* the type is a pointer to a function, or an array of them */
  CUCONST_REGISTERS_LATE = 8,   /* its module may be registered after the copy's activation */
  CUCONST_IN_CONSTANT = 16,     /* known to be __constant__; CUCONST_SHARE cannot tell */
  CUCONST_IN_GLOBAL = 32        /* known to be __device__ */
};

/* One file's copy of a shared variable. */
struct cuconst_declaration {
  const volatile void* placeholder_;
  size_t size_;
  size_t alignment_;
  const char* type_;      /* a signature that holds the type's name */
  const char* written_;   /* the name as the macro was given it */
  const char* file_;      /* in which the macro stands */
  const char* unit_;      /* the file that was compiled */
  cuconst_locate locate_; /* null in a file with no device code */
  struct cuconst_image* image_;
  int line_;
  unsigned flags_;
};

#pragma pack(pop)
