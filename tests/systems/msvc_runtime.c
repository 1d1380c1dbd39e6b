/* What a DLL takes from the static part of Microsoft's C library, which comes only with Visual Studio. */

int _fltused;
const void *const type_info_vtable __asm__("??_7type_info@@6B@") = 0;

/* GCC's library has the same stack probe under another name. */
#pragma comment(lib, "gcc")
__asm__(".globl __chkstk\n__chkstk: jmp ___chkstk_ms");

int _DllMainCRTStartup(void *module, unsigned reason, void *reserved) { return 1; }

/* The linker sorts sections by the part after $, so these enclose all thread-local data and all its callbacks. */
__attribute__((section(".tls"))) char first_byte = 0;
__attribute__((section(".tls$ZZZ"))) char last_byte = 0;
__attribute__((section(".CRT$XLA"))) const void *const before_callbacks = 0;
__attribute__((section(".CRT$XLZ"))) const void *const after_callbacks = 0;
unsigned _tls_index;

const struct {
    const void *start, *end, *index, *callbacks;
    unsigned zero_fill, characteristics;
} _tls_used = {&first_byte, &last_byte, &_tls_index, &before_callbacks + 1, 0, 0};
