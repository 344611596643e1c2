// Wine 8 has no bcryptprimitives.dll, from which Rust's standard library takes its random bytes.

#include <windows.h>

BOOLEAN NTAPI SystemFunction036(void *bytes, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T length) { return SystemFunction036(bytes, length); }
