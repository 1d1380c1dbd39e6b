// How a processor transposes halves: eight columns of W lines at a time, in registers.

#if BUILTINS
typedef ushort8 __attribute__((aligned(2))) eight_unaligned;
#define LOAD_EIGHT(p) (*(global const eight_unaligned *)(p))
#define STORE_EIGHT(v, p) (*(global eight_unaligned *)(p) = (v))
#else
#define LOAD_EIGHT(p) vload8(0, p)
#define STORE_EIGHT(v, p) vstore8(v, 0, p)
#endif

// Interleaves the lower or the upper elements within each 16 bytes, which x86 and Arm do in one instruction.
#if BUILTINS
#define SHUFFLED(T, a, b, ...) __builtin_shufflevector(as_##T(a), as_##T(b), __VA_ARGS__)
#else
#define SHUFFLED(T, a, b, ...) shuffle2(as_##T(a), as_##T(b), (T)(__VA_ARGS__))
#endif
#define ZIP_16(a, b, i)                                                                                        \
    SHUFFLED(ushort16, a, b, i, i + 16, i + 1, i + 17, i + 2, i + 18, i + 3, i + 19, i + 8, i + 24, i + 9, i + 25, \
             i + 10, i + 26, i + 11, i + 27)
#define ZIP_32(a, b, i) as_ushort16(SHUFFLED(uint8, a, b, i, i + 8, i + 1, i + 9, i + 4, i + 12, i + 5, i + 13))
#define ZIP_64(a, b, i) as_ushort16(SHUFFLED(ulong4, a, b, i, i + 4, i + 2, i + 6))

// Transposes the two squares of 8 by 8 that the vectors' lower and upper halves make.
INLINE void turn(halves eight[8]) {
    halves pairs[8], fours[8];
    UNROLL for (int j = 0; j < 8; j += 2)
        pairs[j] = ZIP_16(eight[j], eight[j + 1], 0), pairs[j + 1] = ZIP_16(eight[j], eight[j + 1], 4);
    UNROLL for (int j = 0; j < 4; j++) {
        int from = j / 2 * 4 + j % 2;
        fours[2 * j] = ZIP_32(pairs[from], pairs[from + 2], 0),
            fours[2 * j + 1] = ZIP_32(pairs[from], pairs[from + 2], 2);
    }
    UNROLL for (int j = 0; j < 4; j++)
        eight[2 * j] = ZIP_64(fours[j], fours[j + 4], 0), eight[2 * j + 1] = ZIP_64(fours[j], fours[j + 4], 1);
}

// These move eight columns of W lines that are `ld` apart.
INLINE void load_turned(halves *columns, global const ushort *p, long ld) {
    halves eight[8];
    UNROLL for (int j = 0; j < 8; j++) eight[j] = (halves)(LOAD_EIGHT(p + j * ld), LOAD_EIGHT(p + (j + 8) * ld));
    turn(eight);
    UNROLL for (int j = 0; j < 8; j++) columns[j] = eight[j];
}

INLINE void store_turned(const halves *columns, global ushort *p, long ld) {
    halves eight[8];
    UNROLL for (int j = 0; j < 8; j++) eight[j] = columns[j];
    turn(eight);
    UNROLL for (int j = 0; j < 8; j++) STORE_EIGHT(eight[j].lo, p + j * ld);
    UNROLL for (int j = 0; j < 8; j++) STORE_EIGHT(eight[j].hi, p + (j + 8) * ld);
}
