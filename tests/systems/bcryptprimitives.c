/* The one function of bcryptprimitives.dll that Rust needs. Windows 10 has that library, and Wine 8 does not. */
#include <windows.h>

/* After windows.h, whose types it uses. */
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return RtlGenRandom(bytes, (ULONG)size); }
