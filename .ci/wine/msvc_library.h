/* MinGW's C library stands in for Microsoft's. Its headers need gcc's macros, which our own C must not see. */
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#define __GNUC__ 4
#define __GNUC_MINOR__ 9
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#undef __GNUC__
#undef __declspec
#undef __forceinline
#pragma pop_macro("_MSC_VER")

/* Those headers also need -ffreestanding, under which clang would call these even for four bytes. */
#define memcpy __builtin_memcpy
#define memset __builtin_memset
