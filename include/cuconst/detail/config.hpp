// What the compiler is, and how it spells things. It compiles as C++11 and includes nothing, because every
// kernel file parses it.
#pragma once

// Microsoft's compiler claims C++98 in __cplusplus.
#ifdef _MSVC_LANG
#define CUCONST_DETAIL_HAS_CXX17 (_MSVC_LANG >= 201703L)
#elif __cplusplus >= 201103L
#define CUCONST_DETAIL_HAS_CXX17 (__cplusplus >= 201703L)
#else
#error "cuconst needs C++11 or later"
#endif

// ---- The GPU

// Whether this is HIP for AMD's cards. On NVIDIA's, HIP is only another spelling of CUDA.
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__)
#define CUCONST_DETAIL_IS_AMD 1
// Users still write cuconst::, but the symbols differ from those for CUDA, so that one process can have both.
#define CUCONST_DETAIL_NAMESPACE cuconst_hip
namespace cuconst_hip {}
namespace cuconst {
using namespace cuconst_hip;
}
#else
#define CUCONST_DETAIL_IS_AMD 0
#define CUCONST_DETAIL_NAMESPACE cuconst
#endif

// Whether this file has device code, and so a copy of each variable.
#if defined(__CUDACC__) || defined(__HIP__)
#define CUCONST_DETAIL_HAS_DEVICE_CODE 1
#define CUCONST_DETAIL_CONSTANT __constant__
#define CUCONST_DETAIL_DEVICE __device__
#else
#define CUCONST_DETAIL_HAS_DEVICE_CODE 0
#define CUCONST_DETAIL_CONSTANT
#define CUCONST_DETAIL_DEVICE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define CUCONST_DETAIL_IS_DEVICE_PASS 1
#else
#define CUCONST_DETAIL_IS_DEVICE_PASS 0
#endif

// Whether it is compiled to a module with no host code, which the program loads for itself. nvcc does not
// tell that it was given -cubin, -fatbin or -ptx, so there the user defines CUCONST_MODULE.
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__) || defined(CUCONST_MODULE)
#define CUCONST_DETAIL_IS_MODULE 1
#else
#define CUCONST_DETAIL_IS_MODULE 0
#endif

// Whether clang compiles the device code, as it does for hipcc.
#if defined(__clang__) && (defined(__CUDA__) || defined(__HIP__))
#define CUCONST_DETAIL_IS_GPU_CLANG 1
#else
#define CUCONST_DETAIL_IS_GPU_CLANG 0
#endif

// Whether the file's device code is linked with that of other files.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define CUCONST_DETAIL_DEVICE_LINKED 1
#else
#define CUCONST_DETAIL_DEVICE_LINKED 0
#endif

// Files of one program may differ in what stream 0 means. Whatever translates it is static or takes this as a
// template argument, so that the linker cannot merge the two meanings.
#if CUCONST_DETAIL_IS_AMD ? defined(HIP_API_PER_THREAD_DEFAULT_STREAM) \
                          : defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CUCONST_DETAIL_PER_THREAD true
#else
#define CUCONST_DETAIL_PER_THREAD false
#endif

// ---- The system

#ifdef _WIN32
#define CUCONST_DETAIL_IS_WINDOWS 1
// A DLL hides what it does not export. Its users need no dllimport, so they suit the static library too.
#ifdef CUCONST_DETAIL_BUILDS_DLL
#define CUCONST_DETAIL_API __declspec(dllexport)
#else
#define CUCONST_DETAIL_API
#endif
#define CUCONST_DETAIL_HIDDEN
#define CUCONST_DETAIL_FOR_CHECKER
#else
#define CUCONST_DETAIL_IS_WINDOWS 0
#define CUCONST_DETAIL_API __attribute__((__visibility__("default")))
#define CUCONST_DETAIL_HIDDEN __attribute__((__visibility__("hidden")))
// Puts a cuconst_declaration where `cuconst check` finds it.
#define CUCONST_DETAIL_FOR_CHECKER __attribute__((__section__("cuconst_copies"), __aligned__(8)))
#endif

// ---- The dialect

// What stands for the name of the file being compiled, where the compiler does not tell it.
#define CUCONST_DETAIL_UNNAMED_UNIT "a source file"

#ifdef _MSC_VER
#define CUCONST_DETAIL_UNIT CUCONST_DETAIL_UNNAMED_UNIT
// The decorated name is part of the ABI, whereas the text of __FUNCSIG__ changes between versions.
#define CUCONST_DETAIL_SIGNATURE __FUNCDNAME__
#else
#define CUCONST_DETAIL_UNIT __BASE_FILE__
#define CUCONST_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#endif

#define CUCONST_DETAIL_ADDRESS(...) __builtin_addressof(__VA_ARGS__)
#define CUCONST_DETAIL_IN_FUNCTION (*__builtin_FUNCTION() != 0)

// Whether a type can be sent as bytes. CUDA's __half2 and its kin can, though they have copy constructors of
// their own and so are not trivially copyable. A type that owns anything has a destructor.
#if defined(__clang__) || defined(_MSC_VER)
#define CUCONST_DETAIL_IS_BYTES(...) \
  (__is_trivially_destructible(__VA_ARGS__) && !__is_polymorphic(__VA_ARGS__))
#else
#define CUCONST_DETAIL_IS_BYTES(...) (__has_trivial_destructor(__VA_ARGS__) && !__is_polymorphic(__VA_ARGS__))
#endif

// Microsoft's traditional preprocessor passes __VA_ARGS__ on as one argument, unless the call is scanned
// again.
#define CUCONST_DETAIL_RESCAN(...) __VA_ARGS__

// A variable's address as a template argument, which before C++17 has only one spelling.
#if CUCONST_DETAIL_HAS_CXX17
#define CUCONST_DETAIL_ARGUMENT(...) CUCONST_DETAIL_ADDRESS(__VA_ARGS__)
#else
#define CUCONST_DETAIL_ARGUMENT(...) &__VA_ARGS__
#endif

// ---- The arguments of CUCONST

// C++17 has no __VA_OPT__. Where the initial value is missing, CUCONST_DETAIL_ABSENT takes its place and adds
// an argument, which shifts the choice from VALUED to BARE.
#define CUCONST_DETAIL_ABSENT() ~, ~
#define CUCONST_DETAIL_THIRD(first, second, third, ...) third
#define CUCONST_DETAIL_CHOOSE(...) CUCONST_DETAIL_RESCAN(CUCONST_DETAIL_THIRD(__VA_ARGS__))
#define CUCONST_DETAIL_FORM(name, value, ...) \
  CUCONST_DETAIL_CHOOSE(value(), CUCONST_DETAIL_BARE, CUCONST_DETAIL_VALUED, ~)
#define CUCONST_DETAIL_BARE(name) name
#define CUCONST_DETAIL_VALUED(name, ...) name = __VA_ARGS__
#define CUCONST_DETAIL_FIRST(first, ...) first
#define CUCONST_DETAIL_CALL(macro, arguments) macro arguments

// `name` or `name = value`
#define CUCONST_DETAIL_DECLARATOR(...)                                                                   \
  CUCONST_DETAIL_CALL(CUCONST_DETAIL_RESCAN(CUCONST_DETAIL_FORM(__VA_ARGS__, CUCONST_DETAIL_ABSENT, ~)), \
                      (__VA_ARGS__))
