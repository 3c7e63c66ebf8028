// Declarations in the forms that make it hard to tell where they end, and in which scope.
// clang-format off
#ifndef FORMS_CUH
#define FORMS_CUH

inline bool operator==(const int2& one, const int2& other) { return one.x == other.x; }
__constant__ int first, second[2] = {1,  // ; }
                                     2},
    third;  /* a comment that
               goes on */
namespace outer { inline namespace v1 { static __constant__ int nested; } }
namespace outer::deep {
  __device__ int left; __device__ int right;
}
extern "C" {
__constant__ int with_c_linkage;
}
#ifdef WIDE
__constant__ long chosen;
#else
__constant__ int chosen;
#endif
static __constant__ struct alignas(16) { int value; char text[8]; } unnamed = {1, R"x(;}")x"};
__constant__ \
    int continued __attribute__((aligned(8)));

struct copied_by_code {
  copied_by_code() = default;
  __host__ __device__ copied_by_code(const copied_by_code& other) : value(other.value) {}
  int value;
};
template <class Type, int Length>
struct row { Type values[Length]; };
__constant__ row<copied_by_code, 1 << 2> shifted;
__constant__ int by_template, by_pointer, with_casts, by_address;

enum class side { near, far };
template <class Type, side Side>
static __constant__ Type of_side;

#define BEGIN_LIBRARY namespace library {
#define END_LIBRARY }
BEGIN_LIBRARY
__constant__ int opened_by_macro;
END_LIBRARY

#define EACH_VARIABLE(DO)                                                                                   \
  DO(first) DO(second) DO(third) DO(outer::nested) DO(outer::deep::left) DO(outer::deep::right)             \
  DO(with_c_linkage) DO(chosen) DO(unnamed) DO(continued) DO((of_side<int, side::far>))                     \
  DO((of_side<unsigned, side::near>)) DO(library::opened_by_macro) DO(for_c) DO(for_cpp) DO(shifted)

#endif
